"""Which of a passage's questions a listener can answer, and the order of their options."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from earmark.benchmark.option_order import order_dependent_options
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.options import OptionDealer
from earmark.core.digests import digest_of
from earmark.corpora.passages import Passage, PassageQuestion
from earmark.suites.audiomarathon.builder.assignments import SourceOrder

_PARAGRAPH = r"(?<![a-z])(?:paragraphs?|paras?)(?![a-z])"
_ONLY_ON_THE_PAGE = re.compile(
    rf"under-?lin(?:ed|ing|e\b)|{_PARAGRAPH}|\bitalic"
    r"|\bin bold\b|\bbold(?:ed|-?faced)? (?:word|phrase)"
    r"|\(lines? \d|\bin lines? \d|\bin the blank\b|\b(?:following|which) (?:pictures?|diagrams?)\b",
    re.IGNORECASE,
)


def askable(passages: Iterable[Passage], context: PlanContext) -> Iterator[Passage]:
    first_with: dict[str, str] = {}
    for passage in passages:
        if passage.fault:
            context.leave_out(passage.name, passage.fault, "unusable")
            continue
        questions = []
        for question in passage.questions:
            if reason := _reason_not_to_ask(question):
                context.leave_out(question_name(passage, question), reason, "unused")
            else:
                questions.append(question)
        if not questions:
            context.leave_out(passage.name, "it has no question that can be asked", "unused")
        elif (first := first_with.setdefault(passage.text, passage.name)) != passage.name:
            context.leave_out(passage.name, f"it has the same text as {first}", "unused")
        else:
            yield replace(passage, questions=tuple(questions))


def _reason_not_to_ask(question: PassageQuestion) -> str | None:
    if _ONLY_ON_THE_PAGE.search(question.text) or any(
        re.search(rf"{_PARAGRAPH}\.? ?\d", option, re.IGNORECASE) for option in question.options
    ):
        return "it asks about underlining, paragraphs or pictures, which cannot be heard"
    if not all((question.text, *question.options)):
        return "the question or one of its options is empty"
    if len(set(question.options)) < len(question.options):
        return "two of its options are the same"
    return None


def question_name(passage: Passage, question: PassageQuestion) -> str:
    return f"{passage.name}, question {question.number}"


def with_balanced_answers(
    items: Sequence[PlannedItem], context: PlanContext
) -> Iterator[PlannedItem]:
    """Shuffle the options so that the answers are spread evenly over the positions.

    An item with an option such as "Both A and B" keeps its order, and the others compensate.
    """
    previous = {item.id: item for item in context.pinned}
    dealer, free = OptionDealer(), []
    for item in items:
        if is_fixed := bool(order_dependent_options(item.choices)):
            item = item.assigned(SourceOrder(option_order=digest_of(item.choices)))
        if (earlier := previous.get(item.id)) and _has_same_options(item, earlier):
            item = item.replace(choices=earlier.choices)
        elif not is_fixed:
            free.append(item)
            continue
        dealer.keep(item.choices, item.answer or "")
        yield item
    for item in sorted(free, key=lambda item: context.rank("options", item.id)):
        wrong = [choice for choice in item.choices if choice != item.answer]
        generator = context.random(item.id)
        yield item.replace(choices=dealer.deal(item.answer or "", wrong, len(wrong) + 1, generator))


def _has_same_options(item: PlannedItem, earlier: PlannedItem) -> bool:
    """If the source reorders options that refer to each other, they mean something else."""
    noted = SourceOrder.of(earlier).option_order
    is_reordered = noted not in (None, digest_of(item.choices))
    return sorted(item.choices) == sorted(earlier.choices) and not is_reordered
