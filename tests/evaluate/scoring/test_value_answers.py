"""Numbers, spans and sets, from a table through every command."""

import json
import random

import jiwer
import pytest

import earmark
from earmark import InputError
from earmark.annotation.queues.answering import Answering
from earmark.annotation.queues.correcting import Correcting
from earmark.annotation.queues.queue import answer_passages
from tests.support import mmar
from tests.support.cli import run_earmark
from tests.support.corpora import build
from tests.support.question_tables import write_csv, write_tone

ROWS = [
    {
        "id": "n",
        "kind": "number",
        "question": "Which pitch?",
        "answer": "440 Hz",
        "tolerance": "5%",
    },
    {"id": "s", "kind": "span", "question": "When is the tone?", "answer": "[0.05, 0.15]"},
    {"id": "l", "kind": "set", "question": "What sounds?", "answer": "dog|rain"},
    {"id": "m", "kind": "set", "question": "Which?", "choices": "Dog|Cat|Rain", "answer": "A, C"},
    {"id": "c", "question": "Low?", "choices": "Yes|No", "answer": "No"},
]
RIGHT = {"n": r"\boxed{0.45\text{ kHz}}", "s": "from 50 ms to 150 ms", "l": "Rain and a dog"}
RIGHT |= {"m": "The answer is A and C.", "c": "B"}
PERFECT = {"accuracy": 1, "within_tolerance": 1, "iou": 1, "set_f1": 1}


@pytest.fixture
def table(tmp_path):
    for number, row in enumerate(ROWS):
        write_tone(tmp_path / f"{row['id']}.wav", 400 + 100 * number)
    return write_csv(tmp_path / "q.csv", [row | {"audio": f"{row['id']}.wav"} for row in ROWS])


@pytest.fixture
def command(capsys):
    def run(*arguments, status=0):
        finished = run_earmark(arguments, capsys)
        assert finished.status == status, finished.err
        return finished

    return run


@pytest.fixture
def bench(table, command, tmp_path):
    command("import", table, "-o", tmp_path / "bench")
    return tmp_path / "bench"


def overall(run):
    return {metric.name: metric.value for metric in run.scores.overall if metric.scorer == "strict"}


def by_id(source):
    return {item.id: item for item in earmark.open_benchmark(source)}


def hear(prompt):
    return next(RIGHT[row["id"]] for row in ROWS if row["question"] in prompt.text)


def test_each_kind_has_its_prompt_and_its_metric(table, tmp_path):
    asked = []
    run = earmark.evaluate_model(
        table, lambda p: asked.append(p.text) or hear(p), tmp_path / "run", controls=["rotation"]
    )
    assert overall(run) == pytest.approx(PERFECT)
    assert "Which pitch?\nReply with one number and nothing else. The unit is Hz." in asked
    assert "Span overlap" in run.report_path.read_text()


def test_wrong_unread_and_missing_replies_count(table, tmp_path):
    replies = {"n": "463", "s": "0.1-0.2", "l": "rain", "m": "A or C"}
    run = earmark.score_predictions(table, replies, tmp_path / "run")
    assert overall(run) == pytest.approx(
        {"accuracy": 0, "within_tolerance": 0, "iou": 1 / 3, "set_f1": 1 / 3}
    )
    outcomes = {line.id: line.outcome for line in run.replies()}
    assert outcomes == {
        "n": "wrong",
        "s": "answered",
        "l": "answered",
        "m": "unparsed",
        "c": "missing",
    }
    best = earmark.score_predictions(table, RIGHT, tmp_path / "best")
    assert set(earmark.compare_runs([run, best]).measures) == set(PERFECT)
    with pytest.raises(InputError, match="nothing to judge"):
        earmark.score_predictions(table, RIGHT, tmp_path / "judged", judge=lambda _: "correct")


@pytest.mark.parametrize(
    ("id_", "reply", "score"),
    [
        ("n", "First I thought of 300. The answer is 440. It lasts 2 s.", 1),
        ("n", "One tone has 100 Hz, and one 340 Hz. So the sum is 440 Hz.", 1),
        ("n", '{"answer": 462.0}', 1),
        ("n", "<think>440</think>500", 0),
        ("n", "The answer is 440. Wait, it may be 500.", 0),
        ("n", r"\boxed{500} or \boxed{440}", 0),
        ("s", '```json\n{"answer": [0.05, 0.15]}\n```', 1),
        ("s", "0.15", 0),
        ("m", "AC", 1),
        ("m", "a, b, c", 0.8),
        ("m", "A. Dog\nB. Cat\nC. Rain", 0.8),
        ("m", "I hear a dog and rain, but not a cat.", 1),
        ("m", r"\boxed{A}, \boxed{C}", 1),
    ],
)
def test_replies_are_unwrapped(table, tmp_path, id_, reply, score):
    run = earmark.score_predictions(table, {id_: reply}, tmp_path / "run", embed_minutes=0)
    assert next(line.score for line in run.replies() if line.id == id_) == pytest.approx(score)


