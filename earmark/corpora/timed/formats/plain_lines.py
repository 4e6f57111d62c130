"""Formats with one label on each line: Audacity's labels, RTTM and UEM."""

import io
import re
from collections.abc import Callable

from earmark.corpora.timed.label_file import BESIDE, LabelFile, seconds_in

_TIME = r"-?\d[\d.,:]*(?:[eE][-+]?\d+)?"
#: DCASE's older lists put the audio file, and sometimes its scene, before the times.
_AUDACITY = re.compile(
    rf"\s*(?:(?P<file>[^\t]+\.[A-Za-z]\w+)\t(?:[^\t\d]+\t)?)?"
    rf"(?P<start>{_TIME})[ \t]+(?P<end>{_TIME})(?:[ \t]+(?P<label>[^\t]*).*)?"
)
#: A line that begins with a spreadsheet's error, such as #REF!, is no comment.
_COMMENT = re.compile(r";;|#(?![A-Z/0]+[!?]?\t)")
_NOT_GIVEN = "<NA>"
_RTTM_UNSCORED = ("NOSCORE", "NO_RT_METADATA")
_RTTM_SOUNDS = ("NON-SPEECH", "NON-LEX")
_RTTM_IGNORED = ("SPKR-INFO", "SEGMENT", "FILLER", "EDIT", "IP", "SU", "CB", "A/P")


def looks_like_audacity(text: str) -> bool:
    """Whether one of the first lines has two times before a tab, or most begin with two times."""
    lines = [_unquoted(line) for line in text[:2000].split("\n") if line.strip()][:10]
    matching = [line for line in lines if _AUDACITY.fullmatch(line)]
    is_typed = 2 * len(matching) > len(lines) and (len(lines) > 1 or "." in lines[0].split()[0])
    return is_typed or any("\t" in line.strip() for line in matching)


def read_audacity(text: str, file: LabelFile) -> None:
    def read_line(line: str, number: int) -> None:
        if line.startswith("\\"):  # Audacity gives a label's frequencies on a line of their own.
            return
        if not (match := _AUDACITY.fullmatch(_unquoted(line))):
            raise ValueError(
                f"expected a start, an end and a label with tabs between them, not '{line:.60}'"
            )
        times_s = seconds_in(match["start"]), seconds_in(match["end"])
        file.add(match["file"] or BESIDE, number, times_s, match["label"] or "")

    _read_lines(text, file, read_line)


def read_rttm(text: str, file: LabelFile) -> None:
    def read_line(line: str, number: int) -> None:
        kind, *fields = line.split()
        if (kind := kind.upper()) in _RTTM_IGNORED:
            return
        if len(fields) < 7:
            raise ValueError(
                "expected a line such as 'SPEAKER talk 1 3.5 0.8 <NA> <NA> anna <NA> <NA>', not "
                f"'{line:.60}'"
            )
        recording, _, start, duration, word, subtype, *rest = fields
        times_s = (start_s := seconds_in(start)), start_s + seconds_in(duration)
        if kind == "SPEAKER":
            # The standard forbids spaces in a name, but people type them.
            name = " ".join(rest[:-2] if len(rest) > 3 else rest[:1])
            file.add(recording, number, times_s, name, is_speaker=True)
        elif kind == "LEXEME":
            file.add(recording, number, times_s, word, tier="words")
        elif kind in _RTTM_SOUNDS:
            file.add(recording, number, times_s, subtype if word == _NOT_GIVEN else word)
        elif kind in _RTTM_UNSCORED:
            file.entry(recording, number).unlabelled.append(times_s)
        else:
            raise ValueError(f"'{kind:.30}' is not a type of RTTM line; most begin with SPEAKER")

    _read_lines(text, file, read_line)


def read_uem(text: str, file: LabelFile) -> None:
    def read_line(line: str, number: int) -> None:
        if len(fields := line.split()) != 4:
            raise ValueError(f"expected a line such as 'talk 1 0.0 600.0', not '{line:.60}'")
        start_s, end_s = map(seconds_in, fields[2:])
        if end_s < start_s:
            raise ValueError("the stretch ends before it starts; swap or correct its times")
        file.entry(fields[0], number).labelled.append((start_s, end_s))

    file.is_map_only = True
    _read_lines(text, file, read_line)


def _unquoted(line: str) -> str:
    """A spreadsheet may put quotes around every cell."""
    return "\t".join(cell.strip('"') for cell in line.split("\t")) if line[0] == '"' else line


def _read_lines(text: str, file: LabelFile, read_line: Callable[[str, int], None]) -> None:
    # StringIO would hold four bytes for each character.
    for number, raw in enumerate(io.BytesIO(text.encode()), 1):
        if (line := raw.decode().rstrip()) and not _COMMENT.match(line):
            try:
                read_line(line, number)
            except ValueError as error:
                file.problems.append((number, str(error)))
