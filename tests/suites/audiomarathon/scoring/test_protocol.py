import json
import random

import pytest

import earmark
from earmark.benchmark.item import Item
from earmark.benchmark.stored.header import Header
from earmark.suites.audiomarathon.scoring.official import published_word_accuracy
from earmark.suites.audiomarathon.scoring.published import PUBLISHED

GENRES = ("jazz", "rock", "pop", "metal", "blues")


def scored(folder, answered):
    """`answered` holds (task, choices, key, reply)."""
    items = tuple(
        Item(id=str(n), task=task, question="?", choices=choices, answer=key, group=str(n))
        for n, (task, choices, key, _) in enumerate(answered)
    )
    lines = [json.dumps({"id": str(n), "prediction": each[3]}) for n, each in enumerate(answered)]
    (folder / "replies.jsonl").write_text("\n".join(lines))
    benchmark = earmark.Benchmark(folder, Header(name="trial", protocol="audiomarathon"), items)
    return earmark.score_predictions(benchmark, folder / "replies.jsonl", folder / "run")


@pytest.mark.slow
def test_f1_is_over_classes_when_strict_and_over_letters_when_official(tmp_path):
    from sklearn.metrics import f1_score

    generator, answered = random.Random(1), []
    for _ in range(200):
        choices = generator.sample(GENRES, 4)
        key = min(choices[:2] if generator.random() < 0.8 else choices)
        answered.append(("mc", choices, key, generator.choice([key, key, *choices, "Who knows?"])))
    scores = scored(tmp_path, answered).scores
    keys, replies = ([each[column] for each in answered] for column in (2, 3))
    strict = scores.metric("macro_f1", task="mc")
    assert strict.value == pytest.approx(
        f1_score(keys, replies, labels=sorted({*keys}), average="macro")
    )
    assert 0.04 < strict.value - strict.low < 0.12
    letters = [(c.index(key), c.index(reply)) for _, c, key, reply in answered if reply in c]
    official = scores.metric("macro_f1", "official", task="mc")
    assert official.value == pytest.approx(
        f1_score(*zip(*letters, strict=True), labels=range(4), average="macro")
    )
    assert (strict.n, official.n) == (200, len(letters))


def test_unread_replies_vanish_only_from_the_official_scores(tmp_path):
    choices = GENRES[:4]
    answered = [("mc", choices, key, reply) for key in choices for reply in (key, "", "", "")]
    answered += [("asr", (), "TWENTY ONE DAYS", reply) for reply in ("Spoken Content: 21 days", "")]
    run = scored(tmp_path, answered)
    overall = {(metric.name, metric.scorer): metric.value for metric in run.scores.overall}
    assert next(iter(overall)) == ("accuracy", "strict")
    assert overall == pytest.approx(
        {
            ("accuracy", "strict"): 0.25,
            ("accuracy", "official"): 1,
            ("macro_f1", "strict"): 0.4,
            ("macro_f1", "official"): 1,
            ("word_accuracy", "strict"): 0.5,
            ("word_accuracy", "official"): 1 / 3,
            ("wer", "strict"): 0.5,
            ("task_mean", "strict"): 0.45,
            ("task_mean", "official"): 2 / 3,
        }
    )
    assert run.scores.metric("macro_f1", "official").low < 0.6
    assert any("leave out 13 items" in note for note in run.header.notes)
    assert "Qwen2.5-Omni-7B" in (tmp_path / "run" / "report.html").read_text()


def test_a_constant_answer_on_two_balanced_classes_gets_a_third(tmp_path):
    run = scored(tmp_path, [("sd", ("Real", "Fake"), key, "A") for key in ("Real", "Fake") * 5])
    assert run.scores.metric("macro_f1", "official", task="sd").value == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("reference", "reply", "expected"),
    [
        ("DON'T GO", "Transcript: Dont (go)!<sep> more", 1),
        ("TWENTY ONE", "twenty-one", 0),
        ("DON'T", "don’t", 0),
        ("TWO WORDS", "two words and then five more words", -1.5),
        ("THE CONTENT IS GOOD", "the content: is good", 0.5),
        ("A WORD", "...", 0),
        ("A WORD", "Spoken Content:", None),
    ],
)
def test_the_published_word_accuracy_keeps_its_faults(reference, reply, expected):
    assert published_word_accuracy(reference, reply) == expected


def test_each_published_row_has_its_published_mean():
    for *tasks, mean in PUBLISHED.percent.values():
        given = [score for score in tasks if score is not None]
        assert sum(given) / len(given) == pytest.approx(mean, abs=0.06)
