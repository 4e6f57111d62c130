"""`scr`: reading comprehension turned into listening, with one clip for a passage's questions."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from earmark.audio.store import ClipPlan
from earmark.benchmark.item import Event, Tag, item_id
from earmark.benchmark.planned import PlannedItem
from earmark.builders.audiomarathon.narration import Narration, Narrator, SpeechCheck, voice_name
from earmark.builders.audiomarathon.settings import CorpusTask, Extent
from earmark.builders.audiomarathon.splicing import prepared_parts
from earmark.builders.builder import PlanContext
from earmark.builders.options import OptionDealer
from earmark.builders.selection import in_turns
from earmark.core.errors import counted
from earmark.corpora.passages import Passage, Question, read_passages
from earmark.models.speech.piper import Piper
from earmark.models.speech.speaking import AnyEngine

_PARAGRAPH = r"(?<![a-z])(?:paragraphs?|paras?)(?![a-z])"
_ONLY_ON_THE_PAGE = re.compile(
    rf"under-?lin(?:ed|ing|e\b)|{_PARAGRAPH}|\bitalic"
    r"|\bin bold\b|\bbold(?:ed|-?faced)? (?:word|phrase)"
    r"|\(lines? \d|\bin lines? \d|\bin the blank\b|\b(?:following|which) (?:pictures?|diagrams?)\b",
    re.IGNORECASE,
)
_NAMES_OTHER_OPTIONS = re.compile(
    r"(?i:\b(?:all|none|both|neither|either|any)\b.*\babove\b)|\b[A-D] ?(?:,|&|and|n?or) ?[A-D]\b"
)


class Comprehension(Extent, CorpusTask):
    speech: AnyEngine = Field(default_factory=Piper)
    #: Have a recogniser read each passage back.
    check: SpeechCheck | None = None

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        narrator = Narrator(self.speech, context)
        passages = _askable(read_passages(self.corpus, self.path, self.only), context)
        narrations = self._narrated(self._promising(passages, narrator, context), narrator, context)
        if hours := sum(narrator.estimated_s) / 3600:
            to_speak = counted(len(narrator.estimated_s), "passage")
            context.note(f"{to_speak} would be spoken, an estimated {hours:.2f} h")
        verdicts = narrator.verdicts(narrations, self.check) if self.check else {}
        items = list(self._items(narrations, verdicts, context))
        if self.count and 0 < len(items) < self.count:
            context.note(f"the corpus yields {len(items):,} of the {self.count:,} items asked for")
        _note_changed_speech(items, context)
        yield from sorted(_with_balanced_keys(items, context), key=lambda item: item.id)

    def _promising(
        self, passages: Iterable[Passage], narrator: Narrator, context: PlanContext
    ) -> deque[Passage]:
        """In the order of selection: last build's first, and the levels in turn."""
        promising = []
        for passage in passages:
            if narrator.could_last(passage, self.min_s, self.max_s):
                promising.append(passage)
            else:
                reason = f"its text is far too short or long for {self.min_s:g}-{self.max_s:g} s"
                context.leave_out(passage.name, reason, "unused")
        promising.sort(key=lambda passage: context.rank("selection", passage.name))
        pinned = {item.group for item in context.pinned}
        in_order = in_turns(promising, lambda passage: passage.tags.get("level"))
        return deque(sorted(in_order, key=lambda passage: passage.name not in pinned))

    def _narrated(
        self, waiting: deque[Passage], narrator: Narrator, context: PlanContext
    ) -> list[Narration]:
        """Speaks no more than `count` needs, in rounds, since lengths are known only afterwards."""
        lacking = self.count or sum(len(passage.questions) for passage in waiting)
        kept = []
        while waiting and lacking:
            batch, questions = [], 0
            while waiting and questions < lacking:
                batch.append(waiting.popleft())
                questions += len(batch[-1].questions)
            for narration in narrator.narrate(batch):
                passage, duration_s = narration.passage, narration.span.shape.duration_s
                if self.min_s <= duration_s <= self.max_s:
                    kept.append(replace(narration, passage=self._cut(passage, lacking, context)))
                    lacking -= len(kept[-1].passage.questions)
                else:
                    limit = (
                        f"under {self.min_s:g}"
                        if duration_s < self.min_s
                        else f"over {self.max_s:g}"
                    )
                    context.leave_out(passage.name, f"spoken, it lasts {limit} s", "unused")
        for passage in waiting:
            context.leave_out(
                passage.name, f"the task has its count of {self.count:,} items", "unused"
            )
        return kept

    def _cut(self, passage: Passage, most: int, context: PlanContext) -> Passage:
        for question in passage.questions[most:]:
            reason = f"the task has its count of {self.count:,} items"
            context.leave_out(_name_of(passage, question), reason, "unused")
        return replace(passage, questions=passage.questions[:most])

    def _items(
        self, narrations: Sequence[Narration], verdicts: dict[str, str], context: PlanContext
    ) -> Iterator[PlannedItem]:
        prepared = prepared_parts((narration.span for narration in narrations), self, context)
        for narration in narrations:
            passage, recipe = narration.passage, prepared[narration.span]
            clip = ClipPlan(recipe=recipe, encoding=self.encoding, sources=(passage.name,))
            tags: dict[str, Tag] = {**passage.tags, "voice": voice_name(narration.script.voice)}
            if passage.name in verdicts:
                tags["speech"] = verdicts[passage.name]
            for question in passage.questions:
                yield PlannedItem(
                    id=f"{item_id(context.task, passage.name)}-{question.number}",
                    task=context.task,
                    question=question.text,
                    choices=question.options,
                    answer=question.options[question.answer],
                    audio=(clip,),
                    tags=tags,
                    group=passage.name,
                    timeline=(
                        Event(start_s=0, end_s=recipe.shape.duration_s, source=passage.name),
                    ),
                    details={"spoken_text": narration.script.text},
                )


