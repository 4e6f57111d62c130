"""The options of `ser` reveal nothing, however small or similar the counts are."""

from collections import Counter

import numpy as np
import pytest

from earmark.builders.builder import PlanContext
from earmark.suites.audiomarathon.builder.count_options import count_options
from tests.support.corpora import build, digests, write_manifest, write_noise
from tests.support.qa import item
from tests.support.shortcuts import cues_found


def options_for(totals):
    context = PlanContext("ser", 1, services=None)
    totals = {f"q{n}": int(total) for n, total in enumerate(totals)}
    options = count_options(totals, {}, 4, 2, context)
    return [(totals[id_], options[id_]) for id_ in totals], " ".join(context.notes)


@pytest.mark.parametrize(("mean", "clips"), [(0.7, 40), (1, 300), (3, 300), (30, 490)])
def test_the_finder_stays_at_chance(tmp_path, mean, clips):
    cases, _ = options_for(np.random.default_rng(0).poisson(mean, clips))
    items = [
        item(f"q{n}", choices=tuple(map(str, options)), answer=str(total))
        for n, (total, options) in enumerate(cases)
    ]
    assert all(min(options) >= 0 == len(set(np.diff(options))) - 1 for _, options in cases)
    assert not cues_found(tmp_path, items)


def test_large_counts_get_the_options_that_were_asked_for():
    cases, notes = options_for(np.random.default_rng(0).poisson(30, 490))
    assert {tuple(np.diff(options)) for _, options in cases} == {(2, 2, 2)}
    ranks = Counter(options.index(total) for total, options in cases).values()
    assert (max(ranks) - min(ranks), notes) == (1, "")


def test_counts_that_allow_no_fair_options_are_reported():
    assert "their answer can be guessed" in options_for([0] * 12)[1]


def test_zeros_and_ones_are_not_always_the_smallest_and_a_rebuild_keeps_them(tmp_path):
    def write_table(count):
        for number in range(count):
            write_noise(tmp_path / f"{number}.wav", 0.1)
        rows = "".join(f"{number}.wav,{number % 2}\n" for number in range(count))
        (tmp_path / "counts.csv").write_text(f"path,label\n{rows}")

    write_table(12)
    task = {"corpus": "table", "path": "counts.csv", "min_s": 0.1, "max_s": 0.1}
    before = build(manifest := write_manifest(tmp_path, {"ser": task}))
    assert Counter(each.choices.index(each.answer) for each in before.items) == {0: 6, 1: 6}
    assert any("fewer options" in note for note in before.header.notes)
    write_table(15)
    assert digests(before).items() < digests(build(manifest)).items()
