"""Each page's commands, run in order on small generated inputs under the names that it uses."""

import runpy
import shutil
from pathlib import Path

import pytest
import yaml

import earmark
from earmark.core.sheet_writing import write_sheet
from tests.support import mmae, mmar, needs, tiny_models
from tests.support.corpora import build, label_manifest, write_manifest, write_noise
from tests.support.listeners import beeps_and_hisses
from tests.support.manual import ROOT, any_model
from tests.support.starbench import build_star, spatial_row, temporal_row, write_release

pytestmark = pytest.mark.slow

EDITOR = """\
import shutil, sys
def edit(prompt):
    return prompt.audio[0].read()
if __name__ == "__main__":
    shutil.copy(sys.argv[-1], sys.argv[-2])
"""


def edit_tasks(manifest, **changes):
    settings = yaml.safe_load(Path(manifest).read_text())
    for task, change in changes.items():
        settings["tasks"][task] |= change
    Path(manifest).write_text(yaml.safe_dump(settings))


def write_predictions(path, benchmark, **cells):
    rows = [{"id": item.id, "prediction": item.answer, **cells} for item in benchmark.items]
    write_sheet(path, rows)


def write_mmar(folder):
    write_noise(folder / "audio/a.wav", 2)
    write_sheet(folder / "MMAR-meta.jsonl", [mmar.published_row("a")])
    return earmark.open_benchmark(folder / "MMAR-meta.jsonl")


def needs_whisper():
    pytest.importorskip("torch", reason="needs the extra `local`")
    needs.hub_model("openai/whisper-tiny")


def test_readme(follow):
    follow("README.md")


def test_manifests(follow, tmp_path):
    follow("docs/manifests.md", {"MANIFEST": label_manifest(tmp_path)})


def test_audiomarathon(follow, tmp_path):
    def provide_one_corpus():
        for name in ("jazz.00000", "jazz.00001", "pop.00000", "pop.00001"):
            genre = tmp_path / "GTZAN/Data/genres_original" / name.partition(".")[0]
            write_noise(genre / f"{name}.wav", 50, 8000)

    follow("docs/audiomarathon.md", before={"build": provide_one_corpus}, statuses={"build": 1})
    assert {item.task for item in earmark.open_benchmark("bench").items} == {"mc"}


def test_audiomarathon_scoring(follow, tmp_path):
    earmark.export_benchmark(
        build(label_manifest(tmp_path), "ours"), "audiomarathon", "AudioMarathon"
    )
    follow("docs/audiomarathon-scoring.md")


def test_mmar(follow, tmp_path, serve):
    def name_the_sheet():
        mmar.write_project(tmp_path, [mmar.sheet_row()])
        draft = {"model": "openai:m", "base_urls": [serve(any_model).url]}
        edit_tasks("mmar.yaml", clips={"sheet": "sheet.csv", "draft": draft})

    write_mmar(tmp_path / "MMAR")
    follow("docs/mmar.md", before={"build": name_the_sheet})


def test_mmar_scoring(follow, tmp_path):
    published = write_mmar(tmp_path)
    write_predictions(tmp_path / "predictions.jsonl", published, thinking_prediction="It rises.")
    follow("docs/mmar-scoring.md", {"BENCH": "MMAR-meta.jsonl"})
    assert earmark.open_run("runs/a").scores.metric("reasoning").value == 1


def test_starbench(follow):
    def shrink():
        only = ["range_audiogram", "range_azimuth"]
        edit_tasks("starbench.yaml", perception={"only": only}, spatial={"simulated": 3})
        edit_tasks("starbench.yaml", temporal={"simulated": 3})

    follow("docs/starbench.md", before={"build": shrink})


def test_starbench_scoring(follow, tmp_path):
    build_star(tmp_path, "BENCH", spatial={"simulated": 3})
    rows = [spatial_row("spatial_1"), temporal_row("temporal_ISSE_1")]
    write_release(tmp_path / "STAR-Bench", rows, with_audio=True)
    replies = [
        {"id": row["id"], "rotate_id": run, "model_response": "A"}
        for row in rows
        for run in range(3)
    ]
    write_sheet(tmp_path / "infer_results.jsonl", replies)
    follow("docs/starbench-scoring.md", {"SPEC": "signal"})


