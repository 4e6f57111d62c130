"""From Debian's real speech and sounds to scores, with the commands that the docs give."""

import runpy
from pathlib import Path

import pytest

import earmark
from earmark.language.word_accuracy import word_accuracy
from tests.support import needs

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[1] / "examples" / "debian_recordings.py"


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    needs.debian_file("/usr/share/asterisk/sounds/en_US_f_Allison", "asterisk-core-sounds-en-g722")
    needs.debian_file("/usr/share/doc/asterisk-core-sounds-en", "asterisk-core-sounds-en")
    needs.debian_file("/usr/share/sonic-pi/samples", "sonic-pi-samples")
    folder = tmp_path_factory.mktemp("debian")
    manifest = runpy.run_path(str(EXAMPLE))["write_example"](folder)
    assert earmark.build_benchmark(manifest, folder / "bench", strict=True).is_complete
    return earmark.open_benchmark(folder / "bench")


def test_real_sounds_become_a_label_task(benchmark):
    items = [item for item in benchmark.items if item.task == "sed"]
    assert len({item.answer for item in items}) >= 4
    for item in items:
        assert {event.label for event in item.timeline} == {item.answer}
        assert item.answer in item.choices


def test_whisper_transcribes_real_speech_to_its_end(benchmark, tmp_path):
    pytest.importorskip("torch", reason="needs the extra `local`")
    needs.hub_model("openai/whisper-tiny")
    speech = [item for item in benchmark.items if item.task == "asr"]
    assert all(90 <= item.audio[0].duration_s <= 300 for item in speech)
    longest = max(speech, key=lambda item: item.audio[0].duration_s)
    assert longest.audio[0].duration_s > 270
    one_item = earmark.Benchmark(benchmark.root, benchmark.header, (longest,))
    run = earmark.evaluate_model(one_item, "whisper:openai/whisper-tiny", tmp_path)
    assert run.scores.outcomes["answered"] == 1
    assert run.scores.metric("word_accuracy").value > 0.75
    endings = (
        " ".join(text.split()[-20:]) for text in (longest.answer, run.replies()[0].reply.text)
    )
    assert word_accuracy(*endings) > 0.5
