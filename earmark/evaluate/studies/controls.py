"""Controls: the same questions with the options moved, or with less of the audio."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import ceil

from earmark.audio.edits import Fade, Join, Span, converted
from earmark.audio.recipe import Recipe
from earmark.audio.samples import Encoding
from earmark.audio.synthesis import Noise, Silence
from earmark.benchmark.item import Clip, Event
from earmark.benchmark.option_order import movable_options
from earmark.benchmark.variants import scored_items
from earmark.core.digests import seeded_random
from earmark.core.errors import InputError, suggestion
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.scoring.results import Trial, rotation_variant
from earmark.models.prompt import AudioPart

#: Each control, and what the model then gets.
CONTROLS = {
    "rotation": "the options in every rotation",
    "no_audio": "the text alone",
    "silence": "silence of the same length",
    "noise": "white noise of the same length",
    "swap": "the audio of an item with another answer",
    "fragment": "a quarter of each clip, 5 s at most",
    "mono": "the channels mixed down",
    "evidence_only": "the evidence, with the rest of the clip silenced",
    "no_evidence": "the clip with its evidence silenced",
}

#: Few benchmarks say what their evidence is, so `all` leaves these out.
_OF_EVIDENCE = ("evidence_only", "no_evidence")
_NOISE_DBFS = -26
_LONGEST_FRAGMENT_S = 5
#: Labels are not exact, so this much around the evidence counts as a part of it.
_AROUND_EVIDENCE_S = 0.1
_FADE_S = 0.01


def checked_controls(names: str | Sequence[str]) -> tuple[str, ...]:
    names = [names] if isinstance(names, str) else names
    wanted = {word.strip().replace("-", "_") for name in names for word in name.split(",")}
    for name in sorted(wanted - {"all", *CONTROLS}):
        raise InputError(f"unknown control '{name}'. {suggestion(name, ['all', *CONTROLS])}")
    if "all" in wanted:
        wanted |= CONTROLS.keys() - _OF_EVIDENCE
    return tuple(name for name in CONTROLS if name in wanted)


def control_trials(
    controls: Sequence[str], trials: Sequence[Trial], protocol: Protocol, playback: Playback
) -> Iterator[Trial]:
    """For each control, the counterparts of the trials of the scored multiple-choice items."""
    scored = {id(item) for item in scored_items([trial.item for trial in trials])}
    trials = [trial for trial in trials if trial.item.kind == "choice" and id(trial.item) in scored]
    if controls and not trials:
        raise InputError(
            "Controls need items with options of which one is right, and there are none. Leave out "
            "--control."
        )
    heard = [trial for trial in trials if trial.prompt.audio]
    for control in controls:
        if control == "rotation":
            yield from _rotated(
                [t for t in trials if not protocol.rotates(t.item)], protocol, playback
            )
        elif control == "swap":
            yield from _swapped(heard)
        elif control == "no_audio":
            yield from (_playing(trial, control, (), played=()) for trial in heard)
        elif control in _OF_EVIDENCE:
            yield from _with_evidence_divided(heard, control, protocol, playback)
        else:
            yield from (_changed(trial, control, playback) for trial in heard)


def _rotated(trials: Sequence[Trial], protocol: Protocol, playback: Playback) -> Iterator[Trial]:
    for trial in (trial for trial in trials if not trial.variant):
        choices = trial.prompt.choices
        movable = movable_options(choices)
        for rotation in range(1, movable):
            order = (*choices[rotation:movable], *choices[:rotation], *choices[movable:])
            prompt = protocol.prompt(trial.item, order, playback)
            yield replace(
                trial, prompt=prompt, variant=rotation_variant(rotation), control="rotation"
            )


def _swapped(trials: Sequence[Trial]) -> Iterator[Trial]:
    """Give each item the audio of a donor: an item of the same task with as many clips.

    An item that has no donor gets no trial.
    """
    alike: dict[tuple[str, int], list[Trial]] = defaultdict(list)
    for trial in trials:
        alike[trial.item.task, len(trial.prompt.audio)].append(trial)
    for trial in trials:
        pool, own = alike[trial.item.task, len(trial.prompt.audio)], set(trial.item.audio)
        start = seeded_random(0, "swap", trial.item.id).randrange(len(pool))
        for donor in (pool[(start + step) % len(pool)] for step in range(len(pool))):
            if donor.answer != trial.answer and own.isdisjoint(donor.item.audio):
                yield _playing(trial, "swap", donor.prompt.audio, donor.clips)
                break


def _changed(trial: Trial, control: str, playback: Playback) -> Trial:
    def whole_seconds(span: Span) -> dict[str, int]:
        """The length is rounded up, so that thousands of items share a few hundred files."""
        frames = ceil(span.shape.duration_s) * span.rate_hz
        return {"rate_hz": span.rate_hz, "channels": span.channels, "frames": frames}

    def fragment(span: Span) -> Recipe:
        frames = max(1, min(span.frames // 4, _LONGEST_FRAGMENT_S * span.rate_hz))
        return span.cut(seeded_random(0, span.digest).randint(0, span.frames - frames), frames)

    changes: dict[str, Callable[[Span], Recipe]] = {
        "silence": lambda span: Silence(**whole_seconds(span)),
        "noise": lambda span: Noise(rms_dbfs=_NOISE_DBFS, seed=0, **whole_seconds(span)),
        "fragment": fragment,
        "mono": lambda span: converted(span, span.rate_hz, channels=1),
    }
    is_replaced = control in ("silence", "noise")
    encoding: Encoding = "pcm16" if is_replaced else "float32"
    audio = [playback.derived(part, changes[control], encoding) for part in trial.prompt.audio]
    return _playing(trial, control, audio, () if is_replaced else trial.clips)


def _with_evidence_divided(
    trials: Sequence[Trial], control: str, protocol: Protocol, playback: Playback
) -> Iterator[Trial]:
    """Only an item whose timeline says what the evidence is gets a trial."""
    for trial in (trial for trial in trials if len(trial.prompt.audio) == 1):
        if evidence := [e for e in protocol.benchmark.timeline_of(trial.item) if e.is_evidence]:
            change = partial(_silenced, evidence, control == "evidence_only")
            audio = playback.derived(trial.prompt.audio[0], change, "pcm24")
            yield _playing(trial, control, [audio], trial.clips)


def _silenced(evidence: Sequence[Event], keeps_evidence: bool, span: Span) -> Recipe:
    """The clip keeps its length, so that all times stay right."""
    edges = [0]
    for event in sorted(evidence, key=lambda event: event.start_s):
        times_s = event.start_s - _AROUND_EVIDENCE_S, event.end_s + _AROUND_EVIDENCE_S
        start, end = (min(max(0, round(time_s * span.rate_hz)), span.frames) for time_s in times_s)
        if len(edges) > 1 and start <= edges[-1]:
            edges[-1] = max(edges[-1], end)
        else:
            edges += [start, end]
    parts: list[Recipe] = []
    for number, (start, end) in enumerate(pairwise([*edges, span.frames])):
        if start < end and number % 2 == keeps_evidence:
            fade = min(round(_FADE_S * span.rate_hz), (end - start) // 2)
            fades = {"in_frames": fade * (start > 0), "out_frames": fade * (end < span.frames)}
            parts.append(Fade(of=span.cut(start, end - start), **fades))
        elif start < end:
            parts.append(Silence(rate_hz=span.rate_hz, channels=span.channels, frames=end - start))
    return Join(parts=parts)


def _playing(
    trial: Trial, control: str, audio: Sequence[AudioPart], played: tuple[Clip, ...]
) -> Trial:
    clips = iter(audio)
    parts = (part if isinstance(part, str) else next(clips, None) for part in trial.prompt.parts)
    return replace(
        trial,
        prompt=replace(trial.prompt, parts=tuple(part for part in parts if part is not None)),
        variant=", ".join(filter(None, [trial.variant, control])),
        played=played,
        control=control,
    )
