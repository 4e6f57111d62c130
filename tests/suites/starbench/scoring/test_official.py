import csv

import pytest

from earmark.suites.starbench.scoring.averaging import official_mean
from earmark.suites.starbench.scoring.official import official_letter
from earmark.suites.starbench.scoring.psychometrics import Curve, fit_curve
from tests.support.cli import read_jsonl
from tests.support.needs import shared_data

TEMPORAL_ITEMS = {"continuous": 484, "discrete": 416}
SPATIAL_ITEMS = {"localization": 283, "relation": 113, "trajectory": 106}


def test_the_parser_agrees_with_the_published_one():
    cases = read_jsonl(shared_data("starbench/official_extraction.jsonl"))
    letters = [official_letter(case["reply"], case["options"]) for case in cases]
    assert len(cases) == 104
    assert [f"<{letter}>" if letter else "Z" for letter in letters] == [
        c["official"] for c in cases
    ]


def test_the_averaging_reproduces_the_published_table_but_for_its_two_typos():
    with shared_data("starbench/results_v0.5.csv").open() as file:
        rows = list(csv.DictReader(file))
    differing = set()
    for row in rows:
        shares = {name: float(cell) / 100 for name, cell in row.items() if name != "model"}
        parts = {
            "perception_ma": [(f"range_{n}", shares["range"]) for n in range(4)]
            + [(f"sensitivity_{n}", shares["sensitivity"]) for n in range(6)],
            "temporal_oa": [
                ("temporal", shares[k]) for k, n in TEMPORAL_ITEMS.items() for _ in range(n)
            ],
            "spatial_oa": [
                ("spatial", shares[k]) for k, n in SPATIAL_ITEMS.items() for _ in range(n)
            ],
        }
        parts["overall_ma"] = [(name.split("_")[0], shares[name]) for name in parts]
        # The table's own rounding leaves one unit of its last place open.
        differing |= {
            (row["model"], name)
            for name, scored in parts.items()
            if abs(official_mean(scored) - shares[name]) > 1.01e-4
        }
    assert len(rows) == 21
    assert differing == {("Human", "perception_ma"), ("GPT-4o Audio", "spatial_oa")}


@pytest.mark.parametrize("truth", [Curve(40, 5, 0.25, 0.98), Curve(70, 8, 0.5, 0.9)])
def test_a_fit_recovers_the_threshold(truth):
    levels = list(range(-10, 111, 10))
    fitted = fit_curve(levels, truth.at(levels))
    assert truth.at(truth.threshold) == pytest.approx(0.75)
    assert fitted.threshold == pytest.approx(truth.threshold, abs=2)


def test_no_threshold_is_invented_within_the_tested_range():
    assert fit_curve([0, 10, 20], [0.25, 0.25, 0.25]).threshold > 20
    assert fit_curve([0, 10, 20], [1, 1, 1]).threshold < 0


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("<B>", "B"),
        ("Not (A). The answer is C, although (B) is close.", "C"),
        ("(A) or maybe (B)", "B"),
        ("the answer is b", "b"),
        ("I hear wind and then rain", "A"),
        ("Wind", None),
        ("A or C", "C"),
        ("<D>", None),
    ],
)
def test_the_parser_prefers_a_cue_then_brackets_then_text_then_a_bare_letter(reply, letter):
    assert official_letter(reply, ["Rain", "Wind", "Hail"]) == letter


def test_tasks_are_averaged_within_their_family_after_rounding():
    perception = [("range_azimuth", 1), ("range_azimuth", 1), ("sensitivity_pitch", 0)]
    temporal = [("temporal", 1), ("temporal", 0), ("temporal", 0)]
    assert official_mean(perception) == 0.5
    assert official_mean([*perception, *temporal]) == pytest.approx((0.5 + 0.3333) / 2, abs=1e-9)
