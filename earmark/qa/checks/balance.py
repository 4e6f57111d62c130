"""Ways to score well without listening. Each check tries its own cues with the shortcut finder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

from pydantic import Field

from earmark.benchmark.item import Item
from earmark.core.digests import seeded_rank
from earmark.core.records import Settings
from earmark.evaluate.asking.protocol import load_protocol
from earmark.qa.check import Check
from earmark.qa.findings import Finding
from earmark.qa.shortcuts import cues
from earmark.qa.shortcuts.chance import is_declining
from earmark.qa.shortcuts.cues import OptionCue, Question
from earmark.qa.shortcuts.finder import (
    LEAST_QUESTIONS,
    Attempt,
    ItemAttempt,
    OptionAttempt,
    Shortcut,
)
from earmark.qa.shortcuts.topics import FORMAT, LENGTH, LEVEL, TIMING, is_about

#: A larger task is sampled. This many items show a gain of five points clearly.
_MOST_ITEMS = 2000
_SILENCE_LUFS = -70
_SILENCE_STEP_S = 0.05


class _Cue(NamedTuple):
    #: Its name in the details of a finding.
    name: str
    #: What a message calls it.
    description: str
    remedy: str


class _Significance(Settings):
    #: The probability that the check gives any false alarm.
    alpha: float = Field(0.01, gt=0, lt=1)


class _ShortcutCheck(Check, ABC):
    @abstractmethod
    def attempts(self, cases: Sequence[tuple[Item, Question]]) -> Iterator[tuple[_Cue, Attempt]]:
        """The cues to try on one task."""

    @abstractmethod
    def matters(self, shortcut: Shortcut) -> bool: ...

    def findings(self) -> Iterator[Finding]:
        tests = [
            (task, cue, attempt)
            for task, items in self.subject.tasks.items()
            if len(cases := self._cases(items)) >= LEAST_QUESTIONS
            for cue, attempt in self.attempts(cases)
            if attempt.is_possible
        ]
        for task, cue, attempt in tests:
            shortcut = attempt.shortcut(self.options.alpha / len(tests))  # Bonferroni's correction
            if shortcut and self.matters(shortcut):
                p_value = min(1, shortcut.p_value * len(tests))
                yield self.finding(
                    f"In {task}, {cue.description} predicts the answer. Without listening, it "
                    f"scores {shortcut.score:.1%} on {shortcut.questions:,} items, where chance is "
                    f"{shortcut.chance:.1%} (p ≤ {p_value:.2g}). For example, {shortcut.example}. "
                    f"{cue.remedy}",
                    task=task,
                    cue=cue.name,
                    score=round(shortcut.score, 4),
                    chance=round(shortcut.chance, 4),
                    questions=shortcut.questions,
                    p_value=round(p_value, 6),
                )

    def _cases(self, items: Sequence[Item]) -> list[tuple[Item, Question]]:
        """The task's multiple-choice items, each with the options that a guesser would consider."""
        items = [item for item in items if item.answer in item.choices]
        if len(items) > _MOST_ITEMS:
            items = sorted(items, key=lambda item: seeded_rank(0, item.id))[:_MOST_ITEMS]
        answers, cases = {item.answer for item in items}, []
        for item in items:
            catch = self.subject.traits(item).catch_option
            options = tuple(
                choice
                for choice in dict.fromkeys(item.choices)
                if choice != catch and (choice in answers or not is_declining(choice))
            )
            if item.answer in options and len(options) > 1:
                cases.append((item, Question(item.question, options, item.answer, item.group)))
        return cases


class _TextCheck(_ShortcutCheck):
    CUES: ClassVar[dict[_Cue, OptionCue]]

    class Options(_Significance):
        #: By how much a cue must beat chance to matter.
        least_gain: float = Field(0.05, ge=0, le=1)

    def attempts(self, cases: Sequence[tuple[Item, Question]]) -> Iterator[tuple[_Cue, Attempt]]:
        questions = [question for _, question in cases]
        for cue, signs_of in self.CUES.items():
            yield cue, OptionAttempt(questions, signs_of(questions))

    def matters(self, shortcut: Shortcut) -> bool:
        return bool(shortcut.score - shortcut.chance >= self.options.least_gain)


class AnswerPosition(_TextCheck):
    """Answers that favour one position."""

    CUES: ClassVar = {
        _Cue("position", "an option's position", "Shuffle the options."): cues.positions
    }

    def obstacle(self) -> str | None:
        rotates = load_protocol(self.subject.benchmark).ROTATES
        return "the protocol rotates the options" if rotates else None


