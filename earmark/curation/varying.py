"""A new benchmark in which each question is also asked under graded conditions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.recipe import Locations
from earmark.audio.sources import Sources
from earmark.audio.store import ClipPlan
from earmark.benchmark.answer_values import with_span_moved
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.recordings import MADE_FROM
from earmark.benchmark.decisions.withdrawals import without_withdrawn
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.writing import writing
from earmark.benchmark.variants import ORIGINAL_TAG, Variation, variation_of
from earmark.builders.builder import Services
from earmark.builders.clip_files import ClipFiles
from earmark.core.digests import seeded_random
from earmark.core.errors import InputError, counted, listing
from earmark.core.storage.cache import Cache
from earmark.corpora.corpus import audio_files, name_within
from earmark.curation.combining import Contribution, header_of, origin_of, take_over
from earmark.curation.conditions import Background, refusal, varied_recipe
from earmark.curation.noise_stretches import NoiseStretches
from earmark.evaluate.scoring.depth_curves import DEPTH_TAG

_GENERATED_NOISES = ("white", "pink")


@dataclass(frozen=True)
class VaryOptions:
    levels: Mapping[str, Sequence[float]]
    noise: str | Path
    background_s: float
    seed: int
    #: Whether to vary an item even if the condition could change its answer.
    force: bool


def write_varied(
    name: str,
    source: Contribution,
    options: VaryOptions,
    folder: BenchmarkFolder,
    services: Services,
) -> Benchmark:
    """Writing again renders only the new clips, and keeps the folder's corrections and verdicts."""
    _check_tags_are_free(source.items, options)
    origin = origin_of("vary", name, [source])
    if options.noise not in _GENERATED_NOISES:
        origin = replace(origin, inputs=[*origin.inputs, Path(options.noise)])
    with writing(folder, origin) as writer:
        planner = _Planner(source, options, services)
        variants = planner.variants()
        plans = {clip.recipe_sha256: clip for variant in variants for clip in variant.clips}
        clip_files = ClipFiles(
            {recipe_sha256: clip.size_bytes for recipe_sha256, clip in plans.items()},
            lambda wanted: [[plans[recipe_sha256] for recipe_sha256 in wanted]],
            writer.prepared,
            services,
        )
        if damage := clip_files.write_to(folder.path):
            raise InputError(listing("Some audio is damaged; replace it", [*map(str, damage)]))
        notes = list(planner.notes())
        if clipped := len(clip_files.clipped_samples()):
            notes.append(f"{counted(clipped, 'varied clip')} exceeded full scale and were clipped")
        originals = take_over(source, writer, services.cache, services.workers)
        items = [*originals.items, *(clip_files.finished(v.unrendered()) for v in variants)]
        log = writer.prepared.items.log()
        items = without_withdrawn(items, folder.path, log, services.cache, services.workers)
        header = header_of(name, source.records()).replace(notes=notes)
        writer.inherit_settings(source.history.settings)
        writer.set_items(header, items, [*originals.plan, *variants])
        writer.switch()
    return folder.read()


