import pytest

import earmark
from earmark.evaluate.reading.strict_reader import parse_choice
from earmark.evaluate.scoring.word_match import official_match, wrongly_accepted
from earmark.tables.sheet_writing import write_sheet
from tests.support.endpoint import completion
from tests.support.mmar import published_row, real_metadata, real_rows, sheet_row, write_project

STYLES = {"{text}": 1000, "The answer is {text}.": 910, "({letter}) {text}": 985, "{letter}": 0}


def reply(style, row, choice):
    return style.format(text=choice, letter="ABCDEF"[row["choices"].index(choice)])


@pytest.mark.slow
@pytest.mark.parametrize(("style", "official"), STYLES.items())
def test_the_totals_on_the_published_items(tmp_path, style, official):
    rows = [row | {"answer_prediction": reply(style, row, row["answer"])} for row in real_rows()]
    write_sheet(tmp_path / "p.jsonl", rows)
    scores = earmark.score_predictions(real_metadata(), tmp_path / "p.jsonl", tmp_path / "r").scores
    assert scores.metric("accuracy", "official").value == pytest.approx(official / 1000)
    assert scores.outcomes["correct"] == 1000
    assert scores.metric("accuracy").chance == pytest.approx(0.293, abs=0.001)
    assert scores.metric("accuracy", "official", modality="music").n == 206
    assert scores.metric("accuracy", category="Signal Layer").n == 43
    assert scores.metric("accuracy", **{"sub-category": "Imagination"}).n == 10


@pytest.mark.slow
def test_only_the_official_rule_accepts_wrong_options():
    rows = real_rows()
    assert sum(bool(wrongly_accepted(row["answer"], row["choices"])) for row in rows) == 20
    accepted = [
        (row["id"], text)
        for row in rows
        for choice in set(row["choices"]) - {row["answer"]}
        for text in (reply(style, row, choice) for style in STYLES)
        if parse_choice(text, row["choices"]) == row["choices"].index(row["answer"])
    ]
    assert accepted == []


@pytest.mark.parametrize(
    ("text", "is_right"),
    [
        ("I hear it go FAR to near!", True),
        ("near to far", True),
        ("far", False),
        ("far to near, not still", False),
        ("...", False),
    ],
)
def test_the_official_rule(text, is_right):
    assert official_match(text, "Far to near", ["Far to near", "Still", ""]) is is_right


@pytest.mark.parametrize("key", ["answer_prediction", "model_prediction", "prediction"])
def test_only_the_official_score_forgets_a_missing_prediction(tmp_path, key):
    rows = [published_row(id_) for id_ in "abcd"]
    write_sheet(tmp_path / "meta.json", rows)
    texts = ["<think>It climbs.</think> Up", "A", ""]
    predictions = [row | {key: text} for row, text in zip(rows, texts, strict=False)]
    write_sheet(tmp_path / "p.json", [*predictions, rows[3]])
    run = earmark.score_predictions(tmp_path / "meta.json", tmp_path / "p.json", tmp_path / "run")
    strict, official = (run.scores.metric("accuracy", by) for by in ("strict", "official"))
    assert (strict.value, strict.n, official.value, official.n) == (2 / 4, 4, 1 / 3, 3)
    assert any("leave out 1 item" in note for note in run.header.notes)
    assert "Gemini 2.5 Pro" in run.report_path.read_text()


def test_a_model_is_asked_for_the_text_and_its_thinking_is_kept_apart(tmp_path, serve):
    earmark.build_benchmark(write_project(tmp_path, [sheet_row()]), tmp_path / "bench", jobs=1)
    endpoint = serve(lambda _: completion("<think>Not Down.</think>Up"))
    run = earmark.evaluate_model(
        tmp_path / "bench",
        "openai:m",
        tmp_path / "run",
        settings=earmark.ModelSettings(base_urls=(endpoint.url,)),
        options={"think": True},
    )
    assert "- Not at all\nFirst reason" in endpoint.requests[0].text
    assert "seed" not in endpoint.requests[0].body
    [line] = run.replies()
    assert (line.reply.thinking, line.score, line.official_score) == ("Not Down.", 1, 1)


@pytest.mark.parametrize(("style", "official"), list(zip(STYLES, [1, 0.5, 1, 0], strict=True)))
def test_the_totals_on_generated_items(tmp_path, style, official):
    rows = [
        published_row("a"),
        published_row("b", choices=["It rises", "It is flat"], answer="It rises", modality="music"),
    ]
    write_sheet(tmp_path / "meta.jsonl", rows)
    replies = [row | {"answer_prediction": reply(style, row, row["answer"])} for row in rows]
    write_sheet(tmp_path / "p.jsonl", replies)
    run = earmark.score_predictions(tmp_path / "meta.jsonl", tmp_path / "p.jsonl", tmp_path / "r")
    assert run.scores.metric("accuracy", "official").value == official
    assert run.scores.outcomes["correct"] == 2
    assert run.scores.metric("accuracy").chance == pytest.approx((1 / 3 + 1 / 2) / 2, abs=1e-4)
    assert run.scores.metric("accuracy", "official", modality="music").n == 1


def test_only_the_official_rule_accepts_the_same_words_in_another_order():
    choices = ["Far to near", "Near to far", "Still"]
    assert wrongly_accepted("Far to near", choices) == ["Near to far"]
    assert parse_choice("Near to far", choices) == 1


def test_the_official_rule_reads_the_thinking_of_an_imported_prediction(tmp_path):
    write_sheet(tmp_path / "meta.jsonl", [published_row("a")])
    write_sheet(tmp_path / "p.jsonl", [{"id": "a", "prediction": "<think>Down? No.</think>Up"}])
    run = earmark.score_predictions(tmp_path / "meta.jsonl", tmp_path / "p.jsonl", tmp_path / "r")
    again = earmark.score_predictions(tmp_path / "meta.jsonl", run.path, tmp_path / "again")
    for scores in (run.scores, again.scores):
        assert scores.metric("accuracy", "strict").value == 1
        assert scores.metric("accuracy", "official").value == 0
