"""The `temporal` task: three parts of one recording must be put back in order."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import AliasChoices, Field

from earmark.audio.edits import converted
from earmark.benchmark.item import Tag, item_id
from earmark.benchmark.planned import Assignment, PlannedItem
from earmark.builders.builder import PlanContext, PositiveItemCount
from earmark.builders.pieces import usable_pieces
from earmark.core.digests import digest_of
from earmark.core.errors import InputError, counted
from earmark.corpora.corpus import TEXT, LabelSettings, Recording, read_corpus
from earmark.suites.starbench.builder.corpus_task import ReasoningCorpusTask
from earmark.suites.starbench.builder.temporal.funnel import NO_ORDER, Candidate, Funnel
from earmark.suites.starbench.builder.temporal.items import ordering_item
from earmark.suites.starbench.builder.temporal.pass_by import passing_item

_MIN_BATCH_SIZE = 32
# These settings do not change a model's replies, so changing them keeps the items of the last
# build.
_CONNECTION_SETTINGS = {
    "base_urls",
    "listener_base_urls",
    "api_key_env",
    "concurrency",
    "timeout_s",
}


class _Curated(Assignment):
    #: The digest of everything that could change the item.
    origin: str | None = Field(
        None, validation_alias=AliasChoices("from", "origin"), serialization_alias="from"
    )


class Temporal(LabelSettings, ReasoningCorpusTask):
    DESIGN = 2
    CHECKS_PREVIOUS_ITEMS = True
    SIMULATED_BY_DEFAULT = 60

    #: The maximum number of items from the corpus. Simulated items are not counted.
    max_items: PositiveItemCount = 900
    funnel: Funnel = Field(default_factory=Funnel)

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        if self.corpus and self.path:
            pieces = usable_pieces(_recordings(self.corpus, self.path, self), None, context)
            candidates = list(map(Candidate.of, self.funnel.of_right_length(pieces, context)))
            items = sorted(self._curated(candidates, context), key=lambda item: item.id)
            if unordered := sum(NO_ORDER in omission.reason for omission in context.left_out):
                context.note(
                    f"{counted(unordered, 'recording')} left out, because stationary or looping "
                    "sound has no order to recover"
                )
            _note_unchecked_items(items, context)
            yield from items
        for number in range(self.simulated_count(has_input=bool(self.corpus))):
            yield passing_item(number, context)

    def design_of(self, item: PlannedItem) -> int:
        return 1 if item.tags.get("origin") == "simulated" else self.DESIGN

    def _curated(self, candidates: list[Candidate], context: PlanContext) -> list[PlannedItem]:
        """Keep the last build's items, then add the most promising candidates up to `max_items`."""
        previous = {_Curated.of(item).origin: item for item in context.pinned}
        waiting = {self._origin(candidate): candidate for candidate in candidates}
        kept = [origin for origin in waiting if origin in previous][: self.max_items]
        items = [previous[origin] for origin in kept]
        queue = sorted(
            (waiting[origin] for origin in waiting.keys() - set(kept)),
            key=lambda each: (each.code is None, context.rank(each.piece.key)),
        )
        surplus: list[Candidate] = []
        while queue and (free_places := self.max_items - len(items)):
            size = max(free_places, _MIN_BATCH_SIZE)
            passed, queue = self.funnel.sift(queue[:size], context), queue[size:]
            items += map(self._item, passed[:free_places])
            surplus += passed[free_places:]
        for candidate in (*surplus, *queue):
            reason = f"max_items ({self.max_items}) was reached"
            context.leave_out(candidate.piece.key, reason, "unused")
        return items

    def _origin(self, candidate: Candidate) -> str:
        """Return a digest of everything that could change the candidate's item."""
        rules = self.funnel.model_dump(
            exclude={"text_model": _CONNECTION_SETTINGS, "audio_model": _CONNECTION_SETTINGS}
        )
        piece = candidate.piece
        facts = [
            piece.key,
            piece.recording.group,
            dict(piece.recording.tags),
            candidate.description,
        ]
        return digest_of([rules, piece.span.model_dump(), *facts])

    def _item(self, candidate: Candidate) -> PlannedItem:
        recording, uncut = candidate.piece.recording, candidate.uncut
        first_s = candidate.cuts.parts_s[0][0]
        stem = item_id("temporal", recording.key)
        tags: dict[str, Tag] = {"origin": self.corpus or ""}
        tags |= {"class_from": candidate.class_from} if candidate.class_from else {}
        drafted = {"answer": candidate.accepted_by or "the cut finder"}
        drafted |= {"details": candidate.captioned_by} if candidate.captioned_by else {}
        return ordering_item(
            stem,
            candidate.code,
            int(digest_of(recording.key), 16) % 600,
            converted(uncut, uncut.rate_hz, 1),
            [(start_s - first_s, end_s - first_s) for start_s, end_s in candidate.cuts.parts_s],
            caption=candidate.caption,
            tags={name: tag for name, tag in recording.tags.items() if name != "keywords"} | tags,
            files=(recording.name,),
            group=recording.group or recording.name,
            drafted=drafted,
            assignment=_Curated(origin=self._origin(candidate)),
        )


def _recordings(corpus: str, path: Path, labels: LabelSettings) -> list[Recording]:
    try:
        return read_corpus(corpus, path, "event", labels=labels)
    except InputError as label_error:
        try:  # a table may have captions and no labels
            return read_corpus(corpus, path, TEXT, labels=labels)
        except InputError:
            raise label_error from None


def _note_unchecked_items(items: Sequence[PlannedItem], context: PlanContext) -> None:
    if items:
        context.note(
            f"{counted(len(items), 'item')} awaiting review: the cuts are proposals, "
            "and nobody has checked that only one order makes sense"
        )
    if unknown := sum("sub_category" not in item.tags for item in items):
        context.note(
            f"the class of {counted(unknown, 'item')} is left to the reviewer of its cuts. To have "
            "it now, label recordings OSM, ISSE, TAO, DSS or ETC, or give the funnel a model"
        )
