"""The two kinds of rubric by which a judge scores a reply."""

from earmark.core.records import Record

FOLLOWING, CONSISTENCY = "Instruction Following", "Consistency"
CATEGORIES = (FOLLOWING, CONSISTENCY)
#: By custom the last wrong choice, which keeps its place when the others are shuffled.
NONE_OF_THE_ABOVE = "None of the above"


class ScoringPoint(Record):
    """Something that good reasoning contains."""

    name: str
    scoring_point: str
    note: str = ""
    #: The scores that a judge may give.
    choices: tuple[int, ...] = (0, 1)


class SignalCheck(Record):
    """What makes a rubric's right choice true, as a measurement of the edited clip.

    The names are those of stems in the item's `references`. With no `stems`, the check asks only
    that the clip hold nothing but the item's stems.
    """

    #: Forms of one sound, whose summed level against the stems' own must lie between the bounds.
    stems: tuple[str, ...] = ()
    lowest_db: float | None = None
    highest_db: float | None = None
    #: Stems that must be gone, such as the sound before its pitch was changed.
    instead_of: tuple[str, ...] = ()
    #: Stems that the edit leaves alone. Levels count from theirs, so the clip's volume is free.
    beside: tuple[str, ...] = ()


class RubricQuestion(Record):
    """A multiple-choice question about an edited clip."""

    category: str
    question: str
    right_choice: str
    wrong_choices: tuple[str, ...]
    check: SignalCheck | None = None

    @property
    def choices(self) -> tuple[str, ...]:
        return (self.right_choice, *self.wrong_choices)


Rubric = ScoringPoint | RubricQuestion
