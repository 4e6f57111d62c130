"""The joined tasks about what is said: its transcript, and its named entities."""

from collections.abc import Iterator, Mapping
from typing import Literal

from pydantic import Field, PositiveInt

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.options import OptionDealer
from earmark.core.errors import InputError, counted, suggestion
from earmark.corpora.corpus import ENTITIES, TEXT, Recording, load_corpus
from earmark.suites.audiomarathon.builder.joined_clips import JoinedClip, JoiningTask
from earmark.suites.audiomarathon.builder.settings import OneOrMore


class Transcription(JoiningTask):
    ANNOTATION = TEXT

    question: str = "Write down every word spoken in this recording, from start to end."
    order: Literal["name", "random"] | None = "name"

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        clips = self.select(self.join(context), context)
        for clip, item in self.items(clips, self.question, context):
            transcript = " ".join(piece.recording.text or "" for piece in clip.pieces)
            yield item.replace(answer=transcript, details=None)


class EntityCount(JoiningTask):
    """The options are evenly spaced numbers, and the answer is in each position equally often."""

    ANNOTATION = ENTITIES

    #: By default it names the kinds of entity that count.
    question: str | None = None
    options: int = Field(4, ge=2, le=26)
    spacing: PositiveInt = 2
    entity_types: OneOrMore | None = None

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        kinds = self._counted_kinds()
        clips = self.select(self.join(context), context)
        totals = {c.id: sum(self._entities_in(p.recording) for p in c.pieces) for c in clips}
        dealer, choices = OptionDealer(), {}
        for clip in sorted(clips, key=lambda c: (c.pinned is None, context.rank("options", c.id))):
            choices[clip.id] = self._choices(clip, totals[clip.id], dealer, context)
        for clip, item in self.items(clips, self.question or _question_about(kinds), context):
            yield item.replace(choices=choices[clip.id], answer=_option_text(totals[clip.id]))

    def _counted_kinds(self) -> Mapping[str, str]:
        known = load_corpus(self.corpus).wordings.get(ENTITIES, {})
        for kind in self.entity_types or ():
            if kind not in known:
                remedy = suggestion(kind, known) if known else "Leave out entity_types."
                raise InputError(f"The corpus '{self.corpus}' has no entity '{kind}'. {remedy}")
        return {kind: known[kind] for kind in self.entity_types or known}

    def _entities_in(self, recording: Recording) -> int:
        if self.entity_types:
            return sum(mark.label in self.entity_types for mark in recording.marks)
        if not (label := recording.label or "").isdecimal():
            raise InputError(
                f"{recording.listed_at or recording.path}: for ser, a label is the number of "
                f"named entities in the recording, not '{label}'."
            )
        return int(label)

    def _choices(
        self, clip: JoinedClip, total: int, dealer: OptionDealer, context: PlanContext
    ) -> tuple[str, ...]:
        option_sets = [
            tuple(
                _option_text(total + (position - rank) * self.spacing)
                for position in range(self.options)
            )
            for rank in range(min(self.options, total // self.spacing + 1))
        ]
        if clip.pinned and clip.pinned.choices in option_sets:
            choices = clip.pinned.choices
        else:
            choices = option_sets[
                dealer.rarest_position(range(len(option_sets)), context.random(clip.id))
            ]
        dealer.keep(choices, _option_text(total))
        return choices


def _option_text(total: int) -> str:
    return counted(total, "entity", "entities")


def _question_about(kinds: Mapping[str, str]) -> str:
    which = f" Count these kinds: {'; '.join(kinds.values())}." if kinds else ""
    return f"How many named entities are spoken in this recording? Every mention counts.{which}"
