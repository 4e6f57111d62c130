import json
import shlex
import shutil
import sys

import numpy as np
import pytest
import soundfile

import earmark
from earmark.models.editors import write_audio
from earmark.models.model import RequestError
from tests.support.cli import read_jsonl
from tests.support.mmae import pitch_hz, published_row, turn, write_published

HOSTILE = "-x $(touch pwned); `touch pwned` \"{output}\" 'é'"
ROUNDS = published_row(
    "rounds",
    messages=[
        turn("user", "wav/rounds/audio1.wav", text="Halve it."),
        turn("user", "wav/rounds/audio1.wav", "wav/rounds/audio2.wav", text=HOSTILE),
    ],
)
SEEN = []


def halve(prompt):
    samples, rate_hz = prompt.audio[0].read()
    SEEN.append((prompt.text, round(float(samples.max()), 2), len(prompt.audio), repr(prompt)))
    prompt.audio[0].path.write_text("spoilt")
    return samples / 2, rate_hz


def output_of(run, index=0):
    return soundfile.read(run.replies()[index].reply.audio, always_2d=True)


@pytest.fixture
def metadata(tmp_path):
    return write_published(tmp_path / "mmae", [ROUNDS])


def test_turns_are_fed_in_order_and_the_run_resumes_anywhere(metadata, tmp_path, cache_folder):
    SEEN.clear()
    spec = f"python:{__name__}:halve"
    run = earmark.evaluate_model(metadata, spec, tmp_path / "run")
    assert [each[:3] for each in SEEN] == [("Halve it.", 0.3, 1), (HOSTILE, 0.15, 2)]
    assert not any("rounds" in each[3] for each in SEEN)
    assert output_of(run)[0].max() == pytest.approx(0.075, abs=0.001)
    assert (run.scores.metrics, run.replies()[0].scores) == ((), {})
    assert "--judge signal" in run.header.notes[0]

    shutil.rmtree(cache_folder)
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    earmark.evaluate_model(metadata, spec, moved)
    [line] = read_jsonl(moved / "replies.jsonl")
    assert len(SEEN) == 4  # The edit was made again as a check.
    assert line["reply"]["audio"] in (moved / "report.html").read_text()

    (moved / line["reply"]["audio"]).write_text("damaged")
    assert output_of(earmark.evaluate_model(metadata, spec, moved))[0].max() < 0.08
    assert len(SEEN) == 6


def test_a_command_gets_the_text_as_one_argument(metadata, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edit.py").write_text(
        "import json, os, shutil, sys\n"
        "texts = [sys.argv[1], os.environ['EARMARK_INSTRUCTION']]\n"
        "print(json.dumps(texts), file=open('log', 'a'))\n"
        "shutil.copy(sys.argv[-1], sys.argv[2].removeprefix('--to='))\n"
    )
    arguments = "-S edit.py {instruction} --to={output} {inputs}"
    spec = f"command:{shlex.quote(sys.executable)} {arguments}"
    assert pitch_hz(*output_of(earmark.evaluate_model(metadata, spec, "run"))) == 300
    assert json.loads((tmp_path / "log").read_text().splitlines()[1]) == [f" {HOSTILE}", HOSTILE]
    assert not (tmp_path / "pwned").exists()


@pytest.mark.parametrize(
    ("spec", "status", "message"),
    [
        ("command:cp {input}", 2, "must contain {output}"),
        ("command:no-such-editor {output}", 2, "not a program that can be run"),
        ("command:sh -c 'edit {instruction} {output}'", 2, "could be run as code"),
        ("command:bash -lc {instruction} {output}", 2, "could be run as code"),
        ("command:sh -c 'echo out of memory; exit 3' {output}", 1, "status 3: out of memory"),
        ("command:touch {output}", 1, "output is unusable: it is empty"),
        ("command:sh -c 'exec sleep 9' {output}", 1, "took over 0.3 s"),
        ("random", 2, "ask for edited audio"),
        ("target", 2, "has no target clip"),
    ],
)
def test_an_unfit_editor_is_named(metadata, tmp_path, cli, spec, status, message):
    timeout_s = 0.3 if "sleep" in spec else 60
    finished = cli(
        "eval", metadata, "--model", spec, "-o", tmp_path / "run", "--timeout", timeout_s
    )
    assert finished.status == status
    assert message in finished.out + finished.err


def test_a_function_may_return_audio_in_the_usual_forms(tmp_path):
    path, stereo = tmp_path / "out.wav", np.tile([0.5, -0.25], (100, 1))
    pcm = (stereo * 2**15).astype(np.int16)
    for audio in ((stereo, 8000), (8000, pcm), stereo.T, (stereo.T[np.newaxis], 8000.0)):
        write_audio(audio, path, 8000)
        samples, rate_hz = soundfile.read(path)
        assert (samples.tolist(), rate_hz) == (stereo.tolist(), 8000)
    for audio in (None, "Done!", (stereo, "fast"), np.zeros((20, 20))):
        with pytest.raises(RequestError):
            write_audio(audio, path, 8000)
