"""The requests for one item: its rotations or orders, in the published message layout."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from earmark.audio.edits import Channels, Span
from earmark.audio.recipe import Recipe
from earmark.benchmark.item import UNCUT, Item
from earmark.core.records import Settings
from earmark.evaluate.asking.option_labels import option_labels
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import numbered
from earmark.evaluate.scoring.results import Scorer, Trial, rotation_variant
from earmark.models.prompt import AudioPart, Prompt
from earmark.suites.starbench.details import TemporalDetails
from earmark.suites.starbench.scoring.mirroring import mirrored_answer
from earmark.suites.starbench.taxonomy import (
    TEMPORAL_RUNS,
    arranged,
    family_of,
    inverse,
    is_binaural,
    order_in,
    order_text,
    played_parts,
)

SPATIAL_RUNS = 3


class StarBenchOptions(Settings):
    #: `channel_wise` plays the two ears of a binaural clip as two clips.
    input: Literal["native", "channel_wise"] = "native"
    #: What a temporal item is given besides its three clips.
    context: Literal["none", "caption", "uncut"] = "none"
    #: With `full`, a spatial item with more than three options is also asked in every rotation.
    rotation: Literal["official", "full", "none"] = "official"
    #: Also asks each item about left and right with its ears swapped.
    swap_ears: bool = False


@dataclass(frozen=True)
class StarTrial(Trial):
    run: int = 0
    is_swapped: bool = False

    def counts_for(self, scorer: Scorer) -> bool:
        """`official` counts the requests that the published evaluator makes."""
        if scorer == "strict":
            return not (self.is_swapped or self.is_repeat)
        return not self.is_swapped and (self.item.task != "spatial" or self.run < SPATIAL_RUNS)

    @property
    def is_repeat(self) -> bool:
        """The published evaluator asks a two-option item three times, so it repeats a request."""
        return self.item.task == "spatial" and self.run >= len(self.item.choices)


def caption_of(item: Item) -> str | None:
    return TemporalDetails.of(item).caption or None


def rotated(choices: Sequence[str], run: int) -> tuple[str, ...]:
    """With the last `run` options moved to the front."""
    return (*choices[-run:], *choices[:-run]) if 0 < run < len(choices) else tuple(choices)


def trials_of(item: Item, options: StarBenchOptions, playback: Playback) -> Iterator[StarTrial]:
    runs = range(_run_count(item, options))
    if family_of(item.task) == "temporal":
        yield from (_ordering_trial(item, run, options, playback) for run in runs)
        return
    answers = {False: item.answer}
    if options.swap_ears and is_binaural(item.task) and (mirrored := mirrored_answer(item)):
        answers[True] = mirrored
    for is_swapped, answer in answers.items():
        audio = _audio(item, (1, 0) if is_swapped else (0, 1), options, playback)
        for run in runs:
            choices = rotated(item.choices, run)
            prompt = _prompt([*audio, _question(item, choices)], choices)
            variant = f"{'ears swapped' if is_swapped else ''} {rotation_variant(run)}".strip()
            yield StarTrial(item, prompt, answer, variant, run=run, is_swapped=is_swapped)


def _run_count(item: Item, options: StarBenchOptions) -> int:
    if options.rotation == "none":
        return 1
    match family_of(item.task):
        case "temporal":  # the other presentations follow from the answer
            return TEMPORAL_RUNS if item.answer else 1
        case "spatial":
            return max(SPATIAL_RUNS, len(item.choices) if options.rotation == "full" else 0)
    return max(1, len(item.choices))


def _audio(
    item: Item, ears: tuple[int, int], options: StarBenchOptions, playback: Playback
) -> list[str | AudioPart]:
    parts = [playback.original(clip) for clip in item.audio]
    if options.input == "native" or not is_binaural(item.task):
        swap = partial(_channels, picks=ears)
        return numbered(parts if ears == (0, 1) else [playback.derived(p, swap) for p in parts])
    split = [playback.derived(p, partial(_channels, picks=(ear,))) for p in parts for ear in ears]
    if len(parts) == 1:
        legend = "Audio 1 is what your left ear hears, and Audio 2 is what your right ear hears."
        return [*numbered(split), legend]
    # The options speak of Audio 1 and Audio 2, so each recording keeps its number.
    labels = [f"Audio {n + 1}, {ear} ear:" for n in range(len(parts)) for ear in ("left", "right")]
    return [piece for pair in zip(labels, split, strict=True) for piece in pair]


def _channels(whole: Span, picks: tuple[int, ...]) -> Recipe:
    return Channels(of=whole, picks=tuple(min(pick, whole.channels - 1) for pick in picks))


def _ordering_trial(
    item: Item, run: int, options: StarBenchOptions, playback: Playback
) -> StarTrial:
    clips, answer = item.audio, item.answer
    if (true_order := order_in(answer)) and len(clips) == len(true_order):
        played = played_parts(item.id, run)
        clips, answer = arranged(arranged(clips, true_order), played), order_text(inverse(played))
    parts: list[str | AudioPart] = [_question(item, item.choices)]
    if options.context == "caption" and (caption := caption_of(item)):
        parts.append(f"This describes the whole scene: {caption}")
    if options.context == "uncut" and (uncut := (item.references or {}).get(UNCUT)):
        closing = "The three clips below were cut from that recording. Put them in order."
        parts += ["First, here is the whole recording:", playback.original(uncut), closing]
    for number, clip in enumerate(clips, 1):
        parts += [f"\nclip {number}:", playback.original(clip)]
    prompt = _prompt(parts, item.choices)
    return StarTrial(item, prompt, answer, rotation_variant(run), played=clips, run=run)


def _question(item: Item, choices: Sequence[str]) -> str:
    labelled = zip(option_labels(choices), choices, strict=True)
    return f"{item.question}\n" + "".join(f"<{label}>: {choice}\n" for label, choice in labelled)


def _prompt(parts: Sequence[str | AudioPart], choices: tuple[str, ...]) -> Prompt:
    return Prompt(tuple(parts), choices, option_labels(choices))