def test_mmae(follow, tmp_path):
    def write_the_sheet():
        row = {"path": "wav/a/audio1.wav", "instruction": "Raise it.", "modality": "sound"}
        labels = {"complexity": "single", "operations": "local alteration"}
        write_sheet(
            tmp_path / "edits.csv", [row | labels | {"rubrics": [mmae.rubric(), mmae.KEPT]}]
        )
        edit_tasks("mmae.yaml", procedural={"items": 2})

    mmae.write_published(tmp_path, [mmae.published_row("a")])
    follow("docs/mmae.md", before={"build": write_the_sheet})


def test_mmae_scoring(follow, tmp_path):
    build(write_manifest(tmp_path, {"procedural": {"items": 2}}, builder="mmae"), "edits")
    mmae.write_published(tmp_path, [mmae.published_row("a")])
    mmae.write_predictions(tmp_path, ["a"])
    write_sheet(tmp_path / "submission.jsonl", [{"id": "a", "audio_path": "out/a.wav"}])
    for script in ("my_editor.py", "edit.py"):
        (tmp_path / script).write_text(EDITOR)
    follow("docs/mmae-scoring.md")


def test_qa(follow, tmp_path):
    needs_whisper()
    benchmark = beeps_and_hisses(tmp_path)
    for run, model in {"runs/a": "first", "runs/b": "random"}.items():
        earmark.evaluate_model(benchmark, model, run, embed_minutes=0)
    write_mmar(tmp_path)
    write_noise(tmp_path / "train/noise.wav")
    quiz = {"Frage": "Was klingelt?", "a1": "Glocke", "a2": "Glas", "a3": "Telefon", "answer": 1}
    write_sheet(tmp_path / "quiz.csv", [quiz])
    follow("docs/qa.md", {"BENCH": "bench", "OTHER": "MMAR-meta.jsonl"})


def test_evaluating(follow, tmp_path):
    def fetch_recordings():
        needs.debian_file("/usr/share/doc/asterisk-core-sounds-en", "asterisk-core-sounds-en")
        example = runpy.run_path(str(ROOT / "examples/debian_recordings.py"))
        manifest = example["write_example"](tmp_path / "debian")
        edit_tasks(manifest, asr={"count": 1, "min_s": 10, "max_s": 25}, sed={"count": 1})

    needs_whisper()
    write_predictions(tmp_path / "predictions.csv", beeps_and_hisses(tmp_path))
    follow("docs/evaluating.md", {"BENCH": "bench"}, before={"build": fetch_recordings})


def test_endpoints(follow, tmp_path):
    follow("docs/endpoints.md", {"BENCH": beeps_and_hisses(tmp_path).root})


def test_local_models(follow, tmp_path, monkeypatch):
    """With tiny models of the same architectures, whose random replies are kept short."""
    pytest.importorskip("torch", reason="needs torch: make test installs it")
    monkeypatch.setattr("earmark.models.local.model._MAX_TOKENS", 2)
    words = {
        "BENCH": beeps_and_hisses(tmp_path, files=1).root,
        "hf:Qwen/Qwen2-Audio-7B-Instruct": f"hf:{tiny_models.write_qwen2_audio(tmp_path / 'a')}",
        "hf:Qwen/Qwen2.5-Omni-3B": f"hf:{tiny_models.write_qwen_omni(tmp_path / 'b')}",
    }
    follow("docs/local-models.md", words)


def test_releasing(follow, tmp_path, hub):
    def answer_the_withheld_items():
        earmark.evaluate_model("v1.0.1", "first", "THEIR_RUN", embed_minutes=0)

    def release_recipes():
        earmark.release_benchmark("bench", "2", "RELEASE", recipes_only=True)
        shutil.move("scenes/bus", "OTHER_CORPUS")

    build(label_manifest(tmp_path, review={"stages": [{"name": "drafts", "drafted_only": True}]}))
    follow(
        "docs/releasing.md",
        {"BENCH": "bench", "SPEC": "first", "CORPUS": "scenes"},
        before={"score": answer_the_withheld_items, "rebuild": release_recipes},
    )


def test_performance(follow, tmp_path, cluster):
    label_manifest(tmp_path)
    words = {"/shared/bench": "bench", "tcp://HOST:PORT": cluster.scheduler_address}
    follow("docs/performance.md", words)
