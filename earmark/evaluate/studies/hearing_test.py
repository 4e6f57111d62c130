"""The hearing test: finding out what an endpoint really hears, before you pay for a run."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

import soundfile

from earmark.audio.errors import UnreadableAudio
from earmark.core.digests import file_digest
from earmark.core.errors import counted
from earmark.core.records import Record
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.protocol import choice_prompt, numbered
from earmark.evaluate.reading.strict_reader import parse_choice
from earmark.evaluate.scoring.results import Trial
from earmark.evaluate.studies.hearing_probes import RATE_HZ, WINDOW_S, Probe, probes
from earmark.models.model import Model
from earmark.models.prompt import AudioPart, Prompt
from earmark.models.runner import Pace, Runner

# A model may make one mistake. Random guessing passes about once in a hundred tests.
_QUESTIONS, _PASS_MARK = 10, 9
_DEFAULT_LONG_CLIP_S = 45


class ProbeResult(Record):
    """The result of one probe."""

    probe: str
    faculty: str
    #: "refused": the requests failed. "untested": it hears no audio, so the rest was not asked.
    verdict: Literal["heard", "not heard", "refused", "untested"]
    right: int = 0
    asked: int = 0
    error: str | None = None
    #: If it failed, the tasks that rely on it, each with its number of such items.
    invalidates: dict[str, int]

    def warning(self) -> str | None:
        if self.verdict in ("heard", "untested"):
            return None
        evidence = (self.error or "").rstrip(".") or f"{self.right} of {self.asked} right"
        finding = (
            f"The hearing test found no sign that the model hears {self.faculty} ({evidence})."
        )
        if not self.invalidates:
            return finding
        tasks = ", ".join(f"{task} ({counted(n, 'item')})" for task, n in self.invalidates.items())
        condition = "Where direction matters, this" if self.probe == "stereo" else "This"
        return f"{finding} {condition} invalidates {tasks}."


def run_hearing_test(
    model: Model,
    pace: Pace,
    trials: Sequence[Trial] | None = None,
    long_clip_s: float | None = None,
) -> list[ProbeResult]:
    """Run every probe, or only those that `trials` need. Replies are never reused."""
    readable = [trial for trial in trials or () if _is_readable(trial.prompt)]
    longest_s = max((p.shape.duration_s for t in readable for p in t.prompt.audio), default=0)
    # The test sound must start after the part of the clip that most encoders keep.
    long_clip_s = long_clip_s or max(longest_s, WINDOW_S + 5 if trials else _DEFAULT_LONG_CLIP_S)
    found: list[ProbeResult] = []
    with tempfile.TemporaryDirectory() as folder, Cache(Path(folder)) as cache:
        runner = Runner(model, cache, pace)
        for probe in probes(long_clip_s):
            needing = {(t.item.task, t.item.id) for t in readable if probe.is_needed_by(t.prompt)}
            if trials is not None and not needing:
                continue
            result = ProbeResult(
                probe=probe.name, faculty=probe.faculty, verdict="untested", invalidates={}
            )
            if not found or found[0].verdict == "heard":
                result = _run_probe(result, probe, runner, Path(folder))
            if result.verdict != "heard":
                result = result.replace(invalidates=Counter(task for task, _ in sorted(needing)))
            found.append(result)
    return found


def _run_probe(result: ProbeResult, probe: Probe, runner: Runner, folder: Path) -> ProbeResult:
    answers, prompts = zip(*_questions(probe, folder), strict=True)
    replies = runner.run(runner.ask, prompts, f"Testing {probe.faculty}")
    picks = [parse_choice(r.text, p.choices) for r, p in zip(replies, prompts, strict=True)]
    right = sum(
        pick is not None and prompt.choices[pick] == answer
        for pick, prompt, answer in zip(picks, prompts, answers, strict=True)
    )
    result = result.replace(right=right, asked=len(prompts))
    if right >= _PASS_MARK:
        return result.replace(verdict="heard")
    if error := next((reply.error for reply in replies if reply.error), None):
        return result.replace(verdict="refused", error=error)
    return result.replace(verdict="not heard")


def _questions(probe: Probe, folder: Path) -> Iterator[tuple[str, Prompt]]:
    """Pairs of questions that differ only in the sound, so a model that cannot hear gets half."""
    for number in range(_QUESTIONS):
        variation, answer = divmod(number, 2)
        parts = []
        for index, samples in enumerate(probe.clips(answer, variation)):
            path = folder / f"{probe.name}-{number}-{index}.wav"
            soundfile.write(path, samples, RATE_HZ, subtype="PCM_16")
            parts.append(AudioPart(path, file_digest(path)))
        choices = probe.choices[:: -1 if variation % 2 else 1]
        yield probe.choices[answer], choice_prompt(numbered(parts), probe.question, choices)


def _is_readable(prompt: Prompt) -> bool:
    with suppress(UnreadableAudio):
        return all(part.shape for part in prompt.audio)
    return False
