"""Tables in the shapes that benchmarks are published in, and columns that must not be ignored."""

import json

import numpy as np
import pandas as pd
import pytest
import soundfile

import earmark
from earmark import InputError
from earmark.corpora.table import TABLE
from tests.support.cli import read_jsonl
from tests.support.question_tables import write_csv, write_tone

ANIMALS = ["dog", "cat", "cow"]
ASKED = {"question": "Which animal?"}


@pytest.fixture
def jsonl(tmp_path):
    def write(*rows, name="q.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write


def opened(source, **options):
    return earmark.open_benchmark(source, options=options)


@pytest.mark.parametrize(
    "cells",
    [
        {"choices": {"B": "cat", "A": "dog", "C": "cow"}, "answer": "B"},
        {"choices": {"A": "dog", "B": None, "C": "cat", "D": "cow"}, "answer": "C"},
        {"choices": {"1": "dog", "2": "cat", "3": "cow"}, "answer": 2},
        {"choices": {"text": ANIMALS, "label": ["A", "B", "C"]}, "answer": "B"},
        {"choices": [{"label": n, "text": a} for n, a in enumerate(ANIMALS, 1)], "answer": "2"},
        {"choices": "(A) dog (B) cat (C) cow", "answer": "(B) cat"},
        {"choices": "A. dog B. cat C. cow", "answer": "B"},
        {"question": "Which animal? (a) dog (b) cat (c) cow", "answer": "(b) cat"},
    ],
)
def test_options_in_any_shape(jsonl, cells):
    (item,) = opened(jsonl(ASKED | cells))
    assert (item.question, list(item.choices), item.answer) == ("Which animal?", ANIMALS, "cat")


def test_distractors_are_shuffled_with_the_answer(jsonl):
    cells = {"correct_answer": "cat", "distractor_1_answer": "dog", "distractor_2_answer": "cow"}
    items = opened(jsonl(*({"question": f"Which {n}?"} | cells for n in range(20))))
    assert {(item.answer, *sorted(item.choices)) for item in items} == {("cat", *sorted(ANIMALS))}
    assert {item.choices.index("cat") for item in items} == {0, 1, 2}


def test_one_bad_index_does_not_spoil_the_others(jsonl):
    table = jsonl(*(ASKED | {"choices": ANIMALS, "answer": n} for n in (0, 1, 2, 2, 3)))
    assert [item.answer for item in opened(table)] == [*ANIMALS, "cow", "3"]


@pytest.mark.parametrize(
    ("cells", "answers"),
    [
        ({"answers": {"text": ["dog", "pup"], "answer_start": [3, 9]}}, ("dog", "pup")),
        ({"answers": [{"answer": "dog"}, {"answer": "pup"}]}, ("dog", "pup")),
        ({"reference": "dog", "reference_2": "pup; small"}, ("dog", "pup; small")),
        ({"caption_1": "dog", "caption_2": "pup"}, ("dog", "pup")),
        ({"answer": "dog", "aliases": ["pup"], "caption_1": "It rains."}, ("dog", "pup")),
        ({"answer": "[laughter] and applause"}, ("[laughter] and applause",)),
    ],
)
def test_all_accepted_answers_are_read(jsonl, cells, answers):
    assert opened(jsonl(ASKED | cells))[0].answers == answers


def test_references_on_separate_rows_are_one_item(jsonl):
    votes = {"What barks?": ["pup", "dog", "dog"], "Is it loud?": ["no", "yes", "yes"]}
    rows = [{"file_name": "a.wav", "QuestionText": q, "answer": a} for q in votes for a in votes[q]]
    assert [item.answers for item in opened(jsonl(*rows))] == [("dog", "pup"), ("yes",)]
    with pytest.raises(InputError, match="yes as often as with no"):
        opened(jsonl(*rows[:-1]))


def test_rows_keyed_by_their_files_and_one_question_for_all(jsonl):
    table = jsonl({"a.wav": {"label": "dog"}, "b.wav": {"label": "cow"}}, name="q.json")
    assert [(i.id, i.audio[0].path, i.question, i.answer) for i in opened(table, **ASKED)] == [
        ("a.wav", "a.wav", "Which animal?", "dog"),
        ("b.wav", "b.wav", "Which animal?", "cow"),
    ]


@pytest.mark.parametrize(
    ("cells", "remedy"),
    [
        (ASKED | {"answer": [1.5, 3.2]}, "answers=span"),
        (ASKED | {"answer": "dog", "kind": "open", "tolerance": 1}, "tolerance=none"),
        (ASKED | {"answer": "many", "kind": "number"}, "not one number"),
        (ASKED | {"answer": "3", "kind": "numbr"}, "kind 'numbr' is unknown"),
        (ASKED | {"answer": "dog", "answer_1": "dog", "answer_2": "cat"}, "choices=answer_1"),
        (ASKED | {"answer": "dog", "audio": "a.wav", "start_time": 30}, "start=none"),
        (ASKED | {"answer": "dog", "audio": "a.wav", "timestamp": "0:01-0:02"}, "start=none"),
        (ASKED | {"kind": "span", "audio": "a.wav", "start": 1, "end": 2}, "answer={start}-{end}"),
        ({"transcript": "Hallo", "translation": "Hello"}, "answer=translation"),
        ({"transcript": "Hello", "reference_2": "Hullo", "answer": "Hi"}, "other_answers=none"),
    ],
)
def test_a_doubtful_column_stops_with_its_remedy(jsonl, cells, remedy):
    with pytest.raises(InputError, match=remedy):
        opened(jsonl(cells))


def test_a_row_of_units_is_not_an_item(tmp_path):
    (tmp_path / "q.csv").write_text("id,question,answer\n,,(Hz)\na,Which pitch?,440\n")
    assert [item.id for item in opened(tmp_path / "q.csv")] == ["a"]


TIMES = [
    {"start": 0.5, "end": 1.25},
    {"start": 0.5, "duration": 0.75},
    {"offset": 0.5, "duration": 0.75},
    {"onset": 0.5, "offset": 1.25},
    {"start_ms": 500, "end_ms": 1250},
]


@pytest.mark.parametrize("times", TIMES)
def test_times_cut_the_clip_of_a_question_and_of_a_corpus(jsonl, tmp_path, times):
    ramp = np.arange(16000, dtype=np.int16)
    soundfile.write(tmp_path / "a.wav", ramp, 8000)
    table = jsonl(ASKED | {"path": "a.wav", "label": "dog"} | times)
    earmark.import_benchmark(table, tmp_path / "bench")
    for benchmark in map(opened, (table, tmp_path / "bench")):
        samples, _ = soundfile.read(benchmark.audio_path(benchmark[0].audio[0]))
        assert np.array_equal(samples * 32768, ramp[4000:10000])
    assert opened(table, start="none")[0].audio[0].path == "a.wav"
    (recording,) = TABLE.read(table, "label")
    assert (recording.start_s, recording.end_s) == (0.5, 1.25)


def test_times_beyond_the_file_stop_a_run(jsonl, tmp_path):
    write_tone(tmp_path / "a.wav", 440)
    table = jsonl(ASKED | {"audio": "a.wav", "answer": "dog", "start": 30, "end": 40})
    with pytest.raises(InputError, match=r"row 1: a\.wav lasts 0\.20 s.*start=none"):
        earmark.evaluate_model(table, lambda _: "dog", tmp_path / "run")


def test_names_with_split_accents_or_a_leading_space_are_found(tmp_path):
    files = [write_tone(tmp_path / name, 440) for name in ("cafe\u0301.wav", " lead.wav")]
    rows = [ASKED | {"audio": name, "answer": "dog"} for name in ("caf\u00e9.wav", " lead.wav")]
    benchmark = opened(write_csv(tmp_path / "q.csv", rows))
    assert [benchmark.audio_path(item.audio[0]) for item in benchmark] == files


def test_a_template_names_any_column_and_shows_braces(jsonl, tmp_path):
    long = "Some words. " * 20
    cells = {"choices": ["(A) dog", "(B) cat"], "answer": "cat", "hint": "Purrs.", "Story": long}
    table, template = jsonl(ASKED | cells), r"{story} {hint} {question} {options} \boxed{{letter}}"
    run = earmark.evaluate_model(
        table, "first", tmp_path / "a", prompt=template, controls="rotation"
    )
    assert [line["parts"] for line in read_jsonl(run.path / "prompts.jsonl")] == [
        [rf"{long}Purrs. Which animal? A. {first}" + "\n" + rf"B. {second} \boxed{{letter}}"]
        for first, second in (("dog", "cat"), ("cat", "dog"))
    ]
    assert [line.outcome for line in run.replies()] == ["wrong", "correct"]
    with pytest.raises(InputError, match=r"write \{\{answer\}\}"):
        earmark.evaluate_model(table, "first", tmp_path / "b", prompt="{question} {answer}")


def test_a_scored_item_is_never_its_own_example(jsonl, tmp_path):
    row = ASKED | {"audio": "a.wav", "choices": ANIMALS, "answer": "cat"}
    table, prompt = jsonl(row | {"split": "dev"}, row), {"examples": {"split": "dev", "count": 1}}
    with pytest.raises(InputError, match="also in another split"):
        earmark.evaluate_model(table, "first", tmp_path / "run", prompt=prompt)


def outcomes(table, predictions, folder, **options):
    run = earmark.score_predictions(table, predictions, folder / "run", options=options)
    return [line.outcome for line in run.replies()]


@pytest.mark.parametrize(
    "rows",
    [
        [{"choices": ANIMALS, "answer": "cat", "prediction": ["<think>Hm</think>\nB"]}],
        [{"question": "Which\u200b?", "choices": ANIMALS, "answer": "cat", "prediction": "cat"}],
        [{"choices": {"A": "dog", "C": "cow", "D": "hen"}, "answer": "C", "prediction": "C"}],
        [{"choices": ANIMALS, "answer": ANIMALS[n], "prediction": n} for n in (0, 1)],
        [{"choices": ANIMALS, "answer": ANIMALS[n], "prediction": f"{n + 1}"} for n in (1, 2)],
        [{"choices": ["5", "1", "7"], "answer_index": n, "prediction": n} for n in (0, 1, 2)],
        [{"choices": ["2", "1", "3"], "answer": n, "prediction": n} for n in "12"],
    ],
)
def test_predictions_without_ids_in_lists_or_as_indexes(jsonl, tmp_path, rows):
    table = jsonl(*(ASKED | row for row in rows))
    assert outcomes(table, table, tmp_path) == ["correct"] * len(rows)


@pytest.mark.parametrize("choices", [ANIMALS, ["1", "2", "3"]])
def test_a_number_that_may_name_two_options_stops(jsonl, tmp_path, choices):
    table = jsonl(ASKED | {"choices": choices, "answer": choices[1], "prediction": 1})
    with pytest.raises(InputError, match="prediction_first_index=0"):
        outcomes(table, table, tmp_path)
    assert outcomes(table, table, tmp_path, prediction_first_index=0) == ["correct"]


def test_predictions_without_ids_follow_their_audio_or_their_order(jsonl, tmp_path):
    table = jsonl(
        *(ASKED | {"audio": f"{a}.wav", "choices": ANIMALS, "answer": a} for a in ANIMALS)
    )
    turned = [{"audio": f"{a}.wav", "prediction": a} for a in reversed(ANIMALS)]
    for rows in (turned, [{"prediction": a} for a in ANIMALS]):
        assert outcomes(table, write_csv(tmp_path / "p.csv", rows), tmp_path) == ["correct"] * 3
    with pytest.raises(InputError, match="2 rows cannot be matched to the 3 items"):
        outcomes(table, write_csv(tmp_path / "p.csv", rows[1:]), tmp_path)


def write_parquet(path, answer, **cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame([ASKED | {"answer": answer} | cells]).to_parquet(path)


@pytest.fixture(params=["folder", "hub"])
def address(request, tmp_path):
    """The data set in `tmp_path / "set"`, as a folder or on the Hub."""
    if request.param == "folder":
        return lambda: str(tmp_path / "set")
    hub = request.getfixturevalue("hub")
    return lambda: hub.host("lab/set", tmp_path / "set")


def test_the_card_decides_which_files_are_read(address, tmp_path):
    for name in ("music", "speech", "stray"):
        write_parquet(tmp_path / f"set/{name}_v1.parquet", name, audio="clips/a.wav")
    write_csv(tmp_path / "set/metadata.csv", [ASKED | {"answer": "stray"}])
    tone = write_tone(tmp_path / "set/clips/a.wav", 440)
    (tmp_path / "set/README.md").write_text(
        "---\nconfigs:\n- {config_name: music, data_files: [{split: dev, path: music_*}]}\n"
        "- {config_name: speech, data_files: speech_v1.parquet}\n---\n"
    )
    with pytest.raises(InputError, match=r"subsets \(music, speech\).*subset=NAME"):
        opened(address())
    (item,) = benchmark = opened(address(), subset="music")
    assert (item.answer, item.split) == ("music", "dev")
    assert benchmark.audio_path(item.audio[0]).read_bytes() == tone.read_bytes()
    run = earmark.evaluate_model(
        address(), lambda _: "speech", tmp_path / "run", options={"subset": "speech"}
    )
    assert run.scores.metric("exact_match").value == 1


@pytest.mark.parametrize("layout", ["default/{}/0000.parquet", "data/{}-00000-of-00001.parquet"])
def test_a_file_and_its_folder_name_rows_alike(address, tmp_path, layout):
    write_parquet(tmp_path / "set/results.parquet", "stray")
    for split in ("test", "train"):
        write_parquet(tmp_path / "set" / layout.format(split), split)
    whole = [(item.id, item.answer, item.split) for item in opened(address())]
    assert whole == [("row-1", "test", "test"), ("train-row-1", "train", "train")]
    for id_, split, _ in whole:
        assert opened(f"{address()}/{layout.format(split)}")[0].id == id_
