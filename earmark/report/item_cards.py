"""What a card shows of the item itself, which is the same on every page."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.rubrics.audio_references import OUTPUT, references_in_text
from earmark.benchmark.rubrics.rubric import Rubric, ScoringPoint
from earmark.core.errors import InputError
from earmark.report.blocks import Entry, Player, TimeSpan


def clip_labels(item: Item, count: int) -> list[str]:
    """Rubrics call the clips of an edit input1, input2 and so on."""
    noun = "input" if item.kind == "edit" else "clip"
    return [noun] if count == 1 else [f"{noun} {number}" for number in range(1, count + 1)]


def heard_players(benchmark: Benchmark, item: Item) -> list[Player]:
    labelled = zip(clip_labels(item, len(item.audio)), item.audio, strict=True)
    timeline = timeline_of(benchmark, item)
    return [
        Player(label, clip_path(benchmark, clip), timeline if clip is item.audio[0] else ())
        for label, clip in labelled
    ]


def reference_players(
    benchmark: Benchmark, item: Item, names: Sequence[str] | None = None
) -> list[Player]:
    """The reference clips with these names, or all of them."""
    return [
        Player(name, clip_path(benchmark, clip))
        for name, clip in (item.references or {}).items()
        if names is None or name in names
    ]


def clip_path(benchmark: Benchmark, clip: Clip) -> Path:
    try:
        return benchmark.audio_path(clip, fetch=False)
    except InputError:  # it leads outside the benchmark, so the page shows it as missing
        return benchmark.root / "outside-the-benchmark" / Path(clip.path.replace("\0", "")).name


def timeline_of(benchmark: Benchmark, item: Item) -> list[TimeSpan]:
    return [
        TimeSpan(event.start_s, event.end_s, event.label or event.source or "", event.is_evidence)
        for event in benchmark.timeline_of(item)
    ]


def item_facets(item: Item) -> dict[str, str | Sequence[str]]:
    own = {"task": item.task, "split": item.split}
    return {**own, **{tag: str(value) for tag, value in item.tags.items() if tag not in own}}


def entries_of(texts: Mapping[str, str | None]) -> list[Entry]:
    return [Entry(heading, text) for heading, text in texts.items() if text]


def rubric_entries(item: Item) -> Iterator[Entry]:
    for number, rubric in enumerate(item.rubrics or (), 1):
        yield rubric_entry(item, *_described(number, rubric))


def rubric_entry(item: Item, heading: str, text: str, verdict: str | None = None) -> Entry:
    """An entry with a button for each `<audio ...>` reference in its text."""
    inputs = {f"input{n}": label for n, label in enumerate(clip_labels(item, len(item.audio)), 1)}
    listen = [
        (inputs.get(each.clip, OUTPUT), TimeSpan(each.start_s or 0, each.end_s, str(each)))
        for each in references_in_text(text)
        if each.clip in (*inputs, OUTPUT)
    ]
    return Entry(heading, text, verdict, listen)


def _described(number: int, rubric: Rubric) -> tuple[str, str]:
    if isinstance(rubric, ScoringPoint):
        return f"Rubric {number}: {rubric.name}", f"{rubric.scoring_point}\n{rubric.note}".strip()
    lines = [
        rubric.question,
        f"Right: {rubric.right_choice}",
        f"Wrong: {' | '.join(rubric.wrong_choices)}",
    ]
    return f"Rubric {number}: {rubric.category}", "\n".join(lines)
