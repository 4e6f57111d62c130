"""Each page's commands, run in order on small generated inputs under the names that it uses.

`follow` compares the output that a page shows with what was printed. The tests add what the page
promises in its text: files, counts and scores.
"""

import csv
import json
import re
import runpy
import shutil
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
import yaml

import earmark
from earmark.tables.sheet_writing import write_sheet
from tests.support import mmae, mmar, needs, tiny_models
from tests.support.corpora import build, digests, label_manifest, write_noise
from tests.support.listeners import beeps_and_hisses
from tests.support.manual import ROOT, any_model, block_in
from tests.support.starbench import build_star, spatial_row, temporal_row, write_release

pytestmark = pytest.mark.slow

#: Called with `--text INSTRUCTION -o OUTPUT INPUT...`, it returns its first input.
COPYING_PROGRAM = "import shutil, sys\nshutil.copy(sys.argv[5], sys.argv[4])\n"


def save_example(page, language, name):
    Path(name).write_text(block_in(page, language), encoding="utf-8")
    return Path(name).resolve()


def names_in(folder):
    return {path.name for path in Path(folder).iterdir()}


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def items_of(benchmark):
    return earmark.open_benchmark(benchmark).items


def score_of(run, metric, scorer="strict"):
    """The overall value, and the number of items behind it."""
    (found,) = [
        each
        for each in read_json(Path(run) / "scores.json")["metrics"]
        if (each["name"], each["scorer"], each["slice"]) == (metric, scorer, {})
    ]
    return pytest.approx(found["value"]), found["n"]


def outcomes_of(run):
    return +Counter(read_json(Path(run) / "scores.json")["outcomes"])


def edit_tasks(manifest, **changes):
    settings = yaml.safe_load(Path(manifest).read_text())
    for task, change in changes.items():
        settings["tasks"][task] |= change
    Path(manifest).write_text(yaml.safe_dump(settings))


def write_predictions(path, benchmark, **cells):
    rows = [{"id": item.id, "prediction": item.answer, **cells} for item in benchmark.items]
    write_sheet(path, rows)


def write_mmar(folder, ids="a"):
    for id_ in ids:
        write_noise(folder / f"audio/{id_}.wav", 2)
    write_sheet(folder / "MMAR-meta.jsonl", [mmar.published_row(id_) for id_ in ids])
    return earmark.open_benchmark(folder / "MMAR-meta.jsonl")


def needs_whisper():
    pytest.importorskip("torch", reason="needs the extra `local`")
    needs.hub_model("openai/whisper-tiny")


def test_readme(follow):
    follow("README.md")
    assert len(items_of("hearing")) == 40
    assert Path("hearing/qa.html").is_file()
    assert "report.html" in names_in("runs/signal") & names_in("runs/random")
    assert digests(earmark.open_benchmark("v0.1")) == digests(earmark.open_benchmark("hearing"))


def test_manifests(follow, tmp_path):
    save_example("docs/maintainer/manifests.md", "yaml", "city.yaml")
    for label in ("bus", "metro", "park", "tram"):
        for number in range(2):
            write_noise(tmp_path / f"scenes/{label}/{number}.wav", 200)
    follow("docs/maintainer/manifests.md")
    items = read_lines("city/items.jsonl")
    assert Counter(item["split"] for item in items) == {"dev": 2, "test": 6}
    assert sorted(Counter(item["answer"] for item in items).values()) == [2, 2, 2, 2]
    assert len(list(Path("city/audio").rglob("*.wav"))) == 8


def test_audiomarathon(follow, tmp_path):
    def provide_one_corpus():
        for name in ("jazz.00000", "jazz.00001", "pop.00000", "pop.00001"):
            genre = tmp_path / "GTZAN/Data/genres_original" / name.partition(".")[0]
            write_noise(genre / f"{name}.wav", 50, 8000)

    printed = follow(
        "docs/benchmarks/audiomarathon.md",
        before={"build": provide_one_corpus},
        statuses={"build": 1},
    )
    assert re.search(r"mc +2 +3.3 min", printed.of("--dry-run"))
    assert "https://www.cs.cmu.edu/~glai1/data/race/" in printed.of("--dry-run")
    assert [item.task for item in items_of("bench")] == ["mc", "mc"]


