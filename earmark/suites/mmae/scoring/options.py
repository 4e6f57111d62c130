"""What `--option` may set for editing items: which items count, and how they are judged."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import PositiveFloat, PositiveInt, model_validator

from earmark.audio.decode import measure
from earmark.audio.errors import UnreadableAudio
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import terms_in
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.selection import filter_items
from earmark.core.errors import InputError
from earmark.core.records import Settings, added_field
from earmark.models.transcribing import DEFAULT_RECOGNISER

#: The paper's name for every complexity but `single`.
MULTIPLE = "multiple"

_SELECTING_TAGS = ("task", "modality", "complexity", "granularity", "operation", "waveform")


class MmaeOptions(Settings):
    # Each of these keeps only the items that have one of its terms. Separate terms by commas.
    task: str | None = None
    modality: str | None = None
    complexity: str | None = None
    granularity: str | None = None
    operation: str | None = None
    waveform: str | None = None
    #: Keeps only the items whose inputs all last at most this long.
    max_duration_s: PositiveFloat | None = None

    votes: PositiveInt = 3
    attempts: PositiveInt = 10
    #: Send each time slice as a clip of its own, instead of the whole clip.
    cut_slices: bool = False
    #: Stop asking for votes as soon as more votes cannot change the result.
    stop_early: bool = False
    #: Ask the judge without any audio, to see how far the rubrics give their answers away.
    no_audio: bool = added_field(False)
    #: The model that tells the `signal` judge which words an edited sentence has.
    recogniser: str = DEFAULT_RECOGNISER
    #: A file with the judge's prompt.
    prompt: Path | None = None

    @model_validator(mode="after")
    def _votes_fit(self) -> Self:
        if self.attempts < self.votes:
            raise ValueError(f"{self.votes} votes need at least as many attempts")
        return self


def terms_of(item: Item, tag: str) -> list[str]:
    terms = [item.task] if tag == "task" else terms_in(item.tags.get(tag))
    is_multiple = tag == "complexity" and any(term.startswith("multi-") for term in terms)
    return [*terms, MULTIPLE] if is_multiple else terms


def selected(
    benchmark: Benchmark, options: MmaeOptions, locate: Callable[[Clip], Path]
) -> Benchmark:
    """Keep only the items that the options select, so that no other item affects a score."""
    filters = {
        tag: [term.strip() for term in given.split(",")]
        for tag in _SELECTING_TAGS
        if (given := getattr(options, tag)) is not None
    }
    items = filter_items(benchmark.items, filters, terms_of)
    if most_s := options.max_duration_s:
        try:
            items = [item for item in items if _duration_s(item, locate) <= most_s]
        except UnreadableAudio as error:
            raise InputError(f"max_duration_s needs every input clip. {error}") from error
    if benchmark.items and not items:
        raise InputError(f"No item of {benchmark.name} fits all of these options. Drop one.")
    return replace(benchmark, items=tuple(items))


def _duration_s(item: Item, locate: Callable[[Clip], Path]) -> float:
    return max((c.duration_s or measure(locate(c)).duration_s for c in item.audio), default=0)
