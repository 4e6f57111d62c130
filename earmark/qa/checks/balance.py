"""Ways to score well without listening. Only statistically significant ones are reported."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import ClassVar

from pydantic import Field

from earmark.benchmark.item import Item
from earmark.core.records import Settings
from earmark.evaluate.protocol import load_protocol
from earmark.qa.chance import HitCount, p_text, real_options
from earmark.qa.check import Check
from earmark.qa.findings import Finding
from earmark.qa.subject import grouped
from earmark.qa.topics import LENGTH, LEVEL, is_about
from earmark.qa.wording import quoted

#: Fewer tries than this could hardly be significant, and would only make the correction for
#: multiple tests stricter.
_LEAST_TRIES = 8
_LEAST_ITEMS_PER_ANSWER = 5


class _Significance(Settings):
    #: The probability of any false alarm from the check, over all tasks.
    alpha: float = Field(0.01, gt=0, lt=1)


class _Strategies(Check, ABC):
    REMEDY: ClassVar[str]

    class Options(_Significance):
        #: By how much a strategy must beat chance to matter.
        least_gain: float = Field(0.05, ge=0, le=1)

    @abstractmethod
    def picks(self, item: Item) -> Iterator[tuple[str, str]]:
        """The name of each strategy that applies to the item, and the option that it picks."""

    def findings(self) -> Iterator[Finding]:
        tallies: dict[tuple[str, str], HitCount] = defaultdict(HitCount)
        for item in self.subject.items:
            if item.answer in item.choices:
                chance = 1 / len(real_options(item))
                for strategy, pick in self.picks(item):
                    tallies[item.task, strategy].add(pick == item.answer, chance, item.group)
        tested = {case: tally for case, tally in tallies.items() if tally.tries >= _LEAST_TRIES}
        for (task, strategy), tally in tested.items():
            p_value = tally.p_value * len(tested)  # Bonferroni's correction
            if (
                p_value < self.options.alpha
                and tally.rate - tally.chance >= self.options.least_gain
            ):
                yield self.finding(
                    f"In {task}, {strategy} is right on {tally}; {p_text(p_value)}. {self.REMEDY}",
                    task=task,
                )


class _OfVaryingOptions(_Strategies):
    """Skips items that share their options. There, these strategies equal a constant answer."""

    def findings(self) -> Iterator[Finding]:
        self._sharing = Counter((item.task, item.choices) for item in self.subject.items)
        return super().findings()

    def is_fixed(self, item: Item) -> bool:
        return 2 * self._sharing[item.task, item.choices] > len(self.subject.tasks[item.task])


class AnswerPosition(_OfVaryingOptions):
    """Answers that favour one position."""

    REMEDY = "Shuffle the options."

    def obstacle(self) -> str | None:
        rotates = load_protocol(self.subject.benchmark).ROTATES
        return "the protocol rotates the options" if rotates else None

    def picks(self, item: Item) -> Iterator[tuple[str, str]]:
        for number, choice in enumerate(() if self.is_fixed(item) else item.choices, 1):
            yield f"always picking option {number}", choice


class LongestOptionWins(_OfVaryingOptions):
    """Answers that tend to be the longest option, or the shortest."""

    REMEDY = "Make the wrong options as long as the answer."

    def picks(self, item: Item) -> Iterator[tuple[str, str]]:
        options = real_options(item)
        lengths = [len(option.strip()) for option in options]
        for name, length in (("longest", max(lengths)), ("shortest", min(lengths))):
            if lengths.count(length) == 1 and not self.is_fixed(item):
                yield f"always picking the {name} option", options[lengths.index(length)]


class ConstantAnswer(_Strategies):
    """An option that is the answer too often, among the items that offer it."""

    REMEDY = "Balance the answers, or report macro-F1 beside accuracy."

    def picks(self, item: Item) -> Iterator[tuple[str, str]]:
        for choice in dict.fromkeys(item.choices):
            yield f"answering {quoted(choice.strip())} wherever it is offered", choice


class AudioShortcut(Check):
    """An answer that the clip's length, loudness or format predicts."""

    NEEDS_AUDIO = True

    class Options(_Significance):
        #: The share of the variation that the answer must explain: epsilon or Cramér's V, squared.
        least_effect: float = Field(0.2, ge=0, le=1)

    def findings(self) -> Iterator[Finding]:
        tests = [
            (task, *test)
            for task, items in self.subject.tasks.items()
            for test in self._tests(items)
        ]
        for task, feature, evidence, effect, p_value in tests:
            p_value *= len(tests)
            if p_value < self.options.alpha and effect >= self.options.least_effect:
                yield self.finding(
                    f"In {task}, a clip's {feature} predicts its answer: {evidence} (effect size "
                    f"{effect:.2f}; {p_text(p_value)}). Make the {feature} independent of the "
                    "answer.",
                    task=task,
                )

    def _tests(self, items: Sequence[Item]) -> Iterator[tuple[str, str, float, float]]:
        """Each feature, its evidence, effect size and p-value."""
        # One item for each group and answer, since a group's items resemble each other.
        independent = {(i.group, i.answer): i for i in items if i.answer in i.choices}.values()
        lengths_s, levels_lufs, formats = [], [], []
        for item in independent:
            if not (measured := list(self.subject.audio.measured(item))):
                continue
            answer, (_, file, measurements) = item.answer or "", measured[0]
            rate_hz, channels, _ = file.shape
            formats.append((answer, f"{rate_hz:,} Hz, {channels} ch {file.path.suffix.lower()}"))
            if not (is_about(item, LENGTH) or self.subject.traits(item).length_is_a_condition):
                lengths_s.append(
                    (answer, round(sum(f.shape.duration_s for _, f, _ in measured), 1))
                )
            if measurements.loudness_lufs is not None and not is_about(item, LEVEL):
                levels_lufs.append((answer, round(measurements.loudness_lufs)))
        yield from _rank_test("length", "s", lengths_s)
        yield from _rank_test("loudness", "LUFS", levels_lufs)
        yield from _format_test(formats)


