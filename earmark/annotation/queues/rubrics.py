"""Editing, adding and deleting rubrics, of either kind."""

from collections.abc import Sequence

from earmark.annotation.queues import markup
from earmark.annotation.queues.correcting import read_options
from earmark.annotation.queues.markup import entry, nth
from earmark.annotation.queues.queue import Data, EditingQueue, answer_passages, request_of
from earmark.annotation.queues.submission import Submission, as_lines, tidy
from earmark.benchmark.decisions.corrections import Edit
from earmark.benchmark.item import Item
from earmark.benchmark.rubrics.audio_references import reference_faults
from earmark.benchmark.rubrics.rubric import CATEGORIES, Rubric, RubricQuestion, ScoringPoint

_DELETE, _ADD = "Delete this rubric", "Add rubrics"
_BLANKS = 5
_BLANK_QUESTION = RubricQuestion(
    category=CATEGORIES[0], question="", right_choice="", wrong_choices=()
)
_BLANK_POINT = ScoringPoint(name="", scoring_point="")


class EditingRubrics(EditingQueue):
    GUIDE = "Listen, then reword, delete and add rubrics until they cover the item."
    INSTRUCTIONS = (
        "Together, the rubrics should cover everything that matters. Each rubric asks about one "
        "thing that can be heard. It asks for a fact, not an opinion, and does not follow from "
        "another rubric.",
        "For an edit, Instruction Following asks whether the change was made, and Consistency "
        "whether the rest stayed the same. The judge never sees the instruction.",
        "Refer to a clip as <audio output> or <audio input1>, and to a part of it as <audio "
        "output[1.5s:3s]>.",
    )

    def refusal(self, item: Item) -> str | None:
        return None if item.rubrics or item.kind == "edit" else "it has no rubrics"

    def body(self, item: Item) -> tuple[str, ...]:
        boxes = _point_boxes if _has_points(item) else _question_boxes
        delete = markup.choices(nth("delete"), {_DELETE: ""}, choice="multiple")
        return (
            markup.question(),
            markup.players(),
            markup.passages("facts"),
            markup.repeated("old", markup.view("box", *boxes("old"), delete)),
            markup.choices("add", {_ADD: "a"}, choice="multiple"),
            markup.when("add", _ADD, markup.repeated("new", markup.view("box", *boxes("new")))),
            markup.decision(*self.DECISIONS),
        )

    def data(self, item: Item) -> Data:
        return {
            "question": request_of(item),
            "facts": list(answer_passages(item.replace(rubrics=None))),
            "old": [_shown(r, f"Rubric {n}") for n, r in enumerate(item.rubrics or (), 1)],
            "new": [_shown(_blank(item), "New rubric")] * _BLANKS,
        }

    def marks(self, item: Item) -> list[Data]:
        rows = {"old": item.rubrics or (), "new": (_blank(item),) * _BLANKS}
        return [
            {
                "from_name": f"{name}_category_{position}",
                "to_name": markup.ANCHOR,
                "type": "choices",
                "value": {"choices": [rubric.category]},
            }
            for name, rubrics in rows.items()
            for position, rubric in enumerate(rubrics)
            if isinstance(rubric, RubricQuestion)
        ]

    def edit(self, form: Submission, item: Item) -> Edit:
        rubrics = [
            _read(form, "old", position, rubric)
            for position, rubric in enumerate(item.rubrics or ())
            if not form.ticked(f"delete_{position}", [_DELETE])
        ]
        rubrics += [
            _read(form, "new", position, _blank(item))
            for position in range(_BLANKS)
            if any(form.text(f"new_{box}_{position}") for box in ("text", "right", "wrong", "name"))
        ]
        if not rubrics:
            raise ValueError("no rubric is left; keep one, or choose Beyond repair")
        if item.kind == "edit":
            _check_references([r for r in rubrics if r not in (item.rubrics or ())], item)
        return Edit(rubrics=None if tuple(rubrics) == item.rubrics else tuple(rubrics))


def _check_references(typed: Sequence[Rubric], item: Item) -> None:
    durations_s = [clip.duration_s for clip in item.audio]
    for rubric in typed:
        if isinstance(rubric, RubricQuestion):
            for fault in reference_faults(rubric, durations_s):
                raise ValueError(f"the rubric “{rubric.question}”: {fault}")


def _has_points(item: Item) -> bool:
    return item.kind != "edit" and all(isinstance(r, ScoringPoint) for r in item.rubrics or ())


def _blank(item: Item) -> Rubric:
    return _BLANK_POINT if _has_points(item) else _BLANK_QUESTION


def _box(rows: str, title: str, field: str, height: int = 2) -> str:
    return markup.box(title, nth(f"{rows}_{field}"), entry(rows, field), height)


def _question_boxes(rows: str) -> tuple[str, ...]:
    category = markup.tag(
        "Choices",
        name=nth(f"{rows}_category"),
        toName=markup.ANCHOR,
        value=entry(rows, "categories"),
        choice="single-radio",
        showInline="true",
    )
    return (
        markup.row(
            _box(rows, entry(rows, "title"), "text", 3),
            _box(rows, "Right answer", "right", 3),
            _box(rows, "Wrong options, one per line", "wrong", 3),
        ),
        category,
    )


def _point_boxes(rows: str) -> tuple[str, ...]:
    return (
        markup.row(
            _box(rows, entry(rows, "title"), "name", 3),
            _box(rows, "What good reasoning contains", "text", 3),
            _box(rows, "Note for the judge", "hint", 3),
        ),
    )


def _categories(rubric: RubricQuestion) -> list[str]:
    return list(dict.fromkeys([*CATEGORIES, rubric.category]))


def _shown(rubric: Rubric, title: str) -> Data:
    if isinstance(rubric, ScoringPoint):
        texts = {"name": rubric.name, "text": rubric.scoring_point, "hint": rubric.note}
        return {"title": f"{title}: name", **texts}
    return {
        "title": f"{title}: question",
        "text": rubric.question,
        "right": as_lines([rubric.right_choice]),
        "wrong": as_lines(rubric.wrong_choices),
        "categories": [{"value": category} for category in _categories(rubric)],
    }


def _read(form: Submission, rows: str, position: int, before: Rubric) -> Rubric:
    def control(field: str) -> str:
        return f"{rows}_{field}_{position}"

    def text(field: str, original: str) -> str:
        return original if (typed := form.text(control(field))) == tidy(original) else typed

    try:
        if not form.text(control("text")):
            raise ValueError("its text is empty")
        if isinstance(before, ScoringPoint):
            return before.replace(
                name=text("name", before.name),
                scoring_point=text("text", before.scoring_point),
                note=text("hint", before.note),
            )
        originals = (before.right_choice, *before.wrong_choices)
        right, wrong = read_options(form, control("right"), control("wrong"), originals)
        ticked = form.ticked(control("category"), _categories(before))
    except ValueError as error:
        which = "rubric" if rows == "old" else "new rubric"
        raise ValueError(f"{which} {position + 1}: {error}") from error
    after = before.replace(
        category=ticked[0] if ticked else before.category,
        question=text("text", before.question),
        right_choice=right,
        wrong_choices=wrong,
    )
    # A signal check is valid only for its original question and right choice.
    is_same = (after.question, after.right_choice) == (before.question, before.right_choice)
    return after if is_same else after.replace(check=None)
