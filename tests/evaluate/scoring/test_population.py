"""Failed requests, controls and variants change each figure only as docs/concepts/figures.md says.

Each test compares whole files and pages, so a figure that is added later is covered too.
"""

import json
import re
from dataclasses import replace
from typing import NamedTuple

import pytest

import earmark
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.header import Header
from earmark.benchmark.variants import Variation
from earmark.core.digests import seeded_random
from tests.support.corpora import write_noise

pytestmark = pytest.mark.slow

OPTIONS = ("Lower", "Higher", "The same")
LEVELS = (20, 0, -20)
CONTROLS = ["no_audio", "rotation"]
#: Patterns of the sections' titles.
OF_CONTROLS, OF_VARIANTS = "needs the audio|By control", "against snr_db"
OF_STUDIES = f"{OF_CONTROLS}|{OF_VARIANTS}|Audiogram|Psychometric|[Pp]osition|depth percent"


def choice(number, task, **tags):
    return {"task": task, "choices": OPTIONS, "answer": OPTIONS[number % 2], "tags": tags}


#: For each protocol, the fields of its n-th item.
ITEMS = {
    "standard": lambda n: [
        choice(n // 6, "pitch", room=f"room {n % 4}"),
        {"task": "words", "answer": "one two three"},
        {"task": "name", "answer": "a dog", "answer_kind": "open"},
        {"task": "count", "answer": "3", "answer_kind": "number"},
        {"task": "when", "answer": "1-3", "answer_kind": "span"},
        {"task": "which", "answer": '["dog", "rain"]', "answer_kind": "set"},
    ][n % 6],
    "starbench": lambda n: [
        choice(n // 3, "range_audiogram", frequency_hz=1000, level_db_hl=10 * (n // 3)),
        choice(n // 3, "sensitivity_pitch", difference_cents=25 * 2 ** (n // 9)),
        choice(n // 3, "spatial") | {"choices": OPTIONS[:2]},
    ][n % 3],
    "audiomarathon": lambda n: [
        choice(n // 3, "asc"),
        {"task": "asr", "answer": "one two three"},
        choice(n // 3, "needle", depth_percent=50 * (n // 12), length_s=90),
    ][n % 3],
    "mmar": lambda n: choice(n, "clips", modality=("sound", "music", "speech")[n % 3]),
}


class Figures(NamedTuple):
    run: earmark.Run
    metrics: list
    curves: list
    tiles: str
    sections: dict

    def scores(self, scorer=None):
        """The metrics that are no part of a study."""
        return [m for m in self.metrics if not is_study(m) and scorer in (None, m["scorer"])]

    def studies(self):
        sections = {t: text for t, text in self.sections.items() if re.search(OF_STUDIES, t)}
        return list(filter(is_study, self.metrics)), self.curves, sections

    def without(self, tag, title):
        metrics = [metric for metric in self.metrics if tag not in metric["slice"]]
        return (
            metrics,
            self.tiles,
            {t: s for t, s in self.sections.items() if not re.search(title, t)},
        )


def is_study(metric):
    return bool(metric["slice"].keys() & {"control", "snr_db", "depth_percent", "length_s"})


class Trials:
    """One benchmark with variants, and a model that gets worse with each level."""

    def __init__(self, protocol, folder):
        self.folder, self.header = folder, Header(name="trial", protocol=protocol)
        self.originals = [
            self._item(f"q{n}", group=f"g{n // 2}", question=f"Question {n}?", **ITEMS[protocol](n))
            for n in range(36)
        ]
        self.variants = [self._variant(item, level) for item in self.originals for level in LEVELS]
        self.by_id = {item.id: item for item in (*self.originals, *self.variants)}

    def _item(self, id_, **fields):
        write_noise(self.folder / f"{id_}.wav", 0.01)
        return Item(id=id_, audio=[Clip(path=f"{id_}.wav")], **fields)

    def _variant(self, item, level):
        variation = Variation(item.id, "snr_db", level)
        fields = item.model_dump(exclude={"id", "audio"}) | {"tags": item.tags | variation.tags}
        return self._item(variation.id, **fields)

    def figures(self, name, items, fails=lambda item, prompt: False, instead=None, **keywords):
        def model(prompt):
            heard = prompt.audio[0].path.stem if prompt.audio else None
            item = self.by_id[heard or "q" + re.search(r"Question (\d+)", prompt.text)[1]]
            if fails(item, prompt):
                return instead or 1 / 0
            skill = {None: 0.9, 20: 0.9, 0: 0.6, -20: 0.1}[item.tags.get("snr_db")] if heard else 0
            is_right = seeded_random(0, item.id, prompt.text).random() < skill
            return item.answer if is_right else (prompt.choices or ["one 2-3"])[0]

        benchmark = earmark.Benchmark(self.folder, self.header, tuple(items))
        run = earmark.evaluate_model(
            benchmark, model, self.folder / name, embed_minutes=0, name=name, **keywords
        )
        page, stored = run.report_path.read_text(encoding="utf-8"), run.path / "degradation.json"
        sections = dict(re.findall(r"<h2>(.*?)</h2></summary>(.*?)</details>", page, re.DOTALL))
        return Figures(
            run,
            json.loads((run.path / "scores.json").read_text())["metrics"],
            json.loads(stored.read_text())["curves"] if stored.exists() else [],
            re.search(r'class="headlines"(.*?)<ul class="terms"', page, re.DOTALL)[1],
            {title: text for title, text in sections.items() if title not in ("Usage", "Prompt")},
        )


@pytest.fixture(scope="module", params=ITEMS)
def trials(request, tmp_path_factory):
    return Trials(request.param, tmp_path_factory.mktemp(request.param))


@pytest.fixture(scope="module")
def plain(trials):
    return trials.figures("plain", trials.originals)


@pytest.fixture(scope="module")
def controlled(trials):
    return trials.figures("controlled", trials.originals, controls=CONTROLS)


@pytest.fixture(scope="module")
def full(trials):
    return trials.figures("full", [*trials.originals, *trials.variants], controls=CONTROLS)


def test_controls_add_only_their_own_figures(plain, controlled):
    assert any("control" in metric["slice"] for metric in controlled.metrics)
    assert controlled.without("control", OF_CONTROLS) == (
        plain.metrics,
        plain.tiles,
        plain.sections,
    )


def test_variants_add_only_their_curves(controlled, full):
    assert {point["level"] for curve in full.curves for point in curve["points"]} == {*LEVELS}
    expected = controlled.metrics, controlled.tiles, controlled.sections
    assert full.without("snr_db", OF_VARIANTS) == expected


def test_a_comparison_sees_neither(plain, full):
    comparison = earmark.compare_runs([plain.run, full.run])
    first, second = comparison.standings
    assert (first.overall, first.cells) == (second.overall, second.cells)
    assert (comparison.items, comparison.pairs[0].p_value) == (36, 1)
    assert (
        len({str(row) for row in earmark.tabulate_runs([plain.run, full.run]).rows.values()}) == 1
    )


def test_a_failure_is_wrong_in_a_score_and_absent_from_a_study(trials, full):
    """Some originals fail in one rotation, and so does one whole level."""
    items, broken = [*trials.originals, *trials.variants], {f"q{n}" for n in range(0, 36, 5)}

    def fails(item, prompt):
        is_first = prompt.audio and prompt.choices == item.choices
        return (item.id in broken and is_first) or item.tags.get("snr_db") == 0

    failed = trials.figures("failed", items, fails, controls=CONTROLS)
    wrong = trials.figures("wrong", trials.originals, fails, instead=" ")
    rest = [item for item in items if item.id not in broken and item.tags.get("snr_db") != 0]
    absent = trials.figures("absent", rest, controls=CONTROLS)

    assert failed.scores("strict") == wrong.scores("strict") != full.scores("strict")
    assert failed.studies() == absent.studies() != full.studies()
    assert any("snr_db=0" in note for note in failed.run.header.notes)


def test_variants_without_originals_are_not_set_beside_a_paper(trials):
    figures = trials.figures("filtered", trials.variants, filters={"snr_db": 0})
    assert not {"Published results", "Audiogram"} & figures.sections.keys()
    assert any("No original was asked" in note for note in figures.run.header.notes)


def test_each_figure_states_its_own_count(tmp_path):
    trials = Trials("mmar", tmp_path)
    figures = trials.figures("run", trials.originals, lambda item, _: int(item.id[1:]) >= 12)
    strict, official = re.findall(r"95 % interval.*", figures.tiles)
    assert (strict.endswith("36 items</div>"), official.endswith("12 items</div>")) == (True, True)
    assert "4 items</small>" in figures.sections["By modality"]

    whole = trials.figures("whole", trials.originals).run
    comparison = earmark.compare_runs([whole, figures.run], scorer="official")
    assert {each.name: each.overall.n for each in comparison.standings} == {"run": 12, "whole": 36}


def test_a_limit_takes_originals_with_their_variants(tmp_path):
    trials = Trials("mmar", tmp_path)
    few = trials.figures("few", [*trials.originals, *trials.variants], limit=3)
    assert few.scores() == trials.figures("plain", trials.originals, limit=3).scores()
    (curve,) = few.curves
    assert [point["metric"]["n"] for point in curve["points"]] == [3, 3, 3]
    assert curve["half_level"] is None


def test_a_run_that_was_set_aside_is_still_compared_on_its_originals(tmp_path):
    trials = Trials("mmar", tmp_path)
    items = [*trials.originals, *trials.variants]
    for name in ("a", "b", "a", "b"):
        trials.figures(name, items, fresh=True)
    earlier = [earmark.open_run(tmp_path / name / "set-aside/1") for name in "ab"]
    assert earmark.compare_runs(earlier).items == len(trials.originals)
    asked = next(iter(earlier[0].questions().values()))
    assert asked.players(earlier[0].path)[0].path.is_file()


def test_diff_scores_the_originals(tmp_path):
    trials = Trials("mmar", tmp_path)
    items = (*trials.originals, *trials.variants)
    run, before = (
        trials.figures("run", items).run,
        earmark.Benchmark(tmp_path, trials.header, items),
    )
    (change,) = earmark.diff_benchmarks(
        before, replace(before, items=items[:-1]), runs=[run.path]
    ).runs
    assert change.scores[0].before == run.scores.metric("accuracy").value
