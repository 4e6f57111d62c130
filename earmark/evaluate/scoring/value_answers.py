"""Asking for a number, a span or a set, and grading the reply."""

from collections.abc import Callable, Sequence

from earmark.benchmark.item import Item
from earmark.evaluate.reading.final_answer import concluding_sentence, final_answers
from earmark.evaluate.reading.several_options import read_options
from earmark.evaluate.scoring.results import Outcome, Result, Trial
from earmark.language.number_answers import (
    parse_number,
    parse_tolerance,
    read_number,
    within_tolerance,
)
from earmark.language.set_answers import f1_of_counts, parse_set, read_set, set_f1, stored_set
from earmark.language.span_answers import iou, parse_span, read_span
from earmark.models.prompt import Reply

METRIC_OF_VALUE = {"number": "within_tolerance", "span": "iou", "set": "set_f1"}

#: What a text was read as, and its score. None if it gives no value.
_Reading = tuple[str, float] | None


def request_for(item: Item, labels: Sequence[str] = ()) -> str:
    """The last line of the prompt."""
    if item.kind == "number":
        unit = f" The unit is {item.unit}." if item.unit else ""
        return f"Reply with one number and nothing else.{unit}"
    if item.kind == "span":
        return "Reply with the start and the end in seconds, as START-END, and nothing else."
    if labels:
        noun = "letters" if labels[0] == "A" else "numbers"
        return f"Reply with the {noun} of all the right options, separated by commas."
    return "Reply with a list, separated by commas, and nothing else."


def grade_value(trial: Trial, reply: Reply | None) -> Result:
    metric = METRIC_OF_VALUE[trial.item.kind]
    if reply is None or reply.error is not None:
        outcome: Outcome = "missing" if reply is None else "failed"
        return Result(trial, reply, outcome, further_scores={metric: 0.0})
    read, text = _READERS[trial.item.kind], final_answers(reply.text)[0]
    reading = read(text, trial)
    if not reading and (conclusion := concluding_sentence(text)):
        reading = read(conclusion, trial)
    # The last digits or entries may be missing from a reply that was cut short.
    if not reading or (reply.cut_short and reply.text.rstrip().endswith(text)):
        outcome = "cut_short" if reply.cut_short else "unparsed"
        return Result(trial, reply, outcome, further_scores={metric: 0.0})
    value, score = reading
    is_graded = trial.item.kind != "number"
    outcome = "answered" if is_graded else "correct" if score else "wrong"
    return Result(trial, reply, outcome, score, value, further_scores={metric: score})


def _number(text: str, trial: Trial) -> _Reading:
    item = trial.item
    if (value := read_number(text, item.unit, item.question)) is None:
        return None
    answers = (parse_number(answer, item.unit) for answer in item.answers)
    score = max(
        within_tolerance(answer, value, parse_tolerance(item.tolerance, answer, item.unit))
        for answer in answers
    )
    return f"{float(value):.15g} {item.unit or ''}".strip(), score


def _span(text: str, trial: Trial) -> _Reading:
    if (span := read_span(text, trial.item.question)) is None:
        return None
    return str(span), max(iou(parse_span(answer), span) for answer in trial.item.answers)


def _set(text: str, trial: Trial) -> _Reading:
    answer, choices = parse_set(trial.answer or "[]"), trial.prompt.choices
    if choices:
        chosen = read_options(text, choices, trial.item.question)
        if chosen is None:
            return None
        shared = len({*answer} & {*chosen})
        return stored_set(chosen), f1_of_counts(shared, len({*answer}), len({*chosen}))
    entries = read_set(text, answer)
    return None if entries is None else (stored_set(entries), set_f1(answer, entries))


_READERS: dict[str, Callable[[str, Trial], _Reading]] = {
    "number": _number,
    "span": _span,
    "set": _set,
}