@pytest.mark.slow
def test_the_kinds_survive_export_merge_and_release(bench, command, tmp_path):
    command("export", bench, "--format", "table", "-o", tmp_path / "out")
    command("import", tmp_path / "out/questions.json", "-o", tmp_path / "again")
    digests = [[item.digest for item in by_id(b).values()] for b in (bench, tmp_path / "again")]
    assert digests[0] == digests[1]
    command("select", bench, "--filter", "id=n", "--filter", "id=m", "-o", tmp_path / "some")
    other = write_csv(tmp_path / "other.csv", [ROWS[1] | {"id": "s2", "audio": "s.wav"}])
    command("merge", tmp_path / "some", other, "-o", tmp_path / "merged")
    run = earmark.evaluate_model(tmp_path / "merged", hear, tmp_path / "run")
    assert overall(run) == pytest.approx({"within_tolerance": 1, "iou": 1, "set_f1": 1})

    hidden = tmp_path / "hidden"
    command("release", bench, "--version", "1.0.0", "-o", hidden, "--withhold", "test", "--force")
    assert {(i.answer, i.tolerance, i.unit) for i in by_id(hidden).values()} == {
        (None, None, None),
        (None, None, "Hz"),
    }
    blind = earmark.evaluate_model(hidden, hear, tmp_path / "blind")
    scored = earmark.score_predictions(bench, blind, tmp_path / "scored")
    assert overall(scored) == pytest.approx(PERFECT)
    command("release", bench, "--version", "1.0.0", "-o", tmp_path / "open", "--force")
    command("verify", tmp_path / "open")
    assert by_id(tmp_path / "open")["n"].tolerance == "5%"


def test_fix_takes_only_an_answer_of_the_kind(bench, command):
    for id_, answer in {"n": "high", "s": "3", "m": "Cow"}.items():
        command("fix", bench, "--id", id_, "--set", f"answer={answer}", status=2)
    command("fix", bench, "--id", "m", "--set", "choices=Dog|Cat", status=2)
    for id_, answer in {"n": "0.5 kHz", "s": "0:01 to 0:02", "m": "Cat|A"}.items():
        command("fix", bench, "--id", id_, "--set", f"answer={answer}")
    assert [by_id(bench)[id_].answer for id_ in "nsm"] == ["0.5 kHz", "1-2", '["Dog", "Cat"]']
    findings = json.loads(command("qa", bench, "--only", "key", "--json", status=1).out)["findings"]
    assert [(f["items"], "ends after the clip" in f["message"]) for f in findings] == [
        (["s"], True)
    ]


def test_a_span_and_its_corrections_move_with_the_clip(bench, command, tmp_path):
    varied = tmp_path / "varied"
    command("vary", bench, "-o", varied, "--by", "position=0,0.5", "--background-s", "10")
    ids = ("s", "s--position_0", "s--position_0.5")
    assert [by_id(varied)[id_].answer for id_ in ids] == ["0.05-0.15", "0.05-0.15", "5.05-5.15"]
    command("fix", varied, "--id", "s", "--set", "answer=0-0.1")
    assert [by_id(varied)[id_].answer for id_ in ids] == ["0-0.1", "0-0.1", "5-5.1"]
    run = earmark.score_predictions(varied, dict.fromkeys(ids, "0-0.1"), tmp_path / "run")
    assert [run.scores.metric("iou", position=level).value for level in (0, 0.5)] == [1, 0]
    assert not any("another answer" in note for note in run.header.notes)


class Typed(dict):
    def text(self, name):
        return self.get(name, "")

    def lines(self, name):
        return tuple(self.text(name).splitlines())


def test_review_shows_and_corrects_each_kind(table):
    items, queue = by_id(table), Correcting()
    assert "Tolerance: 5%" in next(answer_passages(items["n"]))["text"]
    assert next(answer_passages(items["m"]))["text"].count("✔") == 2
    assert "C. Rain" in Answering().data(items["m"])["question"]
    assert "440" not in json.dumps(Answering().data(items["n"]))

    def edit(id_, **typed):
        return queue.edit(Typed(queue.data(items[id_]) | typed), items[id_]).texts

    assert list(map(edit, items)) == [{}] * len(items)
    assert edit("m", answer="Rain\nCat", wrong="Dog") == {"answer": '["Cat", "Rain"]'}
    assert edit("s", answer="1 to 2 s") == {"answer": "1-2"}
    with pytest.raises(ValueError, match="not one number"):
        edit("n", answer="high")


def test_a_builder_takes_the_kinds_from_its_sheet(tmp_path):
    rows = [
        mmar.sheet_row("a", choices="", kind="number", answer="3", unit="s", tolerance="0.5"),
        mmar.sheet_row("b", choices="Up|Down|Flat", kind="set", answer="Flat|Up"),
    ]
    number, chosen = build(mmar.write_project(tmp_path, rows))
    assert (number.kind, number.unit, number.tolerance) == ("number", "s", "0.5")
    assert (chosen.kind, chosen.answer) == ("set", '["Up", "Flat"]')


def test_wer_pools_all_words_as_jiwer_does(tmp_path):
    generator, words = random.Random(0), ["ferry", "dawn", "pier", "coat", "water", "north"]
    references, replies = (
        [" ".join(generator.choices(words, k=generator.randint(fewest, most))) for _ in range(200)]
        for fewest, most in ((1, 9), (0, 14))
    )
    rows = [{"transcript": a, "prediction": b} for a, b in zip(references, replies, strict=True)]
    table = write_csv(tmp_path / "t.csv", rows)
    wer = earmark.score_predictions(table, table, tmp_path / "run").scores.metric("wer")
    assert wer.value == pytest.approx(jiwer.wer(references, replies))
    assert wer.low < wer.value < wer.high
