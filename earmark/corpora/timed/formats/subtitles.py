"""SRT and WebVTT. A cue may name its speaker, or describe a sound in brackets."""

import html
import re
from collections.abc import Iterator

from earmark.corpora.corpus import Stretch
from earmark.corpora.timed.label_file import BESIDE, LabelFile

_TIMES_LINE = re.compile(r"\s*\d[\d:.,]*\s*-+>|.*-->")
_NOTE = re.compile(r"(?m)^NOTE\b.*(?:\n.+)*")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
#: Such as "ANNA: Hello" or "[SPEAKER_01]: Hello".
_NAMED = re.compile(r"(?:- ?)?(?:\[([^\]]+)\]|(\w[\w.'-]*(?: [\w.'-]+)?)): +(.+)", re.DOTALL)
_SOUND = re.compile(r"\[([^\]]+)\]|^\(([^)]+)\)$|【([^】]+)】|^（([^）]+)）$")
_INNER_TIME = re.compile(r"<[\d:.]+>")


def read_subtitles(text: str, file: LabelFile) -> None:
    import pysubs2

    def parsed(times: str, body: str) -> pysubs2.SSAFile:
        # One cue at a time, because the library knows neither line numbers nor WebVTT's cue names.
        format_ = "vtt" if re.match(r"\s*\d+:\d\d\.", times) else "srt"
        return pysubs2.SSAFile.from_string(f"{times}\n{_INNER_TIME.sub('', body)}\n", format_)

    for number, times, body in _cues(text):
        before, *voiced = _VOICE.split(body)
        for voice, said in [("", before), *zip(voiced[::2], voiced[1::2], strict=True)]:
            if len(events := parsed(times, said)) != 1:
                expected = "expected times such as 00:01:02,500 --> 00:01:04,000"
                file.problems.append((number, f"{expected}, not '{times:.60}'"))
                break
            times_s = events[0].start / 1000, events[0].end / 1000
            _add(file, number, times_s, voice, html.unescape(events[0].plaintext).strip())
    if not (file.entries or file.problems) and re.search(r"\d:\d\d", text):
        file.problems.append((1, "no cue was found; a cue has a line with two times and -->"))


def _cues(text: str) -> Iterator[tuple[int, str, str]]:
    """Each cue's line number, its line of times, and its text."""
    lines = _NOTE.sub(lambda note: "\n" * note[0].count("\n"), text).split("\n")
    starts = [index for index, line in enumerate(lines) if _TIMES_LINE.match(line)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        body = "\n".join(line.strip() for line in lines[start + 1 : end])
        yield start + 1, lines[start], f"\n{body}".partition("\n\n")[0]


def _add(file: LabelFile, number: int, times_s: Stretch, voice: str, said: str) -> None:
    named = None if voice else _NAMED.fullmatch(said)
    if named and (named[1] or named[2].isupper() or named[2][-1].isdigit()):
        voice, said = named[1] or named[2], named[3]
    for sound in _SOUND.finditer(said):
        file.add(BESIDE, number, times_s, next(filter(None, sound.groups())), tier="sounds")
    said = _SOUND.sub("", said).strip()
    if voice:
        file.add(BESIDE, number, times_s, voice, text=said, is_speaker=True)
    elif said.strip("- \n"):
        file.add(BESIDE, number, times_s, said)
