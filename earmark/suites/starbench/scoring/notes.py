"""The notes that a user needs to interpret a STAR-Bench score."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from earmark.benchmark.item import UNCUT, Item
from earmark.benchmark.option_order import points_at_others
from earmark.core.errors import counted
from earmark.evaluate.scoring.results import Result
from earmark.suites.starbench.details import SILENT_BELOW_DBFS
from earmark.suites.starbench.scoring.averaging import strict_runs, trial_of
from earmark.suites.starbench.scoring.trials import SPATIAL_RUNS, StarBenchOptions, caption_of
from earmark.suites.starbench.taxonomy import FAMILIES, family_of, has_official_orders, is_binaural

_UNBALANCED_SHARE = 0.75
_LEAST_ITEMS_TO_BE_UNBALANCED = 10


def caveats(
    items: Sequence[Item], results: Sequence[Result], options: StarBenchOptions
) -> Iterator[str]:
    families = {family_of(item.task) for item in items}
    if missing := [family for family in FAMILIES if family not in families]:
        yield f"The total score has no {' or '.join(missing)} part, so it is not the paper's mean."
    yield from _on_silence(strict_runs(results))
    yield from _on_unbalanced_answers(items)
    yield from _on_temporal([item for item in items if item.task == "temporal"], options)
    yield from _on_binaural([item for item in items if is_binaural(item.task)], options)
    if order_dependent := sum(any(map(points_at_others, item.choices)) for item in items):
        yield (
            f"In {counted(order_dependent, 'item')}, an option such as 'All of the above' loses "
            "its meaning when the published protocol rotates the options."
        )
    if options.swap_ears:
        swapped = {result.item.id for result in results if trial_of(result).is_swapped}
        yield (
            f"The swap test covers the {counted(len(swapped), 'item')} whose answer changes when "
            "the ears are swapped."
        )
    if options.rotation == "none":
        yield "Each item was asked once, so ACR equals AA, and neither is the published measure."


def rounds_to_silence(item: Item) -> bool:
    peak_dbfs = item.tags.get("peak_dbfs")
    return isinstance(peak_dbfs, int | float) and peak_dbfs < SILENT_BELOW_DBFS


def _on_silence(results: Sequence[Result]) -> Iterator[str]:
    audiogram = [result for result in results if "peak_dbfs" in result.item.tags]
    if silent := {result.item.id for result in audiogram if rounds_to_silence(result.item)}:
        others = [result.score for result in audiogram if result.item.id not in silent]
        yield (
            f"{len(silent):,} of {counted(len({r.item.id for r in audiogram}), 'audiogram tone')} "
            "round to silence in 16 bits, the format that browsers play and some servers need."
            + (f" On the others, AA is {fmean(others):.1%}." if others else "")
        )


def _on_unbalanced_answers(items: Sequence[Item]) -> Iterator[str]:
    for task, size in Counter(item.task for item in items if item.task != "temporal").items():
        ((answer, count),) = Counter(i.answer for i in items if i.task == task).most_common(1)
        if size >= _LEAST_ITEMS_TO_BE_UNBALANCED and count >= _UNBALANCED_SHARE * size:
            yield f"Always answering '{answer}' scores {count / size:.0%} on {task}."


def _on_temporal(items: Sequence[Item], options: StarBenchOptions) -> Iterator[str]:
    if items:
        yield (
            "The chance level of temporal items counts all 7 options; guessing among the 6 orders "
            "scores 16.7%."
        )
    if unusual := sum(not has_official_orders(item.id) for item in items):
        yield (
            f"{counted(unusual, 'temporal id')} did not end in a class and a number, so a hash of "
            "the id set the orders."
        )
    missing = {
        "caption": sum(not caption_of(item) for item in items),
        "uncut": sum(UNCUT not in (item.references or {}) for item in items),
    }
    if count := missing.get(options.context):
        yield f"{counted(count, 'temporal item')} had no {options.context} to give to the model."


def _on_binaural(items: Sequence[Item], options: StarBenchOptions) -> Iterator[str]:
    many = sum(item.task == "spatial" and len(item.choices) > SPATIAL_RUNS for item in items)
    if many and options.rotation == "official":
        yield (
            f"In {counted(many, 'spatial item')}, three rotations leave a position untested. "
            "--option rotation=full tests them all."
        )
    if unusual := sum(any(clip.channels not in (2, None) for clip in item.audio) for item in items):
        yield f"The audio of {counted(unusual, 'binaural item')} does not have two channels."
    if options.input == "channel_wise" and any(item.task != "spatial" for item in items):
        yield (
            "The binaural perception tasks were also played channel-wise, which the paper never "
            "does."
        )
