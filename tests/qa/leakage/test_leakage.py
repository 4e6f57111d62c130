import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import soxr

from earmark.audio.decode import measure
from earmark.benchmark.item import Clip
from earmark.core.errors import InputError
from earmark.core.storage.stamps import file_stamp
from earmark.qa.files import AudioFile
from earmark.qa.leakage import fingerprints
from earmark.qa.leakage.fingerprint_index import FingerprintIndex, Query, write_index
from tests.support import needs
from tests.support.qa import RATE_HZ, benchmark, found, item, melody, save

LONG = melody(1, 20)
EXCERPT = LONG[round(7.33 * RATE_HZ) :][: 5 * RATE_HZ]


@pytest.fixture
def root(tmp_path):
    save(tmp_path / "bench" / "a.wav", LONG)
    save(tmp_path / "bench" / "b.wav", np.concatenate([melody(2, 3), EXCERPT / 4]))
    save(tmp_path / "bench" / "c.wav", melody(3))
    return tmp_path / "bench"


def test_an_excerpt_within_the_benchmark_is_found_with_its_offset(root):
    (finding,) = found("leakage", root, [item("a"), item("b"), item("c")])
    assert finding.items == ("a", "b")
    first, second = finding.moments
    assert first.start_s - second.start_s == pytest.approx(7.33 - 3, abs=0.03)
    assert first.end_s - first.start_s == pytest.approx(5, abs=0.6)


def test_sharing_is_intended_within_a_group_or_a_source_but_not_across_splits(root):
    assert not found("leakage", root, [item("a"), item("b", group="a")])
    sourced = [item(n, audio=(Clip(path=f"{n}.wav", sources=("tape.wav",)),)) for n in "ab"]
    assert not found("leakage", root, sourced)
    (finding,) = found("leakage", root, [sourced[0], sourced[1].replace(split="dev")])
    assert "dev, test" in finding.message


def test_the_same_samples_in_another_container_are_an_exact_copy(root):
    short = (melody(4, 0.5) * 30000).astype(np.int16)
    save(root / "d.wav", short)
    save(root / "e.flac", short)
    (finding,) = found("leakage", root, [item("d"), item("e", clip="e.flac"), item("c")])
    assert finding.items == ("d", "e")
    assert not found("leakage", root, [item("d"), item("e", clip="d.wav", group="d")])


def test_against_training_audio(root, tmp_path):
    save(tmp_path / "train/x/leak.mp3", soxr.resample(EXCERPT / 3, RATE_HZ, 44100), 44100)
    save(tmp_path / "train/other.wav", melody(5))
    (tmp_path / "train/broken.wav").write_text("no audio")
    shutil.copy(root / "c.wav", tmp_path / "train/copy.wav")
    leak, copy, unread = found("leakage", root, [item("a"), item("c")], against=tmp_path / "train")
    (match,) = leak.details["matches"]
    assert (leak.items, match["file"]) == (("a",), "x/leak.mp3")
    assert match["start_s"] - match["file_start_s"] == pytest.approx(7.33, abs=0.05)
    assert "the same samples are in 'copy.wav'" in copy.message
    assert "1 file" in unread.message
    assert "broken.wav" in unread.message


def test_the_index_of_training_audio_is_kept_until_it_is_outdated(root, tmp_path, cache_folder):
    def leaks():
        findings = found("leakage", root, [item("a"), item("c")], against=tmp_path / "train")
        return [match["file"] for finding in findings for match in finding.details["matches"]]

    save(tmp_path / "train/leak.wav", EXCERPT)
    assert leaks() == ["leak.wav"]
    (index,) = cache_folder.rglob("*.index")
    stamp = file_stamp(index)
    assert (leaks(), file_stamp(index)) == (["leak.wav"], stamp)
    index.write_bytes(bytes(index.stat().st_size))
    assert leaks() == ["leak.wav"]
    shutil.copy(root / "c.wav", tmp_path / "train/new.wav")
    assert leaks() == ["leak.wav", "new.wav"]