class LongestOptionWins(_TextCheck):
    """Answers that tend to be the longest option, or the shortest."""

    CUES: ClassVar = {
        _Cue(
            "option length", "an option's length", "Make the wrong options as long as the answer."
        ): cues.lengths
    }


class ConstantAnswer(_TextCheck):
    """An option that is the answer too often, among the items that offer it."""

    CUES: ClassVar = {
        _Cue(
            "option text",
            "how often an option is right elsewhere",
            "Balance the answers, or report macro-F1 beside accuracy.",
        ): cues.texts
    }


class TextShortcut(_TextCheck):
    """An answer that a number's rank, or the words of the question and options, predict."""

    CUES: ClassVar = {
        _Cue(
            "numeric rank",
            "an option's rank among the numbers",
            "Choose the wrong numbers so that the answer has each rank equally often.",
        ): cues.numeric_ranks,
        _Cue(
            "option words", "an option's wording", "Use the same words in right and wrong options."
        ): cues.option_words,
        _Cue(
            "overlap",
            "an option's overlap with the question",
            "Let right and wrong options repeat the question's words equally.",
        ): cues.overlaps,
    }
    _QUESTION_WORDS = _Cue(
        "question words", "the question's wording", "Ask each question with each of its answers."
    )

    def attempts(self, cases: Sequence[tuple[Item, Question]]) -> Iterator[tuple[_Cue, Attempt]]:
        yield from super().attempts(cases)
        questions = [question for _, question in cases]
        yield self._QUESTION_WORDS, ItemAttempt(questions, cues.question_words(questions))


class _Facts(NamedTuple):
    """One value for each clip of an item. A fact that the item asks about is empty."""

    lengths_s: list[float]
    levels_lufs: list[float]
    silences_s: list[float]
    formats: list[str]


class AudioShortcut(_ShortcutCheck):
    """An answer that the clip's length, loudness, leading silence or format predicts."""

    NEEDS_AUDIO = True

    class Options(_Significance):
        #: The share of a guesser's mistakes that the cue must avoid to matter.
        least_effect: float = Field(0.2, ge=0, le=1)

    def attempts(self, cases: Sequence[tuple[Item, Question]]) -> Iterator[tuple[_Cue, Attempt]]:
        lengths_s, levels_lufs, silences_s, formats = zip(
            *(self._facts(item) for item, _ in cases), strict=True
        )
        for name, signs, remedy in (
            (
                "length",
                cues.amounts(lengths_s, "length", "s"),
                "Give all answers the same lengths.",
            ),
            (
                "loudness",
                cues.amounts(levels_lufs, "loudness", "LUFS"),
                "Bring the clips to one loudness, with loudness_lufs if the task has it.",
            ),
            (
                "leading silence",
                cues.amounts(silences_s, "leading silence", "s"),
                "Trim the silence at the start of the recordings.",
            ),
            ("format", formats, "Convert all clips to one sample rate, channel count and type."),
        ):
            known = [number for number, each in enumerate(signs) if each]
            attempt = ItemAttempt([cases[n][1] for n in known], [signs[n] for n in known])
            yield _Cue(name, f"a clip's {name}", remedy), attempt

    def matters(self, shortcut: Shortcut) -> bool:
        gain = shortcut.score - shortcut.chance
        return bool(gain >= self.options.least_effect * (1 - shortcut.chance))

    def _facts(self, item: Item) -> _Facts:
        traits, facts = self.subject.traits(item), _Facts([], [], [], [])
        asks_level = is_about(item, LEVEL) or traits.level_is_evidence
        for _, file, measured in self.subject.audio.measured(item):
            if not (is_about(item, LENGTH) or traits.length_is_a_condition):
                facts.lengths_s.append(round(file.shape.duration_s, 1))
            if not asks_level:
                facts.levels_lufs.append(round(measured.loudness_lufs or _SILENCE_LUFS))
            if not (is_about(item, TIMING) or is_about(item, LEVEL)):
                steps = round(measured.leading_silence_s / _SILENCE_STEP_S)
                facts.silences_s.append(round(steps * _SILENCE_STEP_S, 2))
            if not is_about(item, FORMAT):
                facts.formats.extend(
                    (
                        f"a sample rate of {file.shape.rate_hz:,} Hz",
                        f"a channel count of {file.shape.channels}",
                        f"a {file.path.suffix.lower()} file",
                    )
                )
        return facts