def test_audiomarathon_scoring(follow, tmp_path):
    ours = build(label_manifest(tmp_path), "ours")
    earmark.export_benchmark(ours, "audiomarathon", "AudioMarathon")
    follow("docs/benchmarks/audiomarathon-scoring.md")
    assert len(items_of("bench")) == 6
    (exported,) = Path("out").rglob("*.json")
    assert read_json(exported) == read_json("AudioMarathon" / exported.relative_to("out"))


def test_mmar(follow, tmp_path, serve):
    def name_the_sheet():
        draft = {"model": "openai:m", "base_urls": [serve(any_model).url]}
        edit_tasks("mmar.yaml", clips={"sheet": "questions.csv", "draft": draft})

    save_example("docs/benchmarks/mmar.md", "csv", "questions.csv")
    write_noise(tmp_path / "station.wav", 90, 8000)
    write_mmar(tmp_path / "MMAR")
    follow("docs/benchmarks/mmar.md", before={"build": name_the_sheet})

    (item,) = items_of("mmar")
    assert (item.choices, item.answer) == (("Arriving", "Leaving"), "Leaving")
    assert (item.thinking, len(item.rubrics)) == ("Drafted thinking.", 5)
    columns, *ideas = openpyxl.load_workbook("ideas.xlsx").active.values
    assert {"question", "listen_for", "modality", "sub-category"} <= set(columns)
    assert len(ideas) == 20
    assert read_lines("out/MMAR-meta.jsonl") == read_lines("MMAR/MMAR-meta.jsonl")


def test_mmar_scoring(follow, tmp_path):
    published = write_mmar(tmp_path, "abc")
    save_example("docs/benchmarks/mmar-scoring.md", "csv", "predictions.csv")
    write_predictions(tmp_path / "predictions.jsonl", published, thinking_prediction="It rises.")
    follow("docs/benchmarks/mmar-scoring.md", {"BENCH": "MMAR-meta.jsonl"})
    # The stand-in model replies with the right letter, which only the strict scorer accepts.
    assert score_of("runs/b", "accuracy") == score_of("runs/d", "reasoning") == (1, 3)
    assert score_of("runs/b", "accuracy", "official") == (0, 3)
    assert score_of("runs/d", "reasoning", "official") == (0, 3)
    assert score_of("runs/c", "reasoning", "official") == (1, 3)


def test_starbench(follow):
    save_example("docs/benchmarks/starbench.md", "yaml", "small.yaml")
    follow("docs/benchmarks/starbench.md")
    scores = earmark.open_run("runs/signal").scores  # it can only guess on the spatial items
    assert [scores.metric("acr", task=task).value for task in ("range_azimuth", "temporal")] == [
        1,
        1,
    ]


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
    follow("docs/benchmarks/starbench-scoring.md")

    assert outcomes_of("runs/b") == {"correct": 1, "wrong": 5}
    assert score_of("runs/b", "aa") == (1 / 6, 2)
    assert {item.id for item in items_of("starbench")} == {"spatial_1", "temporal_ISSE_1"}
    exported = [row for path in Path("out/meta_info").iterdir() for row in read_json(path)]
    assert sorted(exported, key=lambda row: row["id"]) == rows

    benchmark = build_star(tmp_path, "ordered", temporal={"simulated": 1})
    names = {"benchmark": benchmark, "item": benchmark.items[0]}
    exec(block_in("docs/benchmarks/starbench-scoring.md", "python"), names)
    contradicted = [names["hearing"].contradicts(choice) for choice in names["item"].choices]
    assert contradicted == [choice != names["item"].answer for choice in names["item"].choices]


def test_mmae(follow, tmp_path):
    def write_the_sheet():
        """With a local file and its rubrics, in place of the page's video link."""
        row = {"path": "wav/a/audio1.wav", "instruction": "Raise it.", "modality": "sound"}
        labels = {"complexity": "single", "operations": "local alteration"}
        write_sheet(
            tmp_path / "edits.csv", [row | labels | {"rubrics": [mmae.rubric(), mmae.KEPT]}]
        )
        edit_tasks("mmae.yaml", procedural={"items": 1}, music={"items": 1})

    save_example("docs/benchmarks/mmae.md", "yaml", "edits.yaml")
    mmae.write_published(tmp_path, [mmae.published_row("a")])
    follow("docs/benchmarks/mmae.md", before={"mmae.yaml": write_the_sheet})

    assert all(item.rubrics and "target" in item.references for item in items_of("edits"))
    assert {item.task for item in items_of("collected")} == {"collected", "procedural", "music"}
    (rewording,) = read_lines("collected/review/corrections.jsonl")
    assert "raised" in json.dumps(rewording)
    assert [item.id for item in items_of("mmae")] == ["a"]
    assert len(read_json("out/MMAE-meta.json")) == len(list(Path("out").rglob("target.wav"))) == 6


