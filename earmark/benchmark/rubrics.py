"""The two kinds of rubric by which a judge scores a reply."""

from earmark.core.records import Record


class ScoringPoint(Record):
    """Something that good reasoning contains."""

    name: str
    scoring_point: str
    note: str = ""
    #: The scores that a judge may give.
    choices: tuple[int, ...] = (0, 1)


class RubricQuestion(Record):
    """A multiple-choice question about an edited clip."""

    category: str
    question: str
    right_choice: str
    wrong_choices: tuple[str, ...]


Rubric = ScoringPoint | RubricQuestion
