"""Timed labels saved in each format, and stand-in recordings for them.

A label is (start in seconds, end in seconds, name). `labels` has a list of them for each recording.
"""

import gzip
import json
import random
import zlib

import numpy as np
import soundfile

SOUNDS = ("bell", "dog", "door", "music", "siren", "typing")


def write_audio(path, duration_s, rate_hz=1000):
    """Quiet noise that differs by name. The rate is low, so that an hour of it is small."""
    generator = np.random.default_rng(zlib.crc32(path.stem.encode()))
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, generator.normal(0, 0.03, round(duration_s * rate_hz)), rate_hz)


def random_labels(seed, duration_s, names=SOUNDS):
    """Labels on a grid of 10 ms that overlap, touch, nearly touch, and are sometimes very brief."""
    generator, labels = random.Random(seed), []
    for name in names:
        time_s, pause_s = generator.uniform(-3, 30), generator.choice([8, 20, 60])
        while time_s < duration_s:
            length_s = generator.choices([0.1, 1, 3, 8], [1, 10, 14, 5])[0]
            end_s = time_s + length_s * generator.uniform(0.5, 1.5)
            times_s = round(max(time_s, 0), 2), round(min(end_s, duration_s), 2)
            if times_s[0] < times_s[1]:
                labels.append((*times_s, name))
            is_close = generator.random() < 0.15
            time_s = end_s + (
                generator.uniform(0, 2) if is_close else generator.expovariate(1 / pause_s)
            )
    return sorted(labels)


def write_corpus(folder, labels, duration_s, format_="audacity", rate_hz=1000):
    for name in labels:
        write_audio(folder / f"{name}.wav", duration_s, rate_hz)
    FORMATS[format_](folder, labels, duration_s)
    return folder


def _beside(suffix, text_of):
    def write(folder, labels, duration_s):
        for name, own in labels.items():
            (folder / f"{name}{suffix}").write_text(text_of(own, duration_s), encoding="utf-8")

    return write


def _in_one(file_name, text_of):
    def write(folder, labels, duration_s):
        rows = [(name, *label) for name, own in labels.items() for label in own]
        content = text_of(rows).encode()
        (folder / file_name).write_bytes(gzip.compress(content) if ".gz" in file_name else content)

    return write


def _lines(objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


def _clock(time_s, mark):
    minutes, milliseconds = divmod(round(time_s * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}".replace(".", mark)


def _cues(own, mark):
    return "".join(
        f"{number}\n{_clock(start, mark)} --> {_clock(end, mark)}\n{name}\n\n"
        for number, (start, end, name) in enumerate(own, 1)
    )


def _textgrid(folder, labels, duration_s):
    """praatio writes it. A tier cannot overlap itself, so each name has its own."""
    from praatio import textgrid

    for recording, own in labels.items():
        grid = textgrid.Textgrid(0, duration_s)
        for number, name in enumerate(sorted({label[2] for label in own})):
            entries = [label for label in own if label[2] == name]
            grid.addTier(textgrid.IntervalTier(f"layer {number}", entries, 0, duration_s))
        form = "long_textgrid" if len(own) % 2 else "short_textgrid"
        grid.save(str(folder / f"{recording}.TextGrid"), form, includeBlankSpaces=True)


def _raven(own, _):
    header = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tAnnotation\n"
    return header + "".join(
        f"{number}\t{view} 1\t1\t{start}\t{end}\t200.0\t{name}\n"
        for number, (start, end, name) in enumerate(own, 1)
        for view in ("Waveform", "Spectrogram")
    )


def _label_studio(rows):
    results = {}
    for recording, start, end, name in rows:
        value = {"start": start, "end": end, "labels": [name]}
        results.setdefault(recording, []).append({"from_name": "label", "value": value})
    return json.dumps(
        [
            {"data": {"audio": f"/data/upload/3/0a1b2c3d-{n}.wav"}, "annotations": [{"result": r}]}
            for n, r in results.items()
        ]
    )


FORMATS = {
    "audacity": _beside(".txt", lambda own, _: "".join(f"{a:f}\t{b:f}\t{n}\n" for a, b, n in own)),
    "textgrid": _textgrid,
    "rttm": _in_one(
        "all.rttm",
        lambda rows: "".join(
            f"SPEAKER {r} 1 {a} {b - a:.3f} <NA> <NA> {n} <NA> <NA>\n" for r, a, b, n in rows
        ),
    ),
    "srt": _beside(".srt", lambda own, _: _cues(own, ",")),
    "vtt": _beside(".en.vtt", lambda own, _: "WEBVTT\n\n" + _cues(own, ".")),
    "raven": _beside(".Table.1.selections.txt", _raven),
    "dcase": _in_one(
        "strong.tsv",
        lambda rows: (
            "filename\tonset\toffset\tevent_label\n"
            + "".join(f"{r}.wav\t{a}\t{b}\t{n}\n" for r, a, b, n in rows)
        ),
    ),
    "lhotse": _in_one(
        "supervisions.jsonl.gz",
        lambda rows: _lines(
            {"id": f"{r}{a}", "recording_id": r, "start": a, "duration": b - a, "speaker": n}
            for r, a, b, n in rows
        ),
    ),
    "nemo": _in_one(
        "manifest.json",
        lambda rows: _lines(
            {"audio_filepath": f"/data/{r}.wav", "offset": a, "duration": b - a, "label": n}
            for r, a, b, n in rows
        ),
    ),
    "label-studio": _in_one("export.json", _label_studio),
}
