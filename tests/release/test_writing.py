import json
import subprocess
import sys

import pytest
from pyarrow import parquet

import earmark
from earmark.annotation.verdicts.verdict import Step, Verdict
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.benchmark.item import Clip
from earmark.core.errors import InputError
from earmark.release.privacy.scrubbing import Scrubber
from tests.support.cli import kill_when, read_jsonl
from tests.support.corpora import build, write_manifest, write_noise
from tests.support.mmar import published_row
from tests.support.releases import all_bytes, released, rewritten
from tests.support.review import question, write_benchmark


def reviewed(path, decisions):
    """A benchmark whose one-stage policy a script has worked through."""
    items = [question(id_, question=f"What rings in {id_}?") for id_ in decisions]
    stage = {"name": "look", "queue": "verify", "on_failure": "reject", "by": ["ada@example.org"]}
    write_benchmark(path, items, "mmar", {"stages": [stage]})
    (folder := ReviewFolder(path)).start()
    for item in items:
        step = Step(stage="look", queue="verify", item=item.id, digest=item.digest)
        names = dict.fromkeys(["id", "annotation", "created_at"], item.id)
        who = {"annotator": "ada@example.org", "server": "http://10.0.0.7:8080", "scripted": True}
        folder.verdicts.append(Verdict(step=step, decision=decisions[item.id], **names, **who))
    return path


def test_a_reviewed_benchmark_needs_no_force_and_loses_its_rejected_items(tmp_path, cli):
    bench = reviewed(tmp_path / "bench", {"a": "approved", "b": "rejected", "c": "approved"})
    finished = cli("release", bench, "--version", "1.0.0", "--jobs=1", "-o", tmp_path / "out")
    assert (finished.status, finished.err) == (0, "")
    assert "1 item rejected in review stayed out" in finished.out
    assert [item.id for item in earmark.open_benchmark(tmp_path / "out").items] == ["a", "c"]
    card, everything = (tmp_path / "out/README.md").read_text(), all_bytes(tmp_path / "out")
    assert "| annotator-01 | script | 3 |" in card
    assert "force" not in card
    assert earmark.review_status(tmp_path / "out").policy.stages[0].name == "look"
    for private in (b"ada@", b"10.0.0.7", b"What rings in b", (bench / "audio/b.wav").read_bytes()):
        assert private not in everything


def test_errors_and_unmet_review_refuse_unless_forced_and_the_card_says_so(bench, tmp_path, cli):
    rewritten(bench.root, lambda items: [items[0].replace(answer="no option"), *items[1:]])
    command = ("release", bench.root, "--version", "2.0", "--jobs=1", "-o", tmp_path / "out")
    refused = cli(*command)
    assert refused.status == 1
    assert "QA has 1 open error" in refused.err
    assert f"unmet, with {len(bench.items)} items pending" in refused.err
    assert [path.name for path in tmp_path.iterdir()] == ["bench"]
    assert cli(*command, "--force").status == 0
    assert "`--force`**, although QA has 1 open error" in (tmp_path / "out/README.md").read_text()


