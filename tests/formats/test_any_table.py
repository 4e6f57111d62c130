import json

import pandas as pd
import pytest

import earmark
from tests.support.question_tables import hear_pitch, tone_rows, write_csv, write_tone


def opened(tmp_path, text, **options):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    return earmark.open_benchmark(tmp_path / "t.csv", options=options)


@pytest.mark.parametrize(
    ("columns", "cells", "options", "paths"),
    [
        ("audio_2,audio_10,audio_1", "b.wav,c.wav,a.wav", {}, ["a.wav", "b.wav", "c.wav"]),
        ("audio2,audio", "b.wav,a.wav", {}, ["a.wav", "b.wav"]),
        ("clip_a,clip_b", "a.wav,", {}, ["a.wav"]),
        ("audio1_path,audio2_path", "a.wav,b.wav", {}, ["a.wav", "b.wav"]),
        ("audio_id,recording", "17,a.flac", {}, ["a.flac"]),
        ("audio,source", "a.wav,long.wav", {}, ["a.wav"]),
        ("audio", "a.wav|b.wav", {}, ["a.wav", "b.wav"]),
        ("audio", "rock; live.wav", {}, ["rock; live.wav"]),
        ("task,path", "pitch,a", {"audio": "{task}/{path}.wav"}, ["pitch/a.wav"]),
        ("old,new", "a.wav,b.wav", {"audio": "new,old"}, ["b.wav", "a.wav"]),
    ],
)
def test_every_clip_is_found_in_order(tmp_path, columns, cells, options, paths):
    (item,) = opened(tmp_path, f"question,choices,{columns}\nQ,x|y,{cells}", **options)
    assert [clip.path for clip in item.audio] == paths


@pytest.mark.parametrize(
    ("choices", "cells", "answers"),
    [
        ("x|y|z", "0 1", "x y"),
        ("x|y|z", "1 3", "x z"),
        ("x|y|z", "0.0 1.0 n/a", "x y n/a"),
        ("1|2|3", "1 2", "1 2"),
        ("5|6|7", "0 2", "5 7"),
        ("rain|wind|hail", "B (c)", "wind hail"),
    ],
)
def test_answers_as_text_letter_or_index(tmp_path, choices, cells, answers):
    rows = "".join(f"Q,{choices},{cell}\n" for cell in cells.split())
    benchmark = opened(tmp_path, f"question,choices,answer\n{rows}")
    assert [item.answer for item in benchmark] == answers.split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question,choices,answer\nQ,x|y|z,1\nR,2|3|4,2", "count from 0 or 1"),
        ("question,choices,answer\nQ,1|2|3,0\nR,1|2|3,2", "only some of them"),
        ("question,choices,answer,label\nQ,x|y,x,y", "'answer' and 'label'"),
        ("question,choices,old,new\nQ,x|y,a.wav,b.wav", "audio=old,new"),
        ("question,candidates,answer\nQ,rain|wind,rain", "choices=COLUMN"),
        ("question,first,second,answer\nQ,rain,wind,B", "choices=COLUMN"),
        ("question,choices,answer,kind\nQ,x|y,x,open", "row 2: its kind is open"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, message):
    with pytest.raises(earmark.InputError, match=message):
        opened(tmp_path, text)


def test_open_questions_and_transcripts_survive_an_export(tmp_path):
    (asked,) = benchmark = opened(tmp_path, "question,answer\nWhich animal?,dog | puppy")
    assert (asked.kind, asked.answers) == ("open", ("dog", "puppy"))
    earmark.export_benchmark(benchmark, "table", tmp_path / "out")
    assert earmark.open_benchmark(tmp_path / "out/questions.json")[0].digest == asked.digest
    (spoken,) = opened(tmp_path, "path,transcript\na.wav,Good morning")
    assert (spoken.kind, spoken.answer) == ("transcript", "Good morning")


def test_audio_elsewhere_is_followed_from_its_root(tmp_path):
    clip = write_tone(tmp_path / "data/a.wav", 200)
    (tmp_path / "work").mkdir()
    text = f"question,choices,audio\nQ,x|y,{clip}"
    benchmark = opened(tmp_path / "work", text, audio_root=tmp_path / "data")
    assert benchmark.audio_path(benchmark[0].audio[0]) == clip


