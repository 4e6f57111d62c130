"""The composer, used through `earmark.plugin`. Its record is compared with the rendered samples."""

import itertools
import random

import numpy as np
import pytest

from earmark.audio.loudness import level_of
from earmark.audio.sources import Sources
from earmark.builders.builder import Services
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.plugin import (
    Composer,
    Direction,
    Entry,
    Join,
    Noise,
    Pan,
    PlanContext,
    Position,
    RawSound,
    Room,
    Silence,
    Tone,
    continuous,
    make_stems,
)

RATE_HZ = 16000


def tone(frequency_hz, seconds=1, peak_dbfs=-6):
    frames = round(seconds * RATE_HZ)
    return Tone(rate_hz=RATE_HZ, frames=frames, frequency_hz=frequency_hz, peak_dbfs=peak_dbfs)


def silence(seconds):
    return Silence(rate_hz=RATE_HZ, frames=round(seconds * RATE_HZ))


@pytest.fixture
def context():
    with Cache() as cache, Workers(1) as workers:
        yield PlanContext("task", 0, Services(cache, workers, Sources(cache, workers)))


def stem(context, label, recipe, **cut):
    return make_stems([sound := RawSound(label, recipe, f"{label}.wav")], context, **cut)[sound]


@pytest.fixture
def rain(context):
    noise = Noise(rate_hz=RATE_HZ, frames=3 * RATE_HZ, rms_dbfs=-20, seed=1)
    return continuous([stem(context, "rain", noise)], 8)


def loudness(samples):
    return level_of(samples, RATE_HZ).loudness_lufs


@pytest.mark.parametrize("peak_dbfs", [-3, -60])
def test_a_sound_lies_at_its_ratio_however_it_was_recorded(context, rain, peak_dbfs):
    late = Join(parts=(silence(3), tone(900, peak_dbfs=peak_dbfs), silence(1)))
    entry = Entry("a", stem(context, "beep", late, longest_s=2), snr_db=9)
    scene = Composer().compose(rain, [entry], random.Random(0))
    mixed, behind = (
        scene.clip().recipe.samples(),
        scene.changed([scene["a"]]).clip().recipe.samples(),
    )
    heard = np.flatnonzero(np.abs(mixed - behind) > 1e-6) / RATE_HZ
    assert (heard[0], heard[-1]) == pytest.approx((scene["a"].start_s, scene["a"].end_s), abs=0.01)
    assert scene["a"].stem.duration_s == pytest.approx(1, abs=0.03)
    own = (mixed - behind)[round(heard[0] * RATE_HZ) : round(heard[-1] * RATE_HZ)]
    assert loudness(own) - loudness(behind) == pytest.approx(9, abs=0.7)
    assert scene.difficulty([scene["a"]]) == {"event_snr_db": 9, "overlap_percent": 0}


def test_a_repeated_background_has_no_gap(rain):
    levels_db = 10 * np.log10(np.square(rain.recipe.samples()).reshape(-1, 1600).mean(axis=1))
    assert (len(levels_db), rain.sources) == (80, ("rain.wav",))
    assert np.ptp(levels_db) < 2


@pytest.mark.parametrize("wanted", [0, 50, 100])
def test_events_keep_the_rules_and_reach_their_overlap(context, rain, wanted):
    low, high = stem(context, "low", tone(300, 1)), stem(context, "high", tone(1500, 2.5))
    entries = [
        Entry("a", low, 12, overlap_percent=wanted),
        Entry("b", high, 6),
        Entry("c", high, 6),
    ]
    for seed in range(5):
        scene = Composer().compose(rain, entries, random.Random(seed))
        asked = scene["a"]
        covered_s = sum(
            max(0, min(asked.end_s, scene[key].end_s) - max(asked.start_s, scene[key].start_s))
            for key in "bc"
        )
        assert abs(100 * covered_s - wanted) <= 30
        for one, later in itertools.combinations(scene.events, 2):
            assert later.start_s - one.start_s > 0.69
            assert one.label != later.label or later.start_s > one.end_s


def test_no_scene_hides_a_sound_or_clips(context, rain):
    soft, loud = stem(context, "soft", tone(300, 1)), stem(context, "loud", tone(400, 5))
    hidden = [Entry("loud", loud, 40, (1, 1)), Entry("soft", soft, 0, (3, 4))]
    assert Composer().compose(rain, hidden, random.Random(0)) is None
    scene = Composer(background_lufs=-20).compose(rain, hidden[:1], random.Random(0))
    assert np.abs(scene.clip().recipe.samples()).max() < 1


ROOM = (Room(size_m=(6, 5, 3), max_order=2), (3, 2.4, 1.5))


@pytest.mark.parametrize(
    "place", [Pan(0.8), Direction(Position(70, 0, 2)), Direction(Position(70, 0, 1), room=ROOM)]
)
def test_a_place_changes_the_side_but_not_the_loudness(context, rain, place):
    hiss = stem(context, "hiss", Noise(rate_hz=RATE_HZ, frames=RATE_HZ, rms_dbfs=-20, seed=2))
    scene = Composer().compose(rain, [Entry("a", hiss, 10, place=place)], random.Random(0))
    ears = scene["a"].sound.samples()
    assert scene.clip().recipe.shape == (RATE_HZ, 2, 8 * RATE_HZ)
    assert ears[:, 1].std() > 1.4 * ears[:, 0].std()
    assert loudness(ears) == pytest.approx(scene["a"].loudness_lufs, abs=0.3)


def test_a_stem_ends_at_a_long_pause_and_silence_is_reported(context):
    twice = Join(parts=(tone(500, 0.5), silence(1), tone(500, 0.5)))
    assert stem(context, "a", twice, longest_s=3).duration_s == 2
    assert stem(context, "a", twice, longest_s=3, longest_pause_s=0.5).duration_s == 0.5
    assert make_stems([RawSound("nothing", silence(1))], context) == {}
    assert [each.reason for each in context.left_out] == ["it is silent"]
