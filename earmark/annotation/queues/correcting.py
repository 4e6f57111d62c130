"""Correcting an item's question, options, answer and reasoning."""

from earmark.annotation.queues import markup
from earmark.annotation.queues.queue import ANSWER_TITLES, Data, EditingQueue
from earmark.annotation.queues.submission import Submission, as_lines, kept_or_typed, tidy
from earmark.benchmark.answer_values import check_value, options_in
from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.item import Item
from earmark.formats.option_cells import check_options
from earmark.formats.value_cells import VALUE_KINDS, typed_value
from earmark.language.set_answers import stored_set
from earmark.tables.rows import Row

_NEEDS_QUESTION = markup.required("The question is empty. Type it in.")
_NEEDS_ANSWER = markup.required("The right answer is empty. Type it in.")
_NEEDS_WRONG = markup.required("Give at least one wrong option.")


class Correcting(EditingQueue):
    GUIDE = "Listen, then correct anything that is wrong by typing in its box."
    INSTRUCTIONS = (
        "The question must need the audio, and exactly one answer must fit.",
        "To change the right answer, swap its text with that of a wrong option.",
        "The reasoning should lead from what is heard to the right answer.",
    )

    def refusal(self, item: Item) -> str | None:
        return (
            "an editing request has rubrics instead of an answer" if item.kind == "edit" else None
        )

    def body(self, item: Item) -> tuple[str, ...]:
        if item.choices:
            is_set = item.kind == "set"
            right_title = "Right options, one per line" if is_set else "Right answer"
            needs_wrong = {} if is_set else _NEEDS_WRONG
            answer_boxes = markup.row(
                markup.box(right_title, "answer", "$answer", 4, **_NEEDS_ANSWER),
                markup.box("Wrong options, one per line", "wrong", "$wrong", 4, **needs_wrong),
            )
        else:
            answer_boxes = markup.box(ANSWER_TITLES[item.kind], "answer", "$answer", rows=8)
        return (
            markup.players(),
            markup.box("Question", "question", "$question", **_NEEDS_QUESTION),
            answer_boxes,
            markup.row(
                markup.box("Reasoning", "thinking", "$thinking", rows=5),
                markup.box("Cues, one per line", "cue", "$cue", rows=5),
            ),
            markup.decision(*self.DECISIONS),
        )

    def data(self, item: Item) -> Data:
        answer = item.answer or ""
        right = options_in(answer, item.choices) if item.kind == "set" else [answer]
        return {
            "question": item.question,
            "answer": as_lines(right) if item.choices else answer,
            "wrong": as_lines([choice for choice in item.choices if choice not in right]),
            "thinking": item.thinking or "",
            "cue": as_lines(item.cue or ()),
        }

    def edit(self, form: Submission, item: Item) -> Edit:
        if not form.text("question") or not form.text("answer"):
            raise ValueError("the question or the right answer is empty")
        typed: Data = {
            name: form.text(name)
            for name in ("question", "thinking", *(() if item.choices else ("answer",)))
            if form.text(name) != tidy(getattr(item, name))
        }
        typed["cue"] = kept_or_typed(item.cue or (), form.lines("cue"))
        if item.choices:
            read = _several_options if item.kind == "set" else _options
            typed["answer"], typed["choices"] = read(form, item)
        elif item.kind in VALUE_KINDS and "answer" in typed:
            typed["answer"] = typed_value(Row(0, {}), item.kind, typed["answer"])
            check_value(item.replace(answer=typed["answer"]))
        before = {"cue": item.cue or (), "answer": item.answer, "choices": item.choices}
        return Edit(**{name: value for name, value in typed.items() if value != before.get(name)})


def read_options(
    form: Submission, right_box: str, wrong_box: str, originals: tuple[str, ...]
) -> tuple[str, tuple[str, ...]]:
    """A right answer and the wrong ones, which must all differ."""
    typed = (as_lines([form.text(right_box)]), *form.lines(wrong_box))
    if not typed[0] or len(typed) < 2:
        raise ValueError("a right answer and at least one wrong option are needed")
    if repeated := [option for option in typed if typed.count(option) > 1]:
        raise ValueError(f"the option {repeated[0]!r} is there twice")
    right, *wrong = kept_or_typed(originals, typed)
    return right, tuple(wrong)


def _several_options(form: Submission, item: Item) -> tuple[str, tuple[str, ...]]:
    """A set's answer and its options. Those that are kept stay in their order."""
    right, wrong = (kept_or_typed(item.choices, form.lines(box)) for box in ("answer", "wrong"))
    check_options(typed := (*right, *wrong))
    choices = tuple(dict.fromkeys([*(each for each in item.choices if each in typed), *typed]))
    return stored_set(choice for choice in choices if choice in right), choices


def _options(form: Submission, item: Item) -> tuple[str, tuple[str, ...]]:
    """The answer and the options. The answer stays in place, to keep positions balanced."""
    answer, wrong = read_options(form, "answer", "wrong", item.choices)
    if sorted((answer, *wrong)) == sorted(item.choices):
        return answer, item.choices
    known = [text for text in (answer, item.answer) if text in item.choices]
    place = item.choices.index(known[0]) if known else 0
    return answer, (*wrong[:place], answer, *wrong[place:])
