import json

import pytest

import earmark
from tests.support import needs
from tests.support.cli import read_jsonl


def score(name, folder):
    metadata = needs.shared_data("mmau/mmau-test-mini.json")
    return earmark.score_predictions(metadata, needs.shared_data(name), folder, embed_minutes=0)


@pytest.mark.slow
def test_qwen2_audio_gets_its_official_score(tmp_path):
    run = score("mmau/qwen2-audio-instruct.jsonl", tmp_path)
    official = run.scores.metric("accuracy", "official")
    assert (official.value, official.n) == (pytest.approx(0.516), 1000)
    assert run.scores.metric("accuracy", "official", task="music").n == 334


@pytest.mark.slow
def test_replies_to_an_older_version_are_not_scored_in_silence(tmp_path):
    name = "mmau/audio-reasoner-older-mmau.jsonl"
    run = score(name, tmp_path)
    benchmark = earmark.open_benchmark(needs.shared_data("mmau/mmau-test-mini.json"))
    current = {item.id: item for item in benchmark}
    scored = {line.id for line in run.replies() if line.reply}
    unchanged = {
        row["id"]
        for row in read_jsonl(needs.shared_data(name))
        if (item := current.get(row["id"]))
        and (item.question, list(item.choices)) == (row["question"], row["choices"])
    }
    assert unchanged <= scored
    assert len(scored - unchanged) < 20, "these differ only in spaces or letter case"
    assert "may be another version" in " ".join(run.header.notes)


def test_the_layout_survives_an_export(tmp_path):
    row = {
        "id": "a",
        "audio_id": "./audios/a.wav",
        "question": "Who?",
        "answer": "Man",
        "choices": ["Man", "Child"],
        "task": "sound",
        "split": "test-mini",
        "sub-category": "Sources",
        "difficulty": "easy",
    }
    (tmp_path / "mini.json").write_text(json.dumps([row]))
    benchmark = earmark.open_benchmark(tmp_path)
    assert benchmark.header.protocol == "mmau"
    earmark.export_benchmark(benchmark, "mmau", tmp_path / "out")
    exported = json.loads((tmp_path / "out/mmau.json").read_text())
    assert exported == [row | {"audio_id": "audios/a.wav"}]