def test_mmae_scoring(follow, tmp_path):
    build(save_example("docs/benchmarks/mmae.md", "yaml", "edits.yaml"), "edits")
    save_example("docs/benchmarks/mmae-scoring.md", "python", "my_editor.py")
    (tmp_path / "edit.py").write_text(COPYING_PROGRAM)
    mmae.write_published(tmp_path, [mmae.published_row("a")])
    mmae.write_predictions(tmp_path, ["a"])
    write_sheet(tmp_path / "submission.jsonl", [{"id": "a", "audio_path": "out/a.wav"}])
    printed = follow("docs/benchmarks/mmae-scoring.md")

    assert len(list(Path("runs/b/audio").rglob("*.wav"))) == 6
    assert read_json("runs/b/scores.json")["metrics"] == []
    # The stand-in judge always votes A, which passes one of this item's two rubrics.
    assert [score_of("runs/c", name) for name in ("ifr", "cr")] == [(1, 1), (0, 1)]
    assert "instruction_following: 1.0000\nconsistency: 0.0000" in printed.of("mmae-score")
    upstreams_files = {"results.jsonl", "per_sample.json", "taxonomy.json"}
    assert upstreams_files <= names_in("runs/c")
    assert upstreams_files | {"judge.json"} <= names_in("outputs/scores")
    assert {"calibration.json", "target", "identity", "noise"} <= names_in("calibration")
    kappa = re.search(r"kappa: (\S+)", printed.of("calibrate"))[1]
    assert float(kappa) == pytest.approx(0, abs=0.2)


def test_qa(follow, tmp_path):
    needs_whisper()
    save_example("docs/maintainer/qa.md", "csv", "questions.csv")
    benchmark = beeps_and_hisses(tmp_path, loudness_lufs=None)  # so that the level is a shortcut
    for run, model in {"runs/a": "first", "runs/b": "random"}.items():
        earmark.evaluate_model(benchmark, model, run, embed_minutes=0)
    write_mmar(tmp_path)
    write_noise(tmp_path / "train/noise.wav")
    shutil.copy("sounds/hiss/0.wav", "train/leaked.wav")
    quiz = {"Frage": "Was klingelt?", "a1": "Glocke", "a2": "Glas", "a3": "Telefon", "answer": 1}
    write_sheet(tmp_path / "quiz.csv", [quiz])
    printed = follow(
        "docs/maintainer/qa.md",
        {"BENCH": "bench", "OTHER": "MMAR-meta.jsonl"},
        statuses={"questions.csv": 1},
    )

    assert {"questions-qa.html", "quiz-qa.html"} <= names_in(".")
    assert Path("bench/qa.html").is_file()
    assert "leaked.wav" in printed.of("--against")
    assert "noise.wav" not in printed.of("--against")
    report, shown = (
        json.loads(printed.of("--json")),
        json.loads(block_in("docs/maintainer/qa.md", "json")),
    )
    assert shown.keys() <= report.keys()
    (finding,) = report["findings"]
    assert (finding["check"], finding.keys()) == ("audio-shortcut", shown["findings"][0].keys())


def test_evaluating(follow, tmp_path):
    def fetch_recordings():
        needs.debian_file("/usr/share/doc/asterisk-core-sounds-en", "asterisk-core-sounds-en")
        example = runpy.run_path(str(ROOT / "examples/debian_recordings.py"))
        manifest = example["write_example"](tmp_path / "debian")
        edit_tasks(manifest, asr={"count": 1, "min_s": 10, "max_s": 25}, sed={"count": 1})

    needs_whisper()
    write_predictions(tmp_path / "predictions.csv", beeps_and_hisses(tmp_path))
    follow("docs/researcher/evaluating.md", {"BENCH": "bench"}, before={"build": fetch_recordings})

    assert {"scores.json", "replies.jsonl", "replies.csv", "report.html"} <= names_in("runs/a")
    assert score_of("runs/b", "accuracy") == (1, 12)
    leaderboard = Path("leaderboard.md").read_text(encoding="utf-8")
    assert len(re.findall(r"\| +1 \| +100.0 \|", leaderboard)) == 2
    assert earmark.open_run("debian/whisper").scores.metric("word_accuracy").value > 0.85
    assert outcomes_of("debian/whisper") == {"answered": 1, "unparsed": 1}


