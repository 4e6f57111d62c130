"""Each suite's columns, and tests of the metric that its paper prints."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

import earmark
from earmark.benchmark.item import Item
from earmark.benchmark.stored.header import Header
from earmark.evaluate.comparing.paired_figures import PairedFigures
from earmark.evaluate.scoring.formulas import Mark, MarkedItem
from earmark.suites.audiomarathon.scoring.task_scores import TABLE
from earmark.tables.rows import read_table
from tests.support.corpora import write_noise
from tests.support.starbench import perception_row, spatial_row, temporal_row, write_release

pytestmark = pytest.mark.slow

LABELS = ("bus", "park", "tram")


def benchmark_of(folder, protocol, fields):
    items = [Item(id=f"q{n}", group=f"q{n}", question="?", **each) for n, each in enumerate(fields)]
    return earmark.Benchmark(folder, Header(name="trial", protocol=protocol), tuple(items))


def scored(benchmark, name, reply_to):
    replies = {item.id: reply_to(item) for item in benchmark}
    return earmark.score_predictions(benchmark, replies, benchmark.root / name, embed_minutes=0)


@pytest.fixture(scope="module")
def star(tmp_path_factory):
    """One run knows the many spatial items, and the other the few of the two other families."""
    folder = tmp_path_factory.mktemp("star")
    rows = [spatial_row(f"s{n}", options=["Yes", "No"], answer="Yes") for n in range(30)]
    rows += [*(perception_row(f"p{n}") for n in range(8)), temporal_row("t_OSM_0")]
    benchmark = earmark.open_benchmark(write_release(folder / "release", rows))
    earmark.export_benchmark(benchmark, "requests", folder / "requests")
    requests = read_table(folder / "requests/requests.jsonl", ["request_id"]).rows

    def reply_to(row, knows_spatial):
        if (row["task"] == "spatial") == knows_spatial:
            return row.raw["labels"][row.raw["choices"].index(row["target"])]
        return "B" if row["task"] == "temporal" else ""

    def run(name, knows_spatial):
        replies = {row["request_id"]: reply_to(row, knows_spatial) for row in requests}
        return earmark.score_predictions(benchmark, replies, folder / name, embed_minutes=0)

    return benchmark, [run("many", True), run("few", False)]


@pytest.mark.parametrize("scorer", ["strict", "official"])
def test_starbench_is_ranked_by_its_own_mean(star, scorer):
    _, runs = star
    comparison = earmark.compare_runs(runs, scorer=scorer)
    assert [each.title for each in comparison.columns] == [
        *("Perception", "Temporal", "Spatial", "All-correct rate")
    ]
    for standing, run in zip(comparison.standings, reversed(runs), strict=True):
        assert standing.overall == run.scores.metric("aa", scorer)
        assert standing.cells[0] == run.scores.metric("aa", scorer, family="perception")
    assert earmark.compare_runs(runs, metric="accuracy").standings[0].name == "many"


@pytest.mark.parametrize("scorer", ["strict", "official"])
@pytest.mark.parametrize("metric", ["aa", "acr"])
def test_a_metric_is_computed_again_on_the_shared_items(star, tmp_path, metric, scorer):
    benchmark, runs = star
    fewer = replace(benchmark, items=benchmark.items[3:-7])
    many, few = (earmark.score_predictions(fewer, run, tmp_path / run.path.name) for run in runs)
    comparison = earmark.compare_runs([runs[0], few], metric=metric, scorer=scorer)
    (found,) = [each.overall for each in comparison.standings if each.name == "many"]
    expected = many.scores.metric(metric, scorer)
    assert (found.value, found.n) == (pytest.approx(expected.value, abs=1e-4), expected.n)


def test_a_temporal_card_gives_each_request_its_order_and_answer(star, tmp_path):
    earmark.compare_runs(star[1], outputs=[page := tmp_path / "both.html"], embed_minutes=0)
    text = page.read_text().replace("\\u003e", ">")
    assert "first request: The answer is clip 1 -> clip 2 -> clip 3." in text
    assert re.search(
        r"rotation 1: The clips were played in the order 1, 3, 2, [^\\]*clip 3 -> clip 2\.", text
    )


@pytest.mark.parametrize("scorer", ["strict", "official"])
def test_audiomarathon_has_the_papers_columns_and_mean(tmp_path, scorer):
    draw = random.Random(0)
    fields = [{"task": "asr", "answer": "one two three four"}] * 6
    fields += [
        {"task": task, "choices": draw.sample(LABELS, 3), "answer": LABELS[n % 7 % 3]}
        for task in ("asc", "scr")
        for n in range(20)
    ]
    benchmark = benchmark_of(tmp_path, "audiomarathon", fields)

    def reply_to(item):
        return draw.choice([item.answer, item.answer, "one two", *item.choices[:1]])

    runs = [scored(benchmark, name, reply_to) for name in "ab"]
    fewer = replace(benchmark, items=benchmark.items[2:-5])
    a, b = (earmark.score_predictions(fewer, run, tmp_path / f"{run.path.name}2") for run in runs)
    comparison = earmark.compare_runs([runs[0], b], scorer=scorer)
    assert [each.title for each in comparison.columns] == ["SCR", "ASR", "ASC"]
    (found,) = [each for each in comparison.standings if each.name == "a"]
    for cell in (found.overall, *found.cells):
        expected = a.scores.metric(cell.name, scorer, **cell.slice)
        assert (cell.value, cell.n) == (pytest.approx(expected.value), expected.n)
        assert cell.high - cell.low == pytest.approx(expected.high - expected.low, abs=0.25)
    assert [cell.name for cell in (found.overall, *found.cells[:2])] == [
        *("task_mean", "macro_f1", "word_accuracy")
    ]
    assert "takes the letters of the options" in a.report_path.read_text()


def test_the_test_of_macro_f1_keeps_its_level():
    """Two equally good models, on 60 items whose rarest class has 6."""
    draw, answers = random.Random(0), ["bus"] * 40 + ["park"] * 14 + ["tram"] * 6

    def sample(skill):
        chosen = (each if draw.random() < skill else draw.choice(LABELS) for each in answers)
        marks = (Mark(a == c, LABELS, a, c) for a, c in zip(answers, chosen, strict=True))
        return [[MarkedItem("asc", "accuracy", [mark]) for mark in marks]]

    def share_significant(skills):
        samples = ({"a": sample(skills[0]), "b": sample(skills[1])} for _ in range(150))
        formula, groups = TABLE.formulas["macro_f1"], [str(n) for n in range(60)]
        figures = (PairedFigures(formula, "strict", each, groups) for each in samples)
        return np.mean([each.p_value("a", "b") < 0.05 for each in figures])

    assert share_significant((0.7, 0.7)) <= 0.08
    assert share_significant((0.95, 0.4)) > 0.8


def test_every_format_has_mmars_modalities_with_intervals(tmp_path, cli):
    modalities = ("mix-sound-music", "speech", "sound")
    fields = [
        {"task": "t", "choices": LABELS, "answer": "bus", "tags": {"modality": modality}}
        for modality in modalities * 4
    ]
    benchmark = benchmark_of(tmp_path, "mmar", fields)
    runs = [scored(benchmark, label, lambda _, label=label: label).path for label in LABELS[:2]]
    files = [tmp_path / f"table.{suffix}" for suffix in ("tex", "md", "csv", "html")]
    for flags in ([], ["--table"]):
        printed = cli("compare", *runs, *flags, *(w for file in files for w in ("-o", file))).out
        latex, markdown, sheet, page = (file.read_text(encoding="utf-8") for file in files)
        assert "Model & Sound & Speech & Sound-Music & Accuracy" in latex
        for text in (printed, latex, markdown, page):
            assert len(re.findall(r"51\.0(?: to |--|–)100\.0", text)) == 3
        assert sheet.count("0.5101") == 3
    assert "Speech" not in cli("compare", *runs, "--by", "none").out
    assert "Did you mean 'modality'" in cli("compare", *runs, "--by", "modalty").err


def test_the_lowest_error_rate_is_the_best(tmp_path):
    answers = ["one two three four five six seven eight", "nine ten"] * 5
    benchmark = benchmark_of(tmp_path, "standard", [{"task": "t", "answer": a} for a in answers])
    runs = [
        scored(benchmark, "long", lambda item: item.answer if len(item.answer) > 9 else ""),
        scored(benchmark, "short", lambda item: item.answer if len(item.answer) < 9 else ""),
    ]
    comparison = earmark.compare_runs(runs[::-1], metric="wer")
    assert [(each.name, each.score.value) for each in comparison.standings] == [
        ("long", pytest.approx(0.2)),
        ("short", pytest.approx(0.8)),
    ]
    for write in (earmark.compare_runs, earmark.tabulate_runs):
        write(runs, outputs=[table := tmp_path / "table.tex"])
        assert r"long & \textbf{50.0} & \textbf{20.0}" in table.read_text()


def test_compare_embeds_as_much_audio_as_asked(tmp_path, cli):
    """The first clip is longer than the budget, and must not stop the second."""
    write_noise(tmp_path / "long.wav", 3)
    write_noise(tmp_path / "short.wav", 0.2)
    fields = [
        {"task": "t", "choices": LABELS, "answer": "bus", "audio": [{"path": f"{name}.wav"}]}
        for name in ("long", "short")
    ]
    benchmark = benchmark_of(tmp_path, "standard", fields)
    runs = [scored(benchmark, label, lambda _, label=label: label).path for label in LABELS[:2]]
    assert cli("compare", *runs, "--embed-minutes", 0.02, "-o", tmp_path / "p.html").status == 0
    assert "MP3 previews of 1 clip." in (tmp_path / "p.html").read_text()
