"""What the tasks that join and mix recordings get from timed labels."""

import numpy as np
import pytest
import soundfile
from blake3 import blake3

from earmark import InputError
from earmark.audio.edits import Span
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.builders.planning.last_build import planned_in
from earmark.corpora.corpus import read_corpus
from earmark.corpora.timed.cutting import cut_into_pieces
from tests.support.corpora import build, write_manifest
from tests.support.timed_labels import random_labels, write_audio, write_corpus

GRID = {"lengths_s": [20], "depths": 2, "repeats": 3, "evidence_s": 1, "rate_hz": 1000}


def pieces_of(folder, annotation="label", alone=False):
    (whole,) = read_corpus("timed", folder, annotation)
    pieces = cut_into_pieces(whole, whole.timing, annotation, alone)
    return sorted(pieces, key=lambda piece: piece.start_s)


def test_pieces_share_no_sample_and_know_all_that_is_heard(tmp_path):
    write_corpus(
        tmp_path, {"a": [(0, 10, "rain"), (2, 3, "dog"), (2.5, 4, "dog"), (8, 9, "?")]}, 10
    )
    assert [(p.start_s, p.end_s, p.label, p.labels) for p in pieces_of(tmp_path)] == [
        (0, 2, "rain", {"rain"}),
        (2, 4, "dog", {"dog", "rain"}),
        (4, 8, "rain", {"rain"}),
        (9, 10, "rain", {"rain"}),
    ]
    assert {p.label for p in pieces_of(tmp_path, alone=True)} == {"rain"}


def test_speech_that_overlaps_other_speech_is_no_transcript(tmp_path):
    said = [(0, 2, "Good morning."), (3, 6, "How are you?"), (5, 7, "Fine, thanks.")]
    write_corpus(tmp_path, {"a": said}, 10, "srt")
    assert [p.text for p in pieces_of(tmp_path, "text") if not p.excluded] == ["Good morning."]


@pytest.mark.parametrize("corpus", ["timed", "table"])
def test_the_asked_sound_is_heard_only_in_the_evidence(tmp_path, corpus):
    labels = {f"r{n}": random_labels(n, 400) for n in range(4)}
    write_corpus(tmp_path / "sounds", labels, 400)
    lines = [f"sounds/{r}.wav,{a},{b},{n}\n" for r, own in labels.items() for a, b, n in own]
    (tmp_path / "spans.csv").write_text("path,start,end,label\n" + "".join(lines))
    task = {"corpus": corpus, "path": "sounds" if corpus == "timed" else "spans.csv", **GRID}
    bench = build(write_manifest(tmp_path, dict.fromkeys(("needle", "count", "order"), task)))
    assert len(bench) == 18
    labels_of = {
        blake3((tmp_path / f"sounds/{name}.wav").read_bytes()).hexdigest(): own
        for name, own in labels.items()
    }
    for name in ("needle", "count", "order"):
        for item in planned_in(BenchmarkFolder(bench.root), name):
            evidence = [next(clip.recipe.find(Span)) for clip in item.references.values()]
            spans, asked = list(item.audio[0].recipe.find(Span)), set(item.details["asked"])
            assert set(evidence) < set(spans)
            for span in spans:
                start_s, end_s = span.start_frame / 1000, (span.start_frame + span.frames) / 1000
                heard = {n for a, b, n in labels_of[span.digest] if a < end_s and b > start_s}
                assert len(heard & asked) == (span in evidence)


def test_evidence_is_not_cut_from_a_silent_start(tmp_path):
    for label in ("bell", "dog", "rain"):
        for take in range(12):
            path = tmp_path / "sounds" / label / f"{take}.wav"
            write_audio(path, 6)
            samples, rate_hz = soundfile.read(path)
            soundfile.write(path, samples * (np.arange(6000) >= 3500) * (1 + take / 9), rate_hz)
    bench = build(
        write_manifest(tmp_path, {"needle": {"corpus": "folder", "path": "sounds", **GRID}})
    )
    assert len(bench) == 6
    for item in bench:
        evidence, _ = soundfile.read(bench.audio_path(item.references["evidence_1"]))
        assert np.count_nonzero(evidence) > 0.9 * len(evidence)


def test_each_fault_in_the_labels_is_named_with_its_file_and_line(tmp_path):
    labels = {
        "good": [(n, n + 1, ("dog", "cat")[n % 2]) for n in range(10)],
        "late": [(0, 1, "dog"), (8, 12, "dog")],
        "reversed": [(0, 1, "dog"), (1, 2, "dog"), (5, 4, "cat")],
        "millis": [(0, 1000, "dog"), (5000, 9000, "cat")],
        "frames": [(0, 100, "dog"), (300, 450, "cat")],
        "gone1": [(0, 1, "dog")],
    }
    folder = write_corpus(tmp_path / "sounds", labels, 10)
    (folder / "gone1.wav").rename(folder / "goñe1.wav")
    task = {"corpus": "timed", "path": "sounds", "min_s": 2, "max_s": 3, "rate_hz": 1000}
    manifest = write_manifest(tmp_path, {"sed": task})
    left_out = build(manifest).header.left_out
    assert {each.name: each.reason for each in left_out if each.kind == "unusable"} == {
        "late.wav": "the label 'dog' ends at 12 s, but the recording lasts 10.00 s; correct the "
        "time, or check that the labels are for this recording (late.txt, line 2)",
        "reversed.wav": "the label 'cat' ends at 4 s, before its start at 5 s; swap or correct the "
        "times (reversed.txt, line 3)",
        "millis.wav": "the label 'dog' ends at 1000 s, but the recording lasts 10.00 s. The times "
        "look like milliseconds; convert them to seconds (millis.txt, line 1)",
        "frames.wav": "the label 'dog' ends at 100 s, but the recording lasts 10.00 s. The times "
        "look like frames or milliseconds; convert them to seconds (frames.txt, line 1)",
        "gone1.txt": "there is no recording called 'gone1'; rename goñe1.wav if it is meant "
        "(gone1.txt, line 1)",
        "goñe1.wav": "it has no labels; add a label file with its name, or move it out of the "
        "folder",
    }
    with pytest.raises(InputError, match="6 inputs cannot be used"):
        build(manifest, "strict", strict=True)


def test_transcripts_and_entities_come_from_tiers(tmp_path):
    rows = ["filename,onset,offset,label,tier"]
    for n in range(8):
        rows.append(f"a,{n},{n + 1},This is sentence {n}.,text")
        rows += [f"a,{n + k / 4},{n + (k + 1) / 4},PERSON,entities" for k in range(n % 4)]
    write_audio(tmp_path / "talks" / "a.wav", 8)
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    task = {"corpus": "timed", "path": "talks", "labels": "labels.csv", "min_s": 4, "max_s": 4}
    tasks = {"asr": task, "ser": task | {"tier": "entities", "order": "name"}}
    assert sorted(item.answer for item in build(write_manifest(tmp_path, tasks))) == [
        "6 entities",
        "6 entities",
        " ".join(f"This is sentence {n}." for n in range(4)),
        " ".join(f"This is sentence {n}." for n in range(4, 8)),
    ]
