"""The four tone tasks, laid out as in STAR-Bench's published samples except for duration."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated, ClassVar, NamedTuple, Self

from pydantic import Field, model_validator

from earmark.audio.edits import Fade, Join
from earmark.audio.recipe import Recipe
from earmark.audio.samples import Encoding, to_frames
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Silence, Tone
from earmark.benchmark.item import Tag
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import ItemCount, PlanContext, within_item_limit
from earmark.core.records import Grid, Settings
from earmark.suites.starbench.builder.answer_balance import UNDECIDED, balanced_coin
from earmark.suites.starbench.builder.perception.hearing_levels import REFERENCE_DB_SPL, peak_dbfs
from earmark.suites.starbench.details import NO_SOUND, SILENT_BELOW_DBFS

RATE_HZ = 48000

_AUDIOGRAM_HZ = (250, 500, 750, 1000, 1500, 2000, 3000, 4000, 5000, 6000, 8000)
_FADE_S = 0.01
_SLOT_S = 4.0
_PAIR_GAP_S = 1.0
_USUAL_LONGEST_PERCENT = 200
_PAIR_FREQUENCY_HZ = 1000
_PAIR_LEVEL_DB_HL = 65


class Beep(NamedTuple):
    frequency_hz: float = _PAIR_FREQUENCY_HZ
    level_db_hl: float = _PAIR_LEVEL_DB_HL
    duration_s: float = 3.6

    def recipe(self, offset_db: float = 0) -> Recipe:
        tone = Tone(
            rate_hz=RATE_HZ,
            frames=to_frames(self.duration_s, RATE_HZ),
            frequency_hz=self.frequency_hz,
            peak_dbfs=peak_dbfs(self.frequency_hz, self.level_db_hl) + offset_db,
        )
        fade_frames = to_frames(_FADE_S, RATE_HZ)
        return Fade(of=tone, in_frames=fade_frames, out_frames=fade_frames)


def _silence(duration_s: float) -> Recipe:
    return Silence(rate_hz=RATE_HZ, frames=to_frames(duration_s, RATE_HZ))


def _clip(parts: list[Recipe], encoding: Encoding) -> ClipPlan:
    return ClipPlan(recipe=Join(parts=tuple(parts)), encoding=encoding)


class Audiogram(Settings):
    """One 2 s tone in either half of a 5 s clip, for every frequency and level."""

    FORMER_DEFAULTS: ClassVar = {
        "frequencies_hz": tuple(REFERENCE_DB_SPL),
        "levels_db_hl": tuple(range(-10, 111, 10)),
    }

    #: The frequencies of the tones.
    frequencies_hz: Grid[Annotated[int, Field(ge=20, le=20000)]] = _AUDIOGRAM_HZ
    #: Their hearing levels. There is one item for each frequency at each level. With the defaults,
    #: every tone can be heard in 16 bits, and none clips.
    levels_db_hl: Grid[Annotated[int, Field(ge=-40, le=140)]] = tuple(range(10, 71, 5))
    #: The number of silent clips, which expose a model that only guesses. STAR-Bench has none.
    catch_trials: ItemCount = 0

    @model_validator(mode="after")
    def _can_be_planned(self) -> Self:
        within_item_limit(len(self.frequencies_hz) * len(self.levels_db_hl) + self.catch_trials)
        return self

    def items(self, context: PlanContext) -> Iterator[PlannedItem]:
        cells = list(itertools.product(self.frequencies_hz, self.levels_db_hl))
        # No integer format covers the range of the peaks, so all are lowered by the same offset.
        offset_db = -max(0, math.ceil(max(peak_dbfs(*cell) for cell in cells)))
        if offset_db:
            context.note(
                f"the audiogram is stored as float32, {-offset_db} dB below its nominal levels"
            )
        if faint := sum(peak_dbfs(*cell) + offset_db < SILENT_BELOW_DBFS for cell in cells):
            context.note(
                f"{faint} of the audiogram's tones are silent in 16 bits, so their requests fail "
                "at a server that takes no floats"
            )
        for frequency_hz, level_db_hl in cells:
            id_ = f"range_audiogram_{frequency_hz}Hz_{level_db_hl}dBHL"
            # The levels between the tens are balanced as a series of their own.
            between = f" +{level_db_hl % 10}" if level_db_hl % 10 else ""
            step = math.ceil(level_db_hl / 10)
            half = balanced_coin(context, f"audiogram {frequency_hz}{between}", step)
            tone = Beep(frequency_hz, level_db_hl, duration_s=2).recipe(offset_db)
            parts = [_silence(0.1), tone, _silence(2.9)]
            tags: dict[str, Tag] = {
                "frequency_hz": frequency_hz,
                "level_db_hl": level_db_hl,
                "offset_db": offset_db,
                "peak_dbfs": round(peak_dbfs(frequency_hz, level_db_hl) + offset_db, 2),
            }
            yield _audiogram_item(id_, parts[::-1] if half else parts, half, tags)
        for index in range(self.catch_trials):
            yield _audiogram_item(f"range_audiogram_catch_{index:02d}", [_silence(5)], 2, {})


def _audiogram_item(
    id_: str, parts: list[Recipe], answer_index: int, tags: dict[str, Tag]
) -> PlannedItem:
    choices = ("In the first half", "In the second half", NO_SOUND, UNDECIDED)
    return PlannedItem(
        id=id_,
        task="range_audiogram",
        question="Listen to the whole clip. If it holds a sound, in which half is it?",
        choices=choices,
        answer=choices[answer_index],
        audio=(_clip(parts, "float32"),),
        tags=tags,
        group=id_,
    )


class TonePairs(Settings):
    """One clip with two tones that differ in one property. In a control, they are the same."""

    ATTRIBUTE: ClassVar[str]
    COMPARATIVE: ClassVar[str]
    UNIT: ClassVar[str]

    differences: tuple[int, ...]
    #: The number of items for each difference.
    pairs_per_difference: ItemCount = 20

    @abstractmethod
    def bases(self, difference: int) -> range:
        """The values that the lesser tone may take."""

    @abstractmethod
    def beeps(self, base: int, difference: int) -> tuple[Beep, Beep]:
        """The lesser tone and the greater."""

    def laid_out(self, first: Beep, second: Beep) -> list[Recipe]:
        """Each tone in the middle of its own slot."""
        margin = _silence((_SLOT_S - first.duration_s) / 2)
        between = _silence(_SLOT_S - first.duration_s + _PAIR_GAP_S)
        return [margin, first.recipe(), between, second.recipe(), margin]

    def clip(self, base: int, difference: int, place: int) -> ClipPlan:
        """With the greater tone first (`place` 0) or second (1)."""
        lesser, greater = self.beeps(base, difference)
        beeps = (lesser, greater) if place else (greater, lesser)
        return _clip(self.laid_out(*beeps), "pcm16")

    @model_validator(mode="after")
    def _enough_distinct_pairs(self) -> Self:
        within_item_limit(len(self.differences) * self.pairs_per_difference)
        for difference in self.differences:
            if (most := len(self.bases(difference))) < self.pairs_per_difference:
                raise ValueError(
                    f"only {most} distinct pairs are {difference} {self.UNIT} apart; "
                    "lower the difference or pairs_per_difference"
                )
        return self

    def items(self, context: PlanContext, balanced: bool = False) -> Iterator[PlannedItem]:
        """If `balanced`, there are as many controls as pairs with each of the other answers."""
        task = f"sensitivity_{self.ATTRIBUTE}"
        choices = ("The first tone", "The second tone", "They are the same", UNDECIDED)
        for difference in self.differences:
            series = f"{task}_{difference}{self.UNIT}"
            bases = sorted(self.bases(difference), key=lambda base: context.rank(series, base))
            count = self.pairs_per_difference
            if balanced and not difference:
                count = max(count, count * (len(self.differences) - 1) // 2)
            for index, base in enumerate(bases[:count]):
                place = balanced_coin(context, series, index)
                tags: dict[str, Tag] = {f"difference_{self.UNIT}": difference}
                yield PlannedItem(
                    id=f"{series}_{index:02d}",
                    task=task,
                    question=f"Two tones play, one after the other. Which is {self.COMPARATIVE}?",
                    choices=choices,
                    answer=choices[place if difference else 2],
                    audio=(self.clip(base, difference, place),),
                    tags=tags,
                    group=f"{series}_{index:02d}",
                )


class PitchPairs(TonePairs):
    ATTRIBUTE, COMPARATIVE, UNIT = "pitch", "higher in pitch", "cents"

    #: The differences in cents.
    differences: Grid[Annotated[int, Field(ge=0, le=2400)]] = (0, 50, 100, 200, 400, 1200)

    def bases(self, difference: int) -> range:
        return range(500, 1501)  # hertz; two octaves higher still survives a rate of 16 kHz

    def beeps(self, base: int, difference: int) -> tuple[Beep, Beep]:
        higher_hz = max(round(base * 2 ** (difference / 1200)), base + bool(difference))
        return Beep(frequency_hz=base), Beep(frequency_hz=higher_hz)


class LoudnessPairs(TonePairs):
    ATTRIBUTE, COMPARATIVE, UNIT = "loudness", "louder", "db"

    #: The differences in decibels.
    differences: Grid[Annotated[int, Field(ge=0)]] = (0, 4, 8, 12, 24, 48)

    def bases(self, difference: int) -> range:
        # At 1 kHz, 20 dB HL peaks at 11 steps of 16 bits and 89 dB HL just under full scale.
        return range(20, 90 - difference)

    def beeps(self, base: int, difference: int) -> tuple[Beep, Beep]:
        return Beep(level_db_hl=base), Beep(level_db_hl=base + difference)


class DurationPairs(TonePairs):
    ATTRIBUTE, COMPARATIVE, UNIT = "duration", "longer", "percent"

    #: How much longer one tone is, in percent.
    differences: Grid[Annotated[int, Field(ge=0, le=1000)]] = (0, 20, 50, 100, 150, 200)

    def bases(self, difference: int) -> range:
        return range(500, 2001, 10)  # milliseconds

    def beeps(self, base: int, difference: int) -> tuple[Beep, Beep]:
        shorter_s = base / 1000
        return Beep(duration_s=shorter_s), Beep(duration_s=shorter_s * (1 + difference / 100))

    def laid_out(self, first: Beep, second: Beep) -> list[Recipe]:
        """The tones always start at the same times, and all clips have the same length.

        STAR-Bench centres them in slots that fit the longer tone. Then the silence before the first
        tone reveals which is longer, and a short clip reveals a control.
        """
        longest = max(*self.differences, _USUAL_LONGEST_PERCENT)
        slot_s = self.beeps(self.bases(longest)[-1], longest)[1].duration_s + _PAIR_GAP_S / 2
        parts = [_silence(_PAIR_GAP_S / 2)]
        for beep in (first, second):
            parts += [beep.recipe(), _silence(slot_s - beep.duration_s)]
        return parts
