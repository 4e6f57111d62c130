import numpy as np
import pytest
from pydantic import ValidationError

from earmark.audio.edits import Channels, Excerpt, Join
from earmark.audio.geometry import Position
from earmark.audio.hrtf import KEMAR, read_head
from earmark.audio.motion import Moving, PastHead
from earmark.audio.rooms import InRoom, Room, room_response
from earmark.audio.store import ClipPlan, ClipStore
from earmark.audio.synthesis import Noise, Silence, Tone
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from tests.support.media import strongest_frequency_hz
from tests.support.starbench import level_db, right_minus_left_db, write_sofa

pytestmark = pytest.mark.slow  # Pyroomacoustics takes seconds to import

RATE_HZ = 44100
BURST = Noise(rate_hz=RATE_HZ, frames=4410, rms_dbfs=-20, seed=1)
DEAD_ROOM = Room(size_m=(8, 6, 3.5), max_order=0)


def placed(position, room=DEAD_ROOM, **fields):
    offset_m = position.offset_m
    return InRoom(of=BURST, room=room, listener_m=(4, 3, 1.5), offset_m=offset_m, **fields)


@pytest.mark.parametrize(("azimuth_deg", "sign"), [(90, 1), (270, -1)])
def test_the_nearer_ear_hears_earlier_and_louder(azimuth_deg, sign):
    ears = placed(Position(azimuth_deg)).samples()
    lag = np.correlate(ears[:6000, 0], ears[:6000, 1], "full").argmax() - 5999
    assert 0.6e-3 < sign * lag / RATE_HZ < 0.9e-3
    assert sign * right_minus_left_db(ears) > 10


def test_distance_changes_the_level_and_not_the_length():
    near, far = (placed(Position(0, 0, distance_m)).samples() for distance_m in (1, 2))
    assert level_db(near) - level_db(far) == pytest.approx(6.02, abs=0.05)
    assert near.shape == far.shape


def test_the_echoes_decay_as_in_pyroomacoustics_own_response():
    import pyroomacoustics

    room, head = Room(size_m=(8, 6, 3.5), late_gain=1), read_head(KEMAR, RATE_HZ)
    click = np.zeros_like(head.responses)
    click[:, 0] = 1
    ours = room_response(
        room, (3.8, 2.7, 1.5), (1, 0.4, 0), type(head)(head.directions, click), RATE_HZ
    )
    shoebox = pyroomacoustics.ShoeBox(
        room.size_m, fs=RATE_HZ, materials=pyroomacoustics.Material(0.25), max_order=10
    )
    shoebox.add_source((4.8, 3.1, 1.5)).add_microphone((3.8, 2.7, 1.5)).compute_rir()
    theirs = shoebox.rir[0][0][np.abs(shoebox.rir[0][0]).argmax() - 20 :]

    def remaining_db(response):
        energy = np.cumsum(response[::-1] ** 2)[::-1]
        return 10 * np.log10(energy[[400, 1000, 2000, 4000]] / energy[0])

    assert remaining_db(np.pad(ours[:, 0], (20, 0))) == pytest.approx(remaining_db(theirs), abs=1.5)


def test_clips_that_share_a_room_response_go_to_one_worker_which_computes_it_once():
    room_response.cache_clear()
    clips = [ClipPlan(recipe=placed(Position(30), gain_db=gain_db)) for gain_db in (0, -6)]
    with Cache() as cache, Workers(2) as workers:  # a lone job stays in this process
        assert len(ClipStore(cache, workers).render(clips, {})) == 2
    assert room_response.cache_info()[:2] == (1, 1)


def test_a_room_renders_alike_in_any_process_and_order(tmp_path):
    room = Room(size_m=(8, 6, 3.5), max_order=4)
    clips = [ClipPlan(recipe=placed(Position(azimuth_deg), room)) for azimuth_deg in (0, 50, 200)]
    digests = []
    for jobs, order in ((1, clips), (2, clips[::-1])):
        with Cache(tmp_path / str(jobs)) as cache, Workers(jobs) as workers:
            digests.append(ClipStore(cache, workers).render(order, {}))
    assert digests[0] == digests[1]
    assert len(set(digests[0].values())) == 3


def test_a_source_outside_the_room_is_refused():
    with pytest.raises(ValidationError, match="outside the room"):
        placed(Position(0, 0, 5))


@pytest.mark.parametrize("swap_ears", [False, True])
def test_a_sofa_file_keeps_its_sides_whichever_ear_it_lists_first(tmp_path, swap_ears):
    locations = {"digest": write_sofa(tmp_path / "head.sofa", swap_ears=swap_ears)}
    ears = placed(Position(90), head_digest="digest").samples(locations)
    assert right_minus_left_db(ears) == pytest.approx(20 * np.log10(9), abs=0.01)


def test_a_file_that_is_no_sofa_is_named(tmp_path):
    (tmp_path / "head.sofa").write_text("not HDF5")
    with pytest.raises(InputError, match=r"head\.sofa is not a usable SOFA file"):
        read_head(tmp_path / "head.sofa", RATE_HZ)


def test_doppler_shift_and_level_follow_physics():
    tone = Tone(rate_hz=RATE_HZ, frames=8 * RATE_HZ, frequency_hz=1000, peak_dbfs=0)
    heard = Moving(of=tone, start_m=(1, 120, 0), end_m=(1, -120, 0)).samples()[:, 0]
    coming, going = heard[: 2 * RATE_HZ], heard[5 * RATE_HZ : 7 * RATE_HZ]
    assert strongest_frequency_hz(coming, RATE_HZ) == pytest.approx(1000 * 343 / 313, abs=1)
    assert strongest_frequency_hz(going, RATE_HZ) == pytest.approx(1000 * 343 / 373, abs=1)
    assert abs(heard[200:600]).max() == pytest.approx(1 / 120, rel=0.02)


def test_a_moving_source_changes_sides_and_survives_storing():
    noise = Noise(rate_hz=RATE_HZ, frames=RATE_HZ, rms_dbfs=-20, seed=1)
    clip = ClipPlan(recipe=PastHead(of=Moving(of=noise, start_m=(1, 2, 0), end_m=(1, -2, 0))))
    ears = ClipPlan.model_validate_json(clip.model_dump_json()).recipe.samples()
    assert right_minus_left_db(ears[:8000]) < -6 < 6 < right_minus_left_db(ears[-8000:])


def test_channels_and_excerpts_are_exact():
    stereo = BURST.replace(channels=2)
    joined = Join(parts=(Silence(rate_hz=RATE_HZ, channels=2, frames=100), stereo))
    swapped = Channels(of=Excerpt(of=joined, start_frame=150, frames=50), picks=(1, 0))
    assert np.array_equal(swapped.samples(), stereo.samples()[50:100, ::-1])
