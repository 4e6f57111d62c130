"""The task `scr`: a passage is read aloud, and all its questions share that clip."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from earmark.benchmark.item import Event, Tag, item_id
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.selection import in_turns
from earmark.builders.builder import PlanContext
from earmark.core.errors import counted
from earmark.corpora.passages import Passage, read_passages
from earmark.models.speech.piper import Piper
from earmark.models.speech.synthesiser import AnyEngine
from earmark.suites.audiomarathon.builder.assignments import Narrated
from earmark.suites.audiomarathon.builder.narration import (
    Narration,
    Narrator,
    SpeechCheck,
    voice_name,
)
from earmark.suites.audiomarathon.builder.passage_questions import (
    askable,
    question_name,
    with_balanced_answers,
)
from earmark.suites.audiomarathon.builder.settings import CorpusTask, Extent
from earmark.suites.audiomarathon.details import PassageDetails


class Comprehension(Extent, CorpusTask):
    #: The engine that reads the passages aloud.
    speech: AnyEngine = Field(default_factory=Piper)
    #: If set, a speech recogniser checks each spoken passage against its text.
    check: SpeechCheck | None = None

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        narrator = Narrator(self, self.speech, self.check, context)
        passages = askable(read_passages(self.corpus, self.path, self.only), context)
        narrations = self._narrated(
            self._candidates(passages, narrator, context), narrator, context
        )
        if hours := sum(narrator.estimated_s) / 3600:
            to_speak = counted(len(narrator.estimated_s), "passage")
            context.note(f"{to_speak} would be spoken, an estimated {hours:.2f} h")
        items = [item for each in narrator.checked(narrations) for item in _items(each, context)]
        _note_changed_speech(items, context)
        yield from sorted(with_balanced_answers(items, context), key=lambda item: item.id)

    def _candidates(
        self, passages: Iterable[Passage], narrator: Narrator, context: PlanContext
    ) -> deque[Passage]:
        """Order the passages: those of the last build first, and alternating between the levels."""
        candidates = []
        for passage in passages:
            if narrator.could_last(passage, self.min_s, self.max_s):
                candidates.append(passage)
            else:
                reason = f"its text is far too short or long for {self.min_s:g}-{self.max_s:g} s"
                context.leave_out(passage.name, reason, "unused")
        candidates.sort(key=lambda passage: context.rank("selection", passage.name))
        previous = {item.group for item in context.pinned}
        in_order = in_turns(candidates, lambda passage: passage.tags.get("level"))
        return deque(sorted(in_order, key=lambda passage: passage.name not in previous))

    def _narrated(
        self, waiting: deque[Passage], narrator: Narrator, context: PlanContext
    ) -> list[Narration]:
        """Synthesise only as many passages as are needed.

        This takes several rounds, because a passage's length is known only after it is spoken.
        """
        count = self.count or sum(len(passage.questions) for passage in waiting)
        needed = min(count, max(context.services.limit or count, len(context.pinned)))
        is_full = f"the task already has its count of {count:,} items"
        kept, made = [], 0
        while waiting and made < needed:
            for narration in narrator.narrate(list(_enough_for(needed - made, waiting))):
                passage = narration.passage
                if reason := self._length_fault(narration.duration_s):
                    context.leave_out(passage.name, reason, "unused")
                    continue
                questions = passage.questions[: count - made]
                for question in passage.questions[len(questions) :]:
                    context.leave_out(question_name(passage, question), is_full, "unused")
                kept.append(replace(narration, passage=replace(passage, questions=questions)))
                made += len(questions)
        for passage in waiting:
            reason = is_full if made == count else "--limit was reached before it was spoken"
            context.leave_out(passage.name, reason, "unused")
        if self.count and 0 < made < self.count and not waiting:
            context.note(f"the corpus yields {made:,} of the {self.count:,} items asked for")
        return kept

    def _length_fault(self, duration_s: float) -> str | None:
        if duration_s < self.min_s:
            return f"its speech lasts under {self.min_s:g} s"
        return f"its speech lasts over {self.max_s:g} s" if duration_s > self.max_s else None


def _enough_for(questions: int, waiting: deque[Passage]) -> Iterator[Passage]:
    while waiting and questions > 0:
        questions -= len(waiting[0].questions)
        yield waiting.popleft()


def _items(narration: Narration, context: PlanContext) -> Iterator[PlannedItem]:
    passage = narration.passage
    tags: dict[str, Tag] = {**passage.tags, "voice": voice_name(narration.script.voice)}
    if narration.verdict:
        tags["speech"] = narration.verdict
    for question in passage.questions:
        yield PlannedItem(
            id=f"{item_id(context.task, passage.name)}-{question.number}",
            task=context.task,
            question=question.text,
            choices=question.options,
            answer=question.options[question.answer],
            audio=(narration.clip,),
            tags=tags,
            group=passage.name,
            timeline=(Event(start_s=0, end_s=narration.duration_s, source=passage.name),),
            details=PassageDetails(spoken_text=narration.script.text),
            assignment=Narrated(speech=narration.signature),
        )


def _note_changed_speech(items: Sequence[PlannedItem], context: PlanContext) -> None:
    before = {item.group: item.audio for item in context.pinned}
    changed = {item.group for item in items if before.get(item.group, item.audio) != item.audio}
    if changed and not context.services.dry_run:
        context.note(
            f"the sound of {counted(len(changed), 'passage')} differs from the last build's"
        )