def _askable(passages: Iterable[Passage], context: PlanContext) -> Iterator[Passage]:
    first_with: dict[str, str] = {}
    for passage in passages:
        if passage.fault:
            context.leave_out(passage.name, passage.fault, "unusable")
            continue
        questions = []
        for question in passage.questions:
            if reason := _why_unaskable(question):
                context.leave_out(_name_of(passage, question), reason, "unused")
            else:
                questions.append(question)
        if not questions:
            context.leave_out(passage.name, "it has no question that can be asked", "unused")
        elif (first := first_with.setdefault(passage.text, passage.name)) != passage.name:
            context.leave_out(passage.name, f"it has the same text as {first}", "unused")
        else:
            yield replace(passage, questions=tuple(questions))


def _why_unaskable(question: Question) -> str | None:
    if _ONLY_ON_THE_PAGE.search(question.text) or any(
        re.search(rf"{_PARAGRAPH}\.? ?\d", option, re.IGNORECASE) for option in question.options
    ):
        return "it asks about underlining, paragraphs or pictures, which cannot be heard"
    if not all((question.text, *question.options)):
        return "the question or one of its options is empty"
    if len(set(question.options)) < len(question.options):
        return "two of its options are the same"
    return None


def _name_of(passage: Passage, question: Question) -> str:
    return f"{passage.name}, question {question.number}"


def _with_balanced_keys(
    items: Sequence[PlannedItem], context: PlanContext
) -> Iterator[PlannedItem]:
    """Options such as "Both A and B" stay where they are, and the other items make up for them."""
    pinned = {item.id: item.choices for item in context.pinned}
    dealer, free = OptionDealer(), []
    for item in items:
        if not any(map(_NAMES_OTHER_OPTIONS.search, item.choices)):
            if sorted(pinned.get(item.id, ())) != sorted(item.choices):
                free.append(item)
                continue
            item = item.replace(choices=pinned[item.id])
        dealer.keep(item.choices, item.answer or "")
        yield item
    for item in sorted(free, key=lambda item: context.rank("options", item.id)):
        wrong = [choice for choice in item.choices if choice != item.answer]
        generator = context.random(item.id)
        yield item.replace(choices=dealer.deal(item.answer or "", wrong, len(wrong) + 1, generator))


def _note_changed_speech(items: Sequence[PlannedItem], context: PlanContext) -> None:
    """A server need not say the same thing twice, which shows once the cache is lost."""
    before = {item.group: item.audio for item in context.pinned}
    changed = {item.group for item in items if before.get(item.group, item.audio) != item.audio}
    if changed and not context.services.dry_run:
        context.note(
            f"the sound of {counted(len(changed), 'passage')} differs from the last build's"
        )