def test_runs_batches_and_shards_change_no_finding(root, tmp_path, monkeypatch):
    save(tmp_path / "train/leak.wav", EXCERPT)
    save(tmp_path / "train/silence.wav", np.zeros(RATE_HZ))
    shutil.copy(root / "c.wav", tmp_path / "train/copy.wav")
    items = [item("a"), item("b"), item("c")]
    whole = found("leakage", root, items, against=tmp_path / "train")
    monkeypatch.setattr("earmark.qa.leakage.landmark_table._ENTRIES_PER_RUN", 1)
    monkeypatch.setattr("earmark.qa.leakage.fingerprint_index._BUDGET_HITS_PER_BATCH", 1)
    monkeypatch.setattr("earmark.qa.leakage.collection_index._LONGEST_SHARD_S", 0.1)
    assert found("leakage", root, items, against=tmp_path / "train") == whole
    assert len(whole) == 4


def test_a_jingle_in_many_recordings_does_not_hide_a_rare_match(root, tmp_path):
    def peaks(name):
        return fingerprints.fingerprint_file(AudioFile(root / name, "", measure(root / name))).peaks

    save(root / "query.wav", np.concatenate([melody(1, 20), melody(3)]))
    recordings = [*[peaks("a.wav")] * 300, peaks("c.wav")]
    with (tmp_path / "index").open("w+b") as file:
        index = FingerprintIndex(file, write_index(recordings, file, tmp_path))
        (matches,) = index.search([Query(peaks("query.wav"))], 2.5, 0.5)
    assert {0, 300} < {match.recording for match in matches}
    assert len(matches) < len(recordings)


def test_a_short_excerpt_is_found_although_a_third_of_its_peaks_have_moved(tmp_path):
    generator = np.random.default_rng(0)

    def peaks_at(steps):
        return np.unique(steps << 8 | generator.integers(226, size=len(steps))).astype(np.uint32)

    long, excerpts = peaks_at(np.arange(0, 16_000, 2)), []
    for start in range(0, len(long), 160):
        part = long[start : start + 160]
        part = np.where(generator.random(160) < 1 / 3, peaks_at(part >> 8), part)
        excerpts.append(part - (part[0] >> 8 << 8))
    with (tmp_path / "index").open("w+b") as file:
        index = FingerprintIndex(file, write_index(excerpts, file, tmp_path))
        (matches,) = index.search([Query(long)], 2.5, 0.5)
    assert len(matches) == len(excerpts)


def test_against_another_benchmark(root):
    other = benchmark(root, [item("theirs", clip="b.wav")])
    (finding,) = found("leakage", root, [item("a"), item("c")], against=[other])
    assert finding.items == ("a",)
    assert "'theirs'" in finding.message


def test_a_folder_with_only_our_own_audio_is_refused(root):
    with pytest.raises(InputError, match="no audio besides"):
        found("leakage", root, [item("a"), item("b"), item("c")], against=[root.parent])


def test_the_edges_of_chunks_change_no_peak(root, monkeypatch):
    file = AudioFile(root / "a.wav", "", measure(root / "a.wav"))
    whole = fingerprints.fingerprint_file(file)
    monkeypatch.setattr(fingerprints, "_STEPS_PER_CHUNK", 100)
    assert fingerprints.fingerprint_file(file) == whole
    assert len(whole.peaks) > 100


@pytest.mark.slow
def test_real_excerpts_are_found_and_their_decoys_are_not(tmp_path):
    needs.debian_file("/usr/share/asterisk/moh", "asterisk-moh-opsound-g722")
    needs.debian_file("/usr/share/asterisk/sounds/en_US_f_Allison", "asterisk-core-sounds-en-g722")
    needs.debian_file("/usr/share/sonic-pi/samples", "sonic-pi-samples")
    script = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/leakage_recall.py"))
    tally = script["measure"](tmp_path, 120, seed=1)["all"]
    assert tally["placed"] >= 0.95 * tally["planted"]
    assert tally["false"] <= 0.01 * tally["searched"]
