"""Filter recordings by rules, then by a text model, then by an audio model.

Each rejection is recorded with its reason.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, NonNegativeFloat, PositiveFloat, model_validator

from earmark.audio.edits import Span, converted
from earmark.audio.errors import UnreadableAudio
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan, ClipStore
from earmark.builders.builder import PlanContext
from earmark.builders.pieces import Piece
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.core.records import Record, added_field
from earmark.core.storage.cached_map import cached_map
from earmark.corpora.folder import transcript_beside
from earmark.models.prompt import AudioPart, Prompt
from earmark.models.structured import DraftError, ModelSection, ask_for
from earmark.suites.starbench.builder.temporal.classes import class_named, class_suggested
from earmark.suites.starbench.builder.temporal.cut_points import (
    CUTS_VERSION,
    CutJob,
    CutPoints,
    CutRules,
    propose_cuts,
)
from earmark.suites.starbench.taxonomy import TEMPORAL_CLASSES, TemporalCode

_KIND = f"cuts/{CUTS_VERSION}"
NO_ORDER = "so it has no order"
_PURPOSE = (
    "We are collecting recordings for a test in which three parts of one recording are shuffled "
    "and must be put back in order. A recording suits it only if physics or common sense allows "
    "just one order. Steady, repetitive or random sound does not suit, and nor does speech or "
    "music. The classes are:\n"
    + "\n".join(f"{code}: {kind.meaning}" for code, kind in TEMPORAL_CLASSES.items())
)
_REQUEST = (
    "Reply with a JSON object: `reason` (one sentence), `suits` (true or false), `kind` (the code "
    "of the closest class) and `caption` (one sentence that describes the whole recording)."
)


class FunnelVerdict(Record):
    # The title is sent to the model, and so is part of the cache key of its reply.
    model_config = ConfigDict(title="Verdict")

    reason: str = Field(max_length=300)
    suits: bool
    kind: TemporalCode
    caption: str = Field(max_length=300)


@dataclass(frozen=True)
class Candidate:
    piece: Piece
    caption: str | None
    #: Everything that the corpus says about the recording. The keyword rules and the models read
    #: it.
    description: str
    code: TemporalCode | None
    #: Where the class came from: "label", "keywords" or "model". Without one, a reviewer decides.
    class_from: str | None
    cuts: CutPoints = field(default_factory=CutPoints)
    #: The last model that accepted the recording, and the model that wrote its caption, if any.
    accepted_by: str | None = None
    captioned_by: str | None = None

    @classmethod
    def of(cls, piece: Piece) -> Self:
        recording = piece.recording
        caption = recording.text or transcript_beside(recording.path)
        facts = [recording.label, caption, recording.tags.get("keywords"), recording.name]
        description = "\n".join(filter(None, facts))
        if code := class_named(recording.tags.get("class")) or class_named(recording.label):
            return cls(piece, caption, description, code, "label")
        code = class_suggested(description)
        return cls(piece, caption, description, code, "keywords" if code else None)

    @property
    def uncut(self) -> Span:
        """The span from the start of the first part to the end of the last part."""
        span, parts_s = self.piece.span, self.cuts.parts_s
        start, end = (to_frames(s, span.rate_hz) for s in (parts_s[0][0], parts_s[-1][1]))
        return span.cut(start, min(end, span.frames) - start)


class Funnel(CutRules):
    #: The shortest length of a recording.
    min_s: PositiveFloat = 6
    #: The longest length of a recording.
    max_s: PositiveFloat = 60
    #: The RMS that each part must reach.
    min_level_dbfs: float = -55
    #: If the parts differ by less than this, a listener cannot hear their order.
    min_contrast_db: NonNegativeFloat = 1
    #: A recording whose level varies less than this from second to second is stationary.
    min_change_db: NonNegativeFloat = added_field(3)
    #: A recording that repeats itself more closely than this is a loop. An exact loop has 1.
    max_repetition: Annotated[float, Field(ge=0, le=1)] = added_field(0.5)
    #: A model that rejects recordings which seem unsuitable from their label, caption and keywords.
    text_model: ModelSection | None = None
    #: A model that does the same, but also listens. It writes a caption if there is none.
    audio_model: ModelSection | None = None

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        if self.min_s > self.max_s:
            raise ValueError(f"min_s ({self.min_s:g}) is above max_s ({self.max_s:g}); lower it")
        return self

    def of_right_length(self, pieces: Sequence[Piece], context: PlanContext) -> Iterator[Piece]:
        for piece in pieces:
            if self.min_s <= (duration_s := piece.span.shape.duration_s) <= self.max_s:
                yield piece
            else:
                reason = f"rules: it lasts {duration_s:.1f} s, not {self.min_s:g}-{self.max_s:g} s"
                context.leave_out(piece.key, reason, "unused")

    def sift(self, candidates: Sequence[Candidate], context: PlanContext) -> list[Candidate]:
        kept = list(self._with_cuts(candidates, context))
        for stage, section in (("text model", self.text_model), ("audio model", self.audio_model)):
            if section and kept and context.services.dry_run:
                context.note(f"the {stage} would judge up to {counted(len(kept), 'recording')}")
            elif section and kept:
                kept = list(_judged(kept, stage, section, context))
        return kept

    def _with_cuts(
        self, candidates: Sequence[Candidate], context: PlanContext
    ) -> Iterator[Candidate]:
        rules = CutRules(min_part_s=self.min_part_s, gap_s=self.gap_s)
        spans, locations = (c.piece.span for c in candidates), context.services.sources.locations
        jobs = [CutJob(span, locations[span.digest], rules) for span in spans]
        results = cached_map(
            _cuts_as_json,
            dict.fromkeys(jobs),
            key_of=lambda job: digest_of([job.span.model_dump(), rules.model_dump()]),
            kind=_KIND,
            cache=context.services.cache,
            workers=context.services.workers,
            activity="Finding cuts",
            catch=UnreadableAudio,
            batch_size=16,
        )
        found = dict(results)
        for candidate, job in zip(candidates, jobs, strict=True):
            if isinstance(result := found[job], UnreadableAudio):
                context.leave_out(candidate.piece.key, result.reason, "unusable")
                continue
            cuts = CutPoints(**result)
            if fault := self._fault(cuts):
                context.leave_out(candidate.piece.key, f"rules: {fault}", "unused")
            else:
                yield replace(candidate, cuts=cuts)

    def _fault(self, cuts: CutPoints) -> str | None:
        if not cuts.parts_s:
            return f"it has too little sound for three parts of {self.min_part_s:g} s"
        if cuts.level_dbfs < self.min_level_dbfs:
            return f"a part is at {cuts.level_dbfs:g} dBFS, under min_level_dbfs"
        if cuts.contrast_db < self.min_contrast_db:
            return (
                f"it is stationary or a loop, {NO_ORDER}: its parts differ by "
                f"{cuts.contrast_db:g} dB, under min_contrast_db"
            )
        if cuts.repetition > self.max_repetition:
            return (
                f"it is a loop, {NO_ORDER}: its repetition is {cuts.repetition:g}, over "
                "max_repetition"
            )
        if cuts.change_db < self.min_change_db:
            return (
                f"it is stationary, {NO_ORDER}: its level varies by {cuts.change_db:g} dB, "
                "under min_change_db"
            )
        return None


def _cuts_as_json(job: CutJob) -> dict[str, Any]:
    return propose_cuts(job).model_dump()


def _judged(
    candidates: Sequence[Candidate], stage: str, section: ModelSection, context: PlanContext
) -> Iterator[Candidate]:
    runner = section.runner(context.services.cache, context.services.replies)
    heard = _audio_parts(candidates, context) if stage == "audio model" else {}

    async def judge(candidate: Candidate) -> FunnelVerdict | DraftError:
        facts = f"What its corpus says about the recording:\n{candidate.description}"
        audio = heard.get(candidate.piece.key, ())
        try:
            return await ask_for(FunnelVerdict, Prompt((_PURPOSE, *audio, facts, _REQUEST)), runner)
        except DraftError as error:
            return error

    verdicts = runner.run(judge, candidates, f"Asking the {stage}")
    for note in runner.omission_notes():
        context.note(note)
    for candidate, verdict in zip(candidates, verdicts, strict=True):
        if isinstance(verdict, DraftError):
            context.leave_out(candidate.piece.key, f"{stage}: {verdict}", "undone")
        elif not verdict.suits:
            context.leave_out(candidate.piece.key, f"{stage}: {verdict.reason}", "unused")
        else:
            yield _with_verdict(candidate, verdict, section.model, has_heard=bool(heard))


def _with_verdict(
    candidate: Candidate, verdict: FunnelVerdict, model: str, has_heard: bool
) -> Candidate:
    """Add the model's class and caption, but never replace a label or caption from the corpus."""
    candidate = replace(candidate, accepted_by=model)
    if candidate.class_from != "label":
        candidate = replace(candidate, code=verdict.kind, class_from="model")
    if has_heard and verdict.caption and not candidate.caption:
        candidate = replace(candidate, caption=verdict.caption, captioned_by=model)
    return candidate


def _audio_parts(
    candidates: Sequence[Candidate], context: PlanContext
) -> dict[str, tuple[AudioPart, ...]]:
    services = context.services
    store = ClipStore(services.cache, services.workers)
    clips = {
        each.piece.key: ClipPlan(recipe=converted(each.uncut, each.uncut.rate_hz, 1))
        for each in candidates
    }
    missing = [clip for clip in clips.values() if store.find(clip) is None]
    store.render(missing, services.sources.locations)
    return {key: (AudioPart(store.path(clip), clip.recipe_sha256),) for key, clip in clips.items()}