def _rank_test(
    feature: str, unit: str, pairs: Sequence[tuple[str, float]]
) -> Iterator[tuple[str, str, float, float]]:
    classes = {
        answer: [value for _, value in each]
        for answer, each in grouped(pairs, lambda pair: pair[0]).items()
        if len(each) >= _LEAST_ITEMS_PER_ANSWER
    }
    if len(classes) < 2 or len({value for each in classes.values() for value in each}) < 2:
        return
    from scipy.stats import kruskal

    statistic, p_value = kruskal(*classes.values())
    medians = sorted((median(values), answer) for answer, values in classes.items())
    evidence = " and ".join(
        f"{value:g} {unit} for {quoted(answer)}" for value, answer in (medians[0], medians[-1])
    )
    count = sum(map(len, classes.values()))
    yield feature, f"the median is {evidence}", statistic / (count - 1), p_value


def _format_test(pairs: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str, float, float]]:
    sizes = Counter(answer for answer, _ in pairs)
    pairs = [pair for pair in pairs if sizes[pair[0]] >= _LEAST_ITEMS_PER_ANSWER]
    # Rare formats would break the test's approximation; `audio-format` reports those.
    shares = Counter(form for _, form in pairs)
    counts = Counter(pair for pair in pairs if shares[pair[1]] >= _LEAST_ITEMS_PER_ANSWER)
    answers, forms = sorted({answer for answer, _ in counts}), sorted({form for _, form in counts})
    if min(len(answers), len(forms)) < 2:
        return
    from scipy.stats import chi2_contingency

    test = chi2_contingency([[counts[answer, form] for form in forms] for answer in answers])
    answer, form = max(
        counts, key=lambda p: counts[p] - test.expected_freq[answers.index(p[0]), forms.index(p[1])]
    )
    evidence = (
        f"{counts[answer, form]:,} of the {shares[form]:,} clips in {form} have {quoted(answer)}"
    )
    effect = test.statistic / (counts.total() * (min(len(answers), len(forms)) - 1))
    yield "format", evidence, effect, test.pvalue
