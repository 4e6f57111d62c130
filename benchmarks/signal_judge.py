"""The signal judge's verdicts on right and wrong edits that other programs made or stored.

python examples/debian_edits.py edits && earmark build edits/manifest.yaml -o edits/bench
python benchmarks/signal_judge.py edits/bench pitch speed storage     # needs sox and ffmpeg
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

import earmark
from earmark.suites.mmae.measuring.signal_checks import check_edit

RATE_HZ = 16000
#: Each editor gets the first items that suit it.
MOST_ITEMS = 20


def piped(command, samples):
    done = subprocess.run(
        command.split(), input=samples.astype("<f4").tobytes(), capture_output=True, check=True
    )
    return np.frombuffer(done.stdout, "<f4")


def sox(samples, effects):
    raw = f"-t f32 -r {RATE_HZ} -c 1 -"
    return piped(f"sox -R -V1 {raw} {raw} {effects}", samples)


def ffmpeg(samples, filters):
    raw = f"-f f32le -ar {RATE_HZ} -ac 1"
    return piped(f"ffmpeg -v error {raw} -i - -af {filters} {raw} -", samples)


def with_noise(samples, below_db):
    noise = np.random.default_rng(0).normal(0, samples.std(), len(samples))
    return samples + noise * 10 ** (-below_db / 20)


def sox_pitch(samples, semitones):
    return sox(samples, f"pitch {100 * semitones}")


def rubber_band_pitch(samples, semitones):
    return ffmpeg(samples, f"rubberband=pitch={2 ** (semitones / 12)}")


def resampled_pitch(samples, semitones):
    ratio = 2 ** (semitones / 12)
    return ffmpeg(
        samples, f"asetrate={round(RATE_HZ * ratio)},aresample={RATE_HZ},atempo={1 / ratio}"
    )


# Each editor gets the sounds that are to change and the amount. The first word says if it is right.
EDITORS = {
    "pitch": {
        "right: SoX pitch": sox_pitch,
        "right: ffmpeg rubberband": rubber_band_pitch,
        "right: ffmpeg asetrate and atempo": resampled_pitch,
        "wrong: SoX, the other direction": lambda s, n: sox_pitch(s, -n),
        "wrong: SoX, 2 semitones too few": lambda s, n: sox_pitch(s, n - 2 * np.sign(n)),
        "wrong: rubberband, 1 semitone too many": lambda s, n: rubber_band_pitch(s, n + np.sign(n)),
        "wrong: SoX, an octave from the right pitch": lambda s, n: sox_pitch(
            s, n - 12 * np.sign(n)
        ),
        "wrong: SoX, with the old sound left in": lambda s, n: added(sox_pitch(s, n), s),
    },
    "speed": {
        "right: SoX tempo": lambda s, f: sox(s, f"tempo {f}"),
        "right: ffmpeg atempo": lambda s, f: ffmpeg(s, f"atempo={f}"),
        "right: ffmpeg rubberband": lambda s, f: ffmpeg(s, f"rubberband=tempo={f}"),
        "wrong: SoX, the other direction": lambda s, f: sox(s, f"tempo {1 / f}"),
        "wrong: atempo, half of the change": lambda s, f: ffmpeg(s, f"atempo={f**0.5}"),
        "wrong: SoX speed, which changes the pitch": lambda s, f: sox(s, f"speed {f}"),
        "wrong: only cut or padded to length": lambda s, f: added(s, np.zeros(2 * len(s)))[
            : round(len(s) / f)
        ],
    },
}


def added(*waves):
    return sum(np.pad(wave, (0, max(map(len, waves)) - len(wave))) for wave in waves)


def read(benchmark, item, name):
    """A reference clip, at its place in the scene."""
    samples, _ = soundfile.read(benchmark.audio_path(item.references[name]))
    return np.pad(samples, (round(RATE_HZ * item.details["stem_starts_s"].get(name, 0)), 0))


def taken_apart(benchmark, item):
    """The sounds whose pitch or speed is to change, as they were, and the rest of the target."""
    rest, sounds = read(benchmark, item, "target"), np.zeros(1)
    for check in (rubric.check for rubric in item.rubrics if rubric.check.instead_of):
        rest = added(rest, -read(benchmark, item, check.stems[0]))[: len(rest)]
        sounds = added(sounds, read(benchmark, item, check.instead_of[0]))
    return sounds, rest


def amount_asked(item, quality):
    """Only for a mono item that changes nothing else."""
    amounts = item.details.get("amounts", {})
    return item.audio[0].channels == 1 and amounts.keys() == {quality} and amounts[quality]


def failures(benchmark, item, output):
    results = check_edit(benchmark, item, output)
    return [f"{id_}: {each.evidence}" for id_, each in results.items() if not each.passes]


def judge_editor(benchmark, quality, editor, output, noise_below_db=None):
    """For items that ask for this quality to change, the rubrics that the edit fails."""
    verdicts = {}
    for item in [each for each in benchmark.items if amount_asked(each, quality)][:MOST_ITEMS]:
        sounds, rest = taken_apart(benchmark, item)
        edited = editor(sounds, amount_asked(item, quality))
        edited = edited if quality == "speed" else added(edited, rest)[: len(rest)]
        noisy = with_noise(edited, noise_below_db) if noise_below_db else edited
        soundfile.write(output, noisy, RATE_HZ)
        verdicts[item.id] = failures(benchmark, item, output)
    return verdicts


def convert(source, output, options):
    """Through a pipe, so that an MP3 file has no tag that would undo the encoder's delay."""
    command = ["ffmpeg", "-v", "error", "-i", source, *options.split(), "-"]
    output.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)


def add_noise(source, output, below_db):
    soundfile.write(output, with_noise(soundfile.read(source)[0], below_db), RATE_HZ)


STORAGE = {
    "right: resampled to 8 kHz": partial(convert, options="-ar 8000 -f wav"),
    "right: as MP3 at 32 kbit/s": partial(convert, options="-b:a 32k -f mp3"),
    "right: through an all-pass filter": partial(convert, options="-af allpass=900 -f wav"),
    "right: with white noise 40 dB down": partial(add_noise, below_db=40),
    "wrong: with white noise 10 dB down": partial(add_noise, below_db=10),
}


def judge_storage(benchmark, store, output):
    verdicts = {}
    for item in benchmark.items[:MOST_ITEMS]:
        store(benchmark.audio_path(item.references["target"]), output)
        verdicts[item.id] = failures(benchmark, item, output)
    return verdicts


def report(name, verdicts):
    passed = sum(not failed for failed in verdicts.values())
    print(f"{name}: {passed} of {len(verdicts)} pass every rubric", flush=True)
    for id_, failed in verdicts.items():
        if bool(failed) == ("right:" in name):
            print(f"    misjudged {id_}", *failed, sep="\n        ")


def main(benchmark, parts, output):
    for quality in filter(EDITORS.__contains__, parts):
        for name, editor in EDITORS[quality].items():
            report(f"{quality}, {name}", judge_editor(benchmark, quality, editor, output))
        right = next(iter(EDITORS[quality].values()))
        noisy = judge_editor(benchmark, quality, right, output, noise_below_db=10)
        report(f"{quality}, wrong: SoX, with white noise 10 dB down", noisy)
    if "storage" in parts:
        for name, store in STORAGE.items():
            report(f"the target, {name}", judge_storage(benchmark, store, output))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(earmark.open_benchmark(sys.argv[1]), sys.argv[2:], Path(scratch, "edit.wav"))
