"""The base classes of the review queues, and the passages that their pages show."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from earmark.annotation.queues import markup
from earmark.annotation.queues.submission import Submission
from earmark.annotation.verdicts.verdict import Decision, Judgement
from earmark.benchmark.answer_values import accepted_answers, options_in
from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.rubrics.rubric import Rubric, ScoringPoint
from earmark.evaluate.asking.option_labels import labelled_options

Data = dict[str, Any]

# An item may have further references, such as stems, which only a signal check needs.
_SHOWN_REFERENCES = ("target", "uncut")
#: The title of a box in which an answer of each kind is typed.
ANSWER_TITLES = {
    "transcript": "Transcript",
    "edit": "Answer",
    "open": "Answer",
    "number": "Number",
    "span": "Span in seconds, such as 1.5-3.2",
    "set": "Entries of the list",
}


class Queue(ABC):
    #: The line at the top of the page, and what its instructions button shows.
    GUIDE: ClassVar[str]
    INSTRUCTIONS: ClassVar[tuple[str, ...]]
    #: The page's options other than those that every page has, and what each means.
    DECISIONS: ClassVar[Mapping[str, Decision]] = {}

    def refusal(self, item: Item) -> str | None:
        """The reason why this queue cannot show the item, or None if it can."""
        return None

    def page(self, item: Item) -> str:
        """The labelling config. Items with the same one can share a project."""
        return markup.page(self.GUIDE, *self.body(item))

    @abstractmethod
    def body(self, item: Item) -> tuple[str, ...]:
        """What the page shows between the guide line and the note box."""

    @abstractmethod
    def data(self, item: Item) -> Data:
        """The texts that the page's markup refers to."""

    def clips(self, item: Item) -> list[tuple[str, Clip]]:
        """The clips to play, with their titles."""
        shown = [(n, c) for n, c in (item.references or {}).items() if n in _SHOWN_REFERENCES]
        return heard_clips(item) + [(name.capitalize(), clip) for name, clip in shown]

    def marks(self, item: Item) -> list[Data]:
        """What is already drawn or ticked when the page opens, in the form of a result."""
        return []

    def read(self, form: Submission, item: Item) -> Judgement:
        """The decision on a submitted page. Raises ValueError if the page is invalid."""
        chosen = form.chosen("decision", [*self.DECISIONS, markup.BROKEN])
        return Judgement(
            decision=self.DECISIONS.get(chosen, "broken"), note=form.text("note") or None
        )


class EditingQueue(Queue):
    """A queue in which the annotator corrects the item, or confirms that it is already right."""

    DECISIONS: ClassVar[Mapping[str, Decision]] = {
        "Right as it now stands": "approved",
        "Beyond repair": "dropped",
    }

    @abstractmethod
    def edit(self, form: Submission, item: Item) -> Edit:
        """The submitted fields that differ from the item."""

    def read(self, form: Submission, item: Item) -> Judgement:
        judgement = super().read(form, item)
        if judgement.objects or (edit := self.edit(form, item)) == Edit():
            return judgement
        return judgement.replace(decision="edited", edit=edit)


def heard_clips(item: Item) -> list[tuple[str, Clip]]:
    noun = "Input" if item.kind == "edit" else "Clip"
    if len(item.audio) == 1:
        return [(noun, item.audio[0])]
    return [(f"{noun} {number}", clip) for number, clip in enumerate(item.audio, 1)]


def passage(title: str, text: str) -> Data:
    return {"title": title, "text": text}


def request_of(item: Item) -> str:
    """The question, or every turn of an editing request."""
    if not item.turns or len(item.turns) == 1:
        return item.turns[0].instruction if item.turns else item.question
    return "\n".join(f"Turn {n}: {turn.instruction}" for n, turn in enumerate(item.turns, 1))


def answer_passages(item: Item) -> Iterator[Data]:
    """The options with the answer marked, and everything else that an approval confirms."""
    if item.choices:
        right = options_in(item.answer, item.choices)
        options = zip(labelled_options(item.choices), item.choices, strict=True)
        lines = (f"{text}{'  ✔ answer' if choice in right else ''}" for text, choice in options)
        yield passage("Options", "\n".join(lines))
    if item.answer is not None and item.answer not in item.choices:
        headings = {"choice": "Answer (not among the options)", "open": "Accepted answers"}
        yield passage((ANSWER_TITLES | headings)[item.kind], accepted_answers(item))
    if item.thinking:
        yield passage("Reasoning", item.thinking)
    if item.cue:
        yield passage("Cues", "\n".join(item.cue))
    for number, rubric in enumerate(item.rubrics or (), 1):
        yield _rubric_passage(number, rubric)


def _rubric_passage(number: int, rubric: Rubric) -> Data:
    if isinstance(rubric, ScoringPoint):
        text = f"{rubric.scoring_point}\n{rubric.note}".strip()
        return passage(f"Rubric {number}: {rubric.name}", text)
    lines = [rubric.question, f"✔ {rubric.right_choice}", *(f"✘ {c}" for c in rubric.wrong_choices)]
    return passage(f"Rubric {number}: {rubric.category}", "\n".join(lines))