def test_a_version_is_never_written_over(bench, release, cli):
    before = all_bytes(release)
    finished = cli("release", bench.root, "--version", "1.0.0", "-o", release, "--force")
    assert (finished.status, "a release is never changed" in finished.err) == (2, True)
    assert all_bytes(release) == before


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda items: [i.replace(group="one") for i in items], {}, "'one' is in dev and test"),
        (lambda items: [*items, items[0]], {}, "2 items have the id"),
        (list, {"withhold": ["tset"]}, "Did you mean 'test'"),
        (list, {"withhold": ["test"], "recipes_only": True}, "a recipe reveals its item's answer"),
        (list, {"version": "../1"}, "is not valid as a version"),
        (lambda items: [items[0].replace(thinking=f"See hf_{'x' * 30}")], {}, "or a token"),
    ],
)
def test_what_force_does_not_excuse(bench, tmp_path, change, options, message):
    with pytest.raises(InputError, match=message):
        released(rewritten(bench.root, change), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_changed_and_missing_clips_are_named_together(bench, tmp_path):
    first, second = (bench.audio_path(item.audio[0]) for item in bench.items[:2])
    first.unlink()
    write_noise(second)
    with pytest.raises(InputError, match=rf"(?s){first.name}.*not exist.*{second.name}.*changed"):
        released(bench, tmp_path / "out")


def test_shards_follow_real_bytes(release):
    shards = list(release.glob("data/*.parquet"))
    assert len(shards) > 2
    assert max(shard.stat().st_size for shard in shards) < 110_000
    ids = [id_ for shard in shards for id_ in parquet.read_table(shard)["id"].to_pylist()]
    assert sorted(ids) == sorted(row["id"] for row in read_jsonl(release / "items.jsonl"))


@pytest.mark.slow
def test_large_clips_after_many_tiny_ones_keep_to_the_shard_size(tmp_path):
    items = [question(f"q{number:04}") for number in range(1020)]
    for item, duration_s in zip(items, [0.01] * 1000 + [30] * 20, strict=True):
        write_noise(tmp_path / "bench" / item.audio[0].path, duration_s)
    out = released(write_benchmark(tmp_path / "bench", items), tmp_path / "out", shard_mb=2)
    shards = list(out.glob("data/*.parquet"))
    assert max(shard.stat().st_size for shard in shards) <= 2_000_000
    assert sum(parquet.read_metadata(shard).num_rows for shard in shards) == len(items)


def test_the_card_tells_sources_drafts_and_the_maintainers_words(bench, tmp_path, cli):
    drafted = {"choices": "hf:/home/ada/models/tiny<b>"}
    benchmark = rewritten(bench.root, lambda items: [i.replace(drafted=drafted) for i in items[:2]])
    header = json.loads((bench.root / "benchmark.json").read_text())
    header["manifest"]["tasks"]["asc"]["corpus"] = "tau"
    (bench.root / "benchmark.json").write_text(json.dumps(header))
    about = tmp_path / "about.yaml"
    about.write_text("description: Street sounds.\nlicence: cc-by-4.0\nsources: [{title: A|B}]")
    command = (
        "release",
        benchmark.root,
        "--version",
        "1",
        "--force",
        "--jobs=1",
        "--about",
        about,
        "-o",
    )
    assert "may not be allowed to share (TAU Urban" in cli(*command, tmp_path / "out").out
    card = (tmp_path / "out/README.md").read_text()
    for expected in ("Street sounds.", "license: cc-by-4.0", "Mesaros", r"| A\|B | not stated |"):
        assert expected in card
    assert r"| choices | hf:tiny\<b\> | 2 |" in card
    about.write_text("licenze: mit")
    assert "Did you mean 'licence'" in cli(*command, tmp_path / "other").err


def test_no_local_folder_server_or_token_leaks(project, tmp_path):
    recordings = sorted((project / "scenes").glob("*/*.wav"))
    rows = "".join(f"{path},{path.parent.name},{path}\n" for path in recordings)
    (tmp_path / "list.csv").write_text(f"path,label,origin\n{rows}")
    task = {"corpus": "table", "path": "list.csv", "min_s": 0.9, "max_s": 3}
    bench = build(write_manifest(tmp_path, {"asc": task}))
    header = json.loads((bench.root / "benchmark.json").read_text())
    header["manifest"]["tasks"]["asc"]["draft"] = {"base_urls": ["https://llm.example.org/v1"]}
    header["notes"] = [f"{tmp_path}/x.wav failed at https://llm.example.org/v1: sk-{'k' * 30}"]
    (bench.root / "benchmark.json").write_text(json.dumps(header))
    assert str(project).encode() in all_bytes(bench.root)
    everything = all_bytes(released(bench.root, tmp_path / "out", recipes_only=True))
    for private in (str(project.parent), "private folder", "-scenes-", "llm.example", "sk-k"):
        assert private.encode() not in everything
    assert b"x.wav failed at hidden" in everything


@pytest.mark.parametrize(
    ("text", "public"),
    [
        (r"C:\Users\Ada Byron\take.wav", "take.wav"),
        ("cut from /mnt/disk/take.wav, then", "cut from take.wav, then"),
        ("../../ada/take.wav", "take.wav"),
        ("http://192.168.1.4/take.mp4", "hidden"),
        ("https://ada@example.org/v.mp4?id=4&Signature=abc", "https://example.org/v.mp4?id=4"),
        ("by Ada@example.org and bo@example.org", "by annotator-01 and hidden"),
        *(
            (harmless, harmless)
            for harmless in (
                "https://www.youtube.com/watch?v=abc\nhttps://b23.tv/x/y/z",
                "park/dog@2m.wav",
                "./audio/a.wav",
                "speech/music/noise in 3/4, the vowel /a/ or /i/",
                "hf:openai/whisper-tiny",
            )
        ),
    ],
)
def test_scrubbing(project, text, public):
    benchmark = earmark.open_benchmark(project / "bench")
    assert Scrubber(benchmark, {"ada@example.org": "annotator-01"}).text(text) == public


@pytest.mark.parametrize("link", ["file", "folder"])
def test_no_link_leads_another_file_into_an_output(tmp_path, cli, link):
    write_noise(tmp_path / "elsewhere/a.wav")
    (source := tmp_path / "published").mkdir()
    (source / "MMAR-meta.jsonl").write_text(json.dumps(published_row("a")))
    if link == "folder":
        (source / "audio").symlink_to(tmp_path / "elsewhere")
    else:
        (source / "audio").mkdir()
        (source / "audio/a.wav").symlink_to(tmp_path / "elsewhere/a.wav")
    for command in (
        ("release", source, "--version", "1", "--force"),
        ("import", source),
        ("export", source, "--format", "mmar"),
    ):
        finished = cli(*command, "-o", tmp_path / "out")
        assert (finished.status, "leads by a link" in finished.err) == (2, True)
        assert not (tmp_path / "out").exists()


def test_ids_and_paths_stay_within_their_folders(tmp_path):
    write_noise(tmp_path / "outside.wav")
    bench = write_benchmark(
        tmp_path / "bench", [question("../../x", split="../../up", audio=[Clip(path="a.wav")])]
    )
    before = set(tmp_path.rglob("*"))
    out = released(bench, tmp_path / "out")
    assert all(path.is_relative_to(out) for path in set(tmp_path.rglob("*")) - before)
    for path in ("../outside.wav", str(tmp_path / "outside.wav")):
        rewritten(bench, lambda items, path=path: [items[0].replace(audio=[Clip(path=path)])])
        with pytest.raises(InputError, match="leads outside"):
            released(bench, tmp_path / "other")


@pytest.mark.slow
def test_a_killed_release_leaves_nothing_that_looks_complete(bench, tmp_path, cli):
    rewritten(
        bench.root, lambda items: [i.replace(id=f"{i.id}-{n}") for i in items for n in range(60)]
    )
    out = tmp_path / "out"
    command = (
        "release",
        bench.root,
        "--version",
        "1",
        "--force",
        "--jobs=1",
        "--shard-mb",
        0.01,
        "-o",
        out,
    )
    kill_when(lambda: any(tmp_path.glob(".out.partial/*/data/*")), *command)
    assert not out.exists()
    assert not list(tmp_path.rglob("release.json"))
    assert cli(*command).status == 0
    assert cli("verify", out).status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bench", "out"]


@pytest.mark.slow
def test_releasing_needs_neither_datasets_nor_torch(bench, tmp_path):
    script = (
        "import sys; sys.modules.update(datasets=None, torch=None, mlcroissant=None)\n"
        "from earmark.api.releasing import release_benchmark\n"
        "release_benchmark(sys.argv[1], '1', sys.argv[2], force=True, jobs=1)"
    )
    subprocess.run([sys.executable, "-c", script, bench.root, tmp_path / "out"], check=True)
    assert (tmp_path / "out/release.json").is_file()
