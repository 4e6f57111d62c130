"""The two kinds of rubric by which a judge scores a reply."""

from earmark.core.records import Record, added_field

FOLLOWING, CONSISTENCY = "Instruction Following", "Consistency"
CATEGORIES = (FOLLOWING, CONSISTENCY)
#: By convention this is the last wrong choice. It keeps its place when the others are shuffled.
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
    that the clip contains nothing except the item's stems.
    """

    #: Versions of one sound. Their total level in the clip, relative to the stems themselves, must
    #: lie between the bounds.
    stems: tuple[str, ...] = ()
    lowest_db: float | None = None
    highest_db: float | None = None
    #: Stems that must be gone, such as the sound before its pitch was changed.
    instead_of: tuple[str, ...] = ()
    #: Stems that the edit does not change. Levels are measured relative to them, so the overall
    #: volume of the clip does not matter.
    beside: tuple[str, ...] = ()
    #: Whether a listener could give the right answer for a clip of pure noise too, as for a sound
    #: that must be gone. The measurement fails such a clip all the same.
    may_hold_for_noise: bool = added_field(False)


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
