import json
from pathlib import Path

import pytest
import soundfile

import earmark
from earmark.api.releasing import diff_benchmarks
from earmark.core.errors import InputError
from earmark.release.privacy.leaks import check_no_leaks
from tests.support.mmar import published_row
from tests.support.releases import all_bytes, released, rewritten
from tests.support.starbench import spatial_row, write_release

TOKEN = f"hf_{'aB3' * 11}"
PATHS = [
    "/home/alice/clinic/p17/a.wav",
    "/home/alice/clinic/p18/a.wav",
    r"C:\Users\alice\a.wav",
    r"\Users\alice\b\a.wav",
    r"\\alice-pc\share\clinic\a.wav",
    "../../alice/a.wav",
    "x/../../alice/b/a.wav",
    "~/clinic/a.wav",
    "~alice/a.wav",
    "file:///home/alice/a.wav",
    "http://alice.local/clinic/a.wav",
]


def write_table(folder):
    rows = "".join(f"q{n},{path},What is {n}?,x|y,x\n" for n, path in enumerate(PATHS))
    (folder / "q.csv").write_text(f"id,audio,question,choices,answer\n{rows}")
    return folder / "q.csv"


def edit_row(id_, path):
    content = [{"type": "audio", "audio_url": path}, {"type": "text", "text": "Make it louder."}]
    return {
        "id": id_,
        "messages": [{"role": "user", "content": content}],
        "rubrics": [],
        "complexity": "single",
        "modality": "sound",
    }


def assert_private_and_unchanged(source, out, **options):
    released(source, out, metadata_only=True, **options)
    assert [word for word in (b"alice", b"clinic") if word in all_bytes(out)] == []
    before, after = earmark.open_benchmark(source), earmark.open_benchmark(out)
    clips = len({item.audio[0].path for item in before})
    assert len({item.audio[0].path for item in after}) == clips
    assert len({item.audio[0].published_path for item in after}) == clips
    assert len({item.group for item in after}) == len({item.group for item in before})
    assert diff_benchmarks(source, out).unchanged == len(before)
    assert diff_benchmarks(out, source).unchanged == len(before)


def test_metadata_alone_names_no_folder_of_a_clip(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = write_table(tmp_path)
    cli("import", table, "-o", "bench")
    cli("select", "bench", "-o", "chosen", "--filter", "split=test")
    cli("merge", "bench", "chosen", "-o", "merged")
    for source in (table, "bench", "chosen", "merged"):
        assert_private_and_unchanged(source, Path(f"{source}-out"), previous=table)


@pytest.mark.parametrize("layout", ["mmar", "starbench", "mmae"])
def test_nor_in_a_published_layout(tmp_path, layout):
    (source := tmp_path / "published").mkdir()
    paths = {f"q{number}": path for number, path in enumerate(PATHS)}
    if layout == "mmar":
        rows = [published_row(id_) | {"audio_path": path} for id_, path in paths.items()]
        (source / "MMAR-meta.json").write_text(json.dumps(rows))
    elif layout == "starbench":
        write_release(source, [spatial_row(i) | {"audio_paths": [p]} for i, p in paths.items()])
    else:
        rows = [edit_row(id_, path) for id_, path in paths.items()]
        (source / "MMAE-meta.json").write_text(json.dumps(rows))
    assert_private_and_unchanged(source, tmp_path / "out")


@pytest.mark.parametrize("text", [f"Ask\n{TOKEN}", "See {folder}/notes.txt"])
def test_the_card_is_checked(bench, tmp_path, text):
    about = tmp_path / "about.yaml"
    about.write_text(json.dumps({"description": text.format(folder=tmp_path)}))
    with pytest.raises(InputError, match=r"(?s)README.md, line \d+: a.*croissant.json.*--about"):
        released(bench, tmp_path / "out", about=about)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("subtype", "hidden", "found"),
    [("PCM_16", TOKEN, "an access token"), ("PCM_16", "{}/x", "a local"), ("ULAW", TOKEN, None)],
)
def test_the_audio_is_checked(tmp_path, subtype, hidden, found):
    soundfile.write(clip := tmp_path / "a.wav", [0.1, -0.1] * 8000, 16_000, subtype)
    content, secret = bytearray(clip.read_bytes()), hidden.format(tmp_path).encode()
    content[999 : 999 + len(secret)] = secret
    clip.write_bytes(content)
    (table := tmp_path / "q.csv").write_text("id,audio,question,choices,answer\na,a.wav,Q?,x|y,x")
    earmark.import_benchmark(table, tmp_path / "bench")
    if found:
        with pytest.raises(InputError, match=f"parquet, item a, audio: {found}"):
            released(tmp_path / "bench", tmp_path / "out")
    else:
        released(tmp_path / "bench", tmp_path / "out")


def test_removed_text_is_found_however_it_is_escaped(bench, tmp_path):
    removed = 'Ask "Zoë"\nat *12 Elm | Street*'
    before = released(bench, tmp_path / "before")
    check_no_leaks(before, [], [removed, ""])
    first = bench[0].replace(question=removed, tags={"note": removed})
    changed = rewritten(bench.root, lambda items: [first, *items[1:]])
    out = released(changed, tmp_path / "out", "2")
    (out / "README.md").write_text(r'question: "Ask \\"Zoë\\"\\nat \*12 Elm \| Street\*"')
    with pytest.raises(InputError) as refusal:
        check_no_leaks(out, [], [removed])
    item = f"item {first.id}"
    for place in (
        "README.md, line 1",
        f"items.jsonl, {item}",
        f"{item}, question",
        f"{item}, tags",
    ):
        assert f"{place}: text that was removed" in str(refusal.value)
    assert "Elm" not in str(refusal.value)