@pytest.mark.slow
def test_every_command_takes_the_same_options(cli, tmp_path):
    rows = [{"possible": row.pop("choices"), **row} for row in tone_rows(tmp_path)]
    table, option = write_csv(tmp_path / "t.csv", rows), ["--option", "choices=possible"]
    (tmp_path / "p.json").write_text(json.dumps({row["id"]: "Low" for row in rows}))
    commands = [
        ["eval", table, "--model", "first", "-o", tmp_path / "a", "--embed-minutes", 0],
        ["score", table, tmp_path / "p.json", "-o", tmp_path / "b", "--embed-minutes", 0],
        ["import", table, "-o", tmp_path / "c"],
        ["qa", table, "--only", "left-out", "-o", tmp_path / "qa.html"],
        ["browse", table, "-o", tmp_path / "browse.html", "--embed-minutes", 0],
    ]
    for command in commands:
        assert "--option choices=COLUMN" in cli(*command).err
        finished = cli(*command, *option)
        told = (tmp_path / "browse.html").read_text() if command[0] == "browse" else finished.out
        assert finished.status == 0
        assert "columns were taken" in told, command[0]
    assert cli("score", table, tmp_path / "a", "-o", tmp_path / "d").status == 0


def test_parquet_from_pandas(tmp_path):
    rows = [row | {"choices": ["Low", "High"]} for row in tone_rows(tmp_path, 2)]
    pd.DataFrame(rows, index=[5, 9]).to_parquet(tmp_path / "t.parquet")
    item = earmark.open_benchmark(tmp_path / "t.parquet")[1]
    assert (item.id, item.choices, item.answer, item.tags) == ("q1", ("Low", "High"), "High", {})


def test_an_audio_folder_with_a_metadata_file_in_each_split(tmp_path):
    for split in ("dev", "test"):
        write_tone(tmp_path / split / "a.wav", 200)
        row = {"file_name": "a.wav", "question": "Q", "choices": "x|y", "answer": "x"}
        write_csv(tmp_path / split / "metadata.csv", [row])
    found = [(item.split, item.audio[0].path) for item in earmark.open_benchmark(tmp_path)]
    assert found == [("dev", "dev/a.wav"), ("test", "test/a.wav")]


@pytest.mark.slow
@pytest.mark.parametrize("saved_as", ["arrow", "parquet"])
def test_a_hugging_face_folder_with_embedded_audio(tmp_path, saved_as):
    import datasets

    rows = tone_rows(tmp_path, 4)
    data = datasets.Dataset.from_dict(
        {
            "question": [row["question"] for row in rows],
            "options": [["Low", "High"]] * 4,
            "label": [1, 0, 1, 0],
            "context": [
                {"bytes": (tmp_path / r["audio"]).read_bytes(), "path": None} for r in rows
            ],
        }
    )
    data = data.cast_column("label", datasets.ClassLabel(names=["High", "Low"]))
    data = data.cast_column("context", datasets.Audio(decode=False))
    if saved_as == "arrow":
        datasets.DatasetDict(dev=data).save_to_disk(tmp_path / "set")
    else:
        data.to_parquet(tmp_path / "set/data/dev-00000-of-00001.parquet")
    benchmark = earmark.open_benchmark(tmp_path / "set")
    for item in benchmark:  # as `earmark cache` may
        benchmark.audio_path(item.audio[0], fetch=False).unlink()
    run = earmark.evaluate_model(
        benchmark, hear_pitch, tmp_path / "r", split="dev", embed_minutes=0
    )
    assert run.scores.outcomes["correct"] == 4
    imported = earmark.import_benchmark(tmp_path / "set", tmp_path / "bench")
    assert all(imported.audio_path(item.audio[0]).is_file() for item in imported)


@pytest.mark.parametrize(("within", "count"), [("", 4), ("/data/dev-00000-of-00001.parquet", 2)])
def test_a_parquet_data_set_on_the_hub(hub, tmp_path, within, count):
    rows = tone_rows(tmp_path, 4)
    for row in rows:
        row["audio"] = {"bytes": (tmp_path / row["audio"]).read_bytes(), "path": "a.wav"}
    (data := tmp_path / "repo/data").mkdir(parents=True)
    pd.DataFrame(rows[:2]).to_parquet(data / "test-00000-of-00001.parquet")
    pd.DataFrame(rows[2:]).to_parquet(data / "dev-00000-of-00001.parquet")
    benchmark = earmark.open_benchmark(hub.host("lab/tones", data.parent) + within)
    assert (benchmark.name, len(benchmark), benchmark[0].id) == ("tones", count, "q2")
    assert benchmark.audio_path(benchmark[0].audio[0]).read_bytes() == rows[2]["audio"]["bytes"]


def test_a_release_without_its_header_is_no_table(tmp_path):
    pd.DataFrame(tone_rows(tmp_path, 2)).to_parquet(tmp_path / "test-00000-of-00001.parquet")
    (tmp_path / "items.jsonl").touch()
    with pytest.raises(earmark.InputError, match="not a finished benchmark folder or release"):
        earmark.open_benchmark(tmp_path)
