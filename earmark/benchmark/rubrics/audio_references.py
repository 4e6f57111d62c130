"""How a rubric refers to audio: `<audio output>`, `<audio input2[1.5s:3s]>`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from earmark.benchmark.rubrics.rubric import RubricQuestion

OUTPUT = "output"

_NAME = r"<audio\s+(output|input\d+)"
_TIME = r"\s*(?:(-?(?:\d+\.?\d*|\.\d+))\s*s)?\s*"
_MENTION = re.compile(_NAME, re.IGNORECASE)
_REFERENCE = re.compile(rf"{_NAME}\s*(?:\[{_TIME}:{_TIME}\])?\s*>", re.IGNORECASE)
_ATTEMPT = re.compile(r"<\s*audio[^<>]{0,40}>?", re.IGNORECASE)
# People and captions round to a tenth of a second.
_END_SLACK_S = 0.1


@dataclass(frozen=True)
class AudioReference:
    #: "output", "input1", "input2"...
    clip: str
    #: As in a Python slice: None is the clip's edge, and a negative time counts from its end.
    start_s: float | None = None
    end_s: float | None = None

    def __str__(self) -> str:
        if not self.is_slice:
            return f"<audio {self.clip}>"
        start, end = ("" if at is None else f"{round(at, 3)}s" for at in (self.start_s, self.end_s))
        return f"<audio {self.clip}[{start}:{end}]>"

    @property
    def is_slice(self) -> bool:
        return (self.start_s, self.end_s) != (None, None)

    def window_s(self, duration_s: float) -> tuple[float, float]:
        """Its start and end within a clip of that length. They are equal if nothing is left."""

        def place(time_s: float) -> float:
            return min(max(time_s + duration_s if time_s < 0 else time_s, 0), duration_s)

        start_s = place(self.start_s or 0)
        return start_s, max(start_s, duration_s if self.end_s is None else place(self.end_s))

    def fault(self, duration_s: float | None) -> str | None:
        """Why the slice does not fit a clip of that length (None: any length), if it does not."""
        start_s, end_s = self.start_s or 0, self.end_s
        if end_s is not None and (start_s < 0) == (end_s < 0) and end_s <= start_s:
            return "does not end after it starts"
        if duration_s is None:
            return None
        first_s, last_s = self.window_s(duration_s)
        if first_s == last_s or max(abs(start_s), abs(end_s or 0)) > duration_s + _END_SLACK_S:
            return f"does not fit the clip, which lasts {duration_s:.1f} s"
        return None


def input_names(count: int) -> list[str]:
    return [f"input{number}" for number in range(1, count + 1)]


def clips_named(rubric: RubricQuestion) -> list[str]:
    """The clips that a judge gets with the rubric, sorted by name.

    A broken slice still names one.
    """
    return sorted({name.lower() for text in _texts(rubric) for name in _MENTION.findall(text)})


def references_in(rubric: RubricQuestion) -> list[AudioReference]:
    """The rubric's valid references, each once, in the order written."""
    return references_in_text("\n".join(_texts(rubric)))


def references_in_text(text: str) -> list[AudioReference]:
    return list(dict.fromkeys(map(_parsed, _REFERENCE.finditer(text))))


def reference_faults(
    rubric: RubricQuestion,
    input_durations_s: Sequence[float | None],
    output_duration_s: float | None = None,
) -> Iterator[str]:
    """A sentence for each reference that is broken. A length that is not known is None."""
    names = input_names(len(input_durations_s))
    durations_s = {**dict(zip(names, input_durations_s, strict=True)), OUTPUT: output_duration_s}
    written = dict.fromkeys(each for text in _texts(rubric) for each in _ATTEMPT.findall(text))
    yield from filter(None, (_fault(text, durations_s) for text in written))
    if OUTPUT not in clips_named(rubric):
        yield "it never mentions <audio output>, so the judge would not hear the edit"


def _fault(text: str, durations_s: Mapping[str, float | None]) -> str | None:
    if not (match := _REFERENCE.fullmatch(text)):
        return f"{text} is no reference; write it like <audio output> or <audio input1[1.5s:3s]>"
    reference = _parsed(match)
    if reference.clip not in durations_s:
        return f"{text} names no clip; there are {', '.join(durations_s)}"
    fault = reference.fault(durations_s[reference.clip])
    return fault and f"{text} {fault}"


def _parsed(match: re.Match[str]) -> AudioReference:
    start_s, end_s = (None if time is None else float(time) for time in match.group(2, 3))
    return AudioReference(match[1].lower(), start_s, end_s)


def _texts(rubric: RubricQuestion) -> tuple[str, ...]:
    return (rubric.question, *rubric.choices)