class _Planner:
    def __init__(self, source: Contribution, options: VaryOptions, services: Services) -> None:
        sources, cache = services.sources, services.cache
        self._benchmark, self._items, self._options = source.parent, source.items, options
        self._locations = sources.locations
        self._background = Background(
            _noise(options.noise, sources), options.background_s, NoiseStretches(sources.locations)
        )
        self._planned = {item.id: item for item in source.history.plan}
        self._spans = _spans_of_clips(source, sources, cache)
        #: For each condition and reason, how many items of each task were left as they are.
        self._refused: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def variants(self) -> list[PlannedItem]:
        variants: list[PlannedItem] = []
        for condition, levels in self._options.levels.items():
            made = [each for item in self._items for each in self._varied(item, condition, levels)]
            if not made:
                headline = f"{condition} can be applied to no item, so nothing was written"
                raise InputError(
                    listing(headline, [n for n in self.notes() if n.startswith(condition)])
                )
            variants += made
        return variants

    def notes(self) -> Iterator[str]:
        for (condition, reason), tasks in self._refused.items():
            yield (
                f"{condition} is refused for {counted(tasks.total(), 'item')} of "
                f"{', '.join(tasks)}: {reason}"
            )

    def _varied(self, item: Item, condition: str, levels: Sequence[float]) -> Iterator[PlannedItem]:
        if reason := self._refusal(item, condition):
            self._refused[condition, reason][item.task] += 1
            return
        for level in levels:
            try:
                yield self._variant(item, Variation(item.id, condition, level))
            except ValueError as error:
                reason = str(
                    error.errors()[0]["ctx"]["error"]
                    if isinstance(error, ValidationError)
                    else error
                )
                self._refused[f"{condition}={level:g}", reason][item.task] += 1

    def _refusal(self, item: Item, condition: str) -> str | None:
        if not item.audio:
            return "there is no audio to vary"
        if item.kind == "edit":
            return "an edit is judged against its input and its target, which would no longer match"
        spans = (self._spans[clip.path] for clip in item.audio)
        if condition in ("snr_db", "position") and any(
            _is_silent(s, self._locations) for s in spans
        ):
            return "a clip is silent, so no noise can be set against its level"
        if self._options.force:
            return None
        reason = refusal(condition, item, self._benchmark.traits(item))
        return reason and f"{reason}, so the answer could change (--force varies them anyway)"

    def _recordings_of(self, item: Item) -> set[str]:
        """A withdrawal must find the variant also in a selection that lacks its original."""
        planned = self._planned.get(item.id)
        clips = (clip.sha256 for clip in item.clips if clip.sha256)
        return {*(planned.files if planned else ()), *clips}

    def _variant(self, item: Item, variation: Variation) -> PlannedItem:
        def varied(clip: Clip, role: int | str) -> ClipPlan:
            # The level is not in the seed, so that all levels of an item have the same noise.
            generator = seeded_random(self._options.seed, item.id, variation.condition, role)
            recipe, names = varied_recipe(
                self._spans[clip.path],
                variation.condition,
                variation.level,
                self._background,
                generator,
            )
            return ClipPlan(recipe=recipe, encoding="pcm24", sources=(Path(clip.path).name, *names))

        delay_s = variation.level * self._background.added_s * (variation.condition == "position")
        timeline = [
            event.replace(start_s=event.start_s + delay_s, end_s=event.end_s + delay_s)
            for event in item.timeline or ()
        ]
        item = with_span_moved(item, delay_s)
        is_longer = variation.condition == "position"
        tags = {tag: v for tag, v in item.tags.items() if not (is_longer and tag == DEPTH_TAG)}
        changes = {
            "id": variation.id,
            "tags": tags | variation.tags,
            "audio": [varied(clip, number) for number, clip in enumerate(item.audio)],
            "references": {k: varied(clip, k) for k, clip in (item.references or {}).items()}
            or None,
            "timeline": timeline or None,
            "corrections": None,
            "assignment": {MADE_FROM: sorted(self._recordings_of(item))},
        }
        return PlannedItem(**{name: getattr(item, name) for name in Item.model_fields} | changes)


def _check_tags_are_free(items: Sequence[Item], options: VaryOptions) -> None:
    if any(map(variation_of, items)):
        raise InputError(
            "This benchmark was already varied. Vary its parent instead, and give --by once for "
            "each condition."
        )
    if repeated := [id_ for id_, count in Counter(item.id for item in items).items() if count > 1]:
        raise InputError(
            listing("These ids are repeated; drop one item of each with `fix`", repeated, most=10)
        )
    for item in items:
        if taken := [tag for tag in (ORIGINAL_TAG, *options.levels) if tag in item.tags]:
            raise InputError(
                f"The item {item.id} already has the tag '{taken[0]}', which `vary` needs. Rename "
                "that tag in the item's source."
            )


def _noise(given: str | Path, sources: Sources) -> str | dict[str, Span]:
    if isinstance(given, str) and given in _GENERATED_NOISES:
        return given
    root = Path(given)
    paths = list(audio_files(root)) if root.is_dir() else [root] if root.is_file() else []
    if not paths:
        raise InputError(
            f"--noise: '{given}' is not white, pink, a recording or a folder of recordings."
        )
    spans = _readable(paths, sources, "These noise recordings cannot be used; remove them")
    if silent := [str(path) for path, s in spans.items() if _is_silent(s, sources.locations)]:
        raise InputError(listing("These noise recordings are silent; remove them", silent, most=10))
    return {name_within(root.parent, path): span for path, span in spans.items()}


def _is_silent(span: Span, locations: Locations) -> bool:
    return not any(block.any() for block in span.blocks(locations))


def _spans_of_clips(source: Contribution, sources: Sources, cache: Cache) -> dict[str, Span]:
    clips = {clip.path: clip for item in source.items for clip in item.clips}
    source.parent.fetch_audio(clips.values())
    paths = {name: source.parent.own_audio_path(clip) for name, clip in clips.items()}
    headline = (
        "`vary` needs all the audio. Build or import the benchmark again, or drop these items"
    )
    spans = _readable(list(paths.values()), sources, headline)
    if changed := [
        f"{paths[name]} has changed since it was built or imported"
        for name, clip in clips.items()
        if clip.sha256 and not cache.holds(paths[name], clip.sha256)
    ]:
        raise InputError(listing(headline, changed, most=10))
    return {name: spans[path] for name, path in paths.items()}


def _readable(paths: Sequence[Path], sources: Sources, headline: str) -> dict[Path, Span]:
    probed = sources.probe(paths)
    if errors := [str(each) for each in probed.values() if isinstance(each, UnreadableAudio)]:
        raise InputError(listing(headline, errors, most=10))
    return {path: span for path, span in probed.items() if isinstance(span, Span)}
