from earmark.evaluate.scoring.metrics import Metric
from earmark.report.blocks import Score
from earmark.suites.audiomarathon.scoring import published as audiomarathon
from earmark.suites.mmar.scoring import published as mmar
from earmark.suites.starbench.scoring import published as starbench


def metric(name, value, scorer="official", **slice_):
    return Metric(name=name, scorer=scorer, slice=slice_, value=value, low=0, high=1, n=12)


def test_the_run_comes_first_with_its_official_overall_score():
    metrics = [
        metric("accuracy", 0.1, "strict"),
        metric("accuracy", 0.2, modality="music"),
        metric("accuracy", 0.3),
    ]
    rows = mmar.PUBLISHED.section(metrics).blocks[1].rows
    assert rows[0] == ["This run (official, 12 items)", Score(0.3, 0, 1)]
    assert rows[2] == ["GPT-4o Audio", Score(0.635)]


def test_a_wide_table_has_numbers_and_a_row_for_each_scorer():
    metrics = [metric("macro_f1", 0.5, task="scr"), metric("macro_f1", 0.25, "strict", task="scr")]
    table = audiomarathon.PUBLISHED.section(metrics).blocks[1]
    assert table.headings[:3] == ["System", "SER", "SCR"]
    assert [row[:3] for row in table.rows[:3]] == [
        ["This run (official)", None, "50.0"],
        ["This run (strict)", None, "25.0"],
        ["Qwen2.5-Omni-7B", "26.3", "85.1"],
    ]


def test_with_few_systems_each_part_that_was_run_is_a_row():
    table = starbench.PUBLISHED.section([metric("aa", 0.4, family="temporal")]).blocks[1]
    assert table.headings == ["Subset", "This run (official)", "People", "Gemini 2.5 Pro"]
    assert table.rows == [["All temporal", Score(0.4, 0, 1), Score(0.88), Score(58.52 / 100)]]