def test_endpoints(follow, tmp_path):
    printed = follow("docs/researcher/endpoints.md", {"BENCH": beeps_and_hisses(tmp_path).root})
    # One short mono clip for each item needs only the first of the four tests.
    assert printed.of("hear", "BENCH").count("10 of 10") == 1


def test_local_models(follow, tmp_path, monkeypatch):
    """With tiny models of the same architectures, whose random replies are kept short."""
    pytest.importorskip("torch", reason="needs torch: make test installs it")
    monkeypatch.setattr("earmark.models.local.model._MAX_TOKENS", 2)
    words = {
        "BENCH": beeps_and_hisses(tmp_path, files=1).root,
        "hf:Qwen/Qwen2-Audio-7B-Instruct": f"hf:{tiny_models.write_qwen2_audio(tmp_path / 'a')}",
        "hf:Qwen/Qwen2.5-Omni-3B": f"hf:{tiny_models.write_qwen_omni(tmp_path / 'b')}",
    }
    follow("docs/researcher/local-models.md", words)

    assert sum(outcomes_of("RUN").values()) == 2
    costs = [
        line["reply"]["cost"] for line in read_lines(min(Path("SWEEP").rglob("replies.jsonl")))
    ]
    measures = ("audio_tokens", "kept_audio_tokens", "prefill_s", "cache_bytes", "peak_bytes")
    assert [all(cost[name] > 0 for name in measures) for cost in costs] == [True, True]
    assert len(list(Path("SWEEP").rglob("scores.json"))) == 25
    with Path("SWEEP/sweep.csv").open(encoding="utf-8-sig") as table:
        assert len(list(csv.DictReader(table))) == 25
    assert Path("SWEEP/report.html").is_file()


def test_releasing(follow, tmp_path, hub):
    def answer_the_withheld_items():
        earmark.evaluate_model("v1.0.1", "first", "THEIR_RUN", embed_minutes=0)

    def release_recipes():
        earmark.release_benchmark("bench", "2", "RELEASE", recipes_only=True)
        shutil.move("scenes/bus", "OTHER_CORPUS")

    build(label_manifest(tmp_path, review={"stages": [{"name": "drafts", "drafted_only": True}]}))
    follow(
        "docs/maintainer/releasing.md",
        {"BENCH": "bench", "SPEC": "first", "CORPUS": "scenes"},
        before={"score": answer_the_withheld_items, "rebuild": release_recipes},
    )

    files = {"data", "README.md", "croissant.json", "items.jsonl", "lock.json", "release.json"}
    assert names_in("v1.0.0") == files | {"history", ".gitattributes"}
    assert [item.answer for item in items_of("v1.0.1")] == [None] * 6
    assert outcomes_of("THEIR_RUN") == {"answered": 6}
    assert score_of("RUN", "accuracy") == score_of("SCORED", "accuracy") == (1 / 3, 6)
    original, rebuilt = (
        {path.read_bytes() for path in Path(folder).rglob("*.wav")}
        for folder in ("bench", "REBUILT")
    )
    assert (len(rebuilt), rebuilt) == (6, original)


def test_cache(follow, tmp_path, cli):
    build(label_manifest(tmp_path), "local")
    printed = follow("docs/concepts/cache.md")

    assert re.search(r"facts +[1-9]", printed.of("cache", "show"))
    assert "clips" not in printed.of("cache", "show")
    assert not re.search(r"facts +[1-9]", cli("cache", "show").out)


def test_cluster(follow, tmp_path, cluster):
    local = build(label_manifest(tmp_path), "local")
    words = {"/shared/bench": "bench", "tcp://HOST:PORT": cluster.scheduler_address}
    follow("docs/maintainer/cluster.md", words)
    assert digests(earmark.open_benchmark("bench")) == digests(local)
