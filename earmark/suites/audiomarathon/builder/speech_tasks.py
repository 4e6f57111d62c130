"""The joined tasks about what is said: its transcript, and its named entities."""

from collections.abc import Iterator, Mapping
from typing import Literal

from pydantic import Field

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.core.errors import InputError, counted, suggestion
from earmark.corpora.corpus import ENTITIES, TEXT, OneOrMore, Recording, load_corpus
from earmark.suites.audiomarathon.builder.assignments import CountOptions
from earmark.suites.audiomarathon.builder.count_options import Options, count_options
from earmark.suites.audiomarathon.builder.joined_clips import JoinedClip, JoiningTask


class Transcription(JoiningTask):
    ANNOTATION = TEXT

    #: The text of the question.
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
    DESIGN = 2

    #: The text of the question. By default, it names the kinds of entity that count.
    question: str | None = None
    #: How many numbers are offered.
    options: int = Field(4, ge=2, le=26)
    #: The step between the options.
    spacing: int = Field(2, ge=1, le=1000)
    #: The kinds of entity to count, such as `[PERSON, GPE]`. The default is all.
    entity_types: OneOrMore | None = None

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        kinds = self._counted_kinds()
        clips = self.select(self.join(context), context)
        totals = {c.id: sum(self._entities_in(p.recording) for p in c.pieces) for c in clips}
        kept = {c.id: each for c in clips if (each := self._previous_options(c, totals[c.id]))}
        options = count_options(totals, kept, self.options, self.spacing, context)
        for clip, item in self.items(clips, self.question or _question_about(kinds), context):
            yield item.replace(
                choices=tuple(map(_option_text, options[clip.id])),
                answer=_option_text(totals[clip.id]),
            ).assigned(CountOptions(options=(self.options, self.spacing)))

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

    def _previous_options(self, clip: JoinedClip, total: int) -> Options | None:
        """The options of the last build, if the settings are the same and they hold the answer."""
        if not clip.previous:
            return None
        options = tuple(int(text.split()[0].replace(",", "")) for text in clip.previous.choices)
        shape = len(options), options[1] - options[0]
        asked_for = CountOptions.of(clip.previous).options or shape
        return options if asked_for == (self.options, self.spacing) and total in options else None


def _option_text(total: int) -> str:
    return counted(total, "entity", "entities")


def _question_about(kinds: Mapping[str, str]) -> str:
    which = f" Count these kinds: {'; '.join(kinds.values())}." if kinds else ""
    return f"How many named entities are spoken in this recording? Every mention counts.{which}"
