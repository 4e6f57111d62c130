import numpy as np
import pytest
import soundfile

import earmark
from earmark.audio.sources import Sources
from earmark.builders.builder import PlanContext, Services
from earmark.builders.sheets.linked_clips import CutSettings, LinkedRow, cut_clips
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.corpora.downloader import Fetching
from earmark.corpora.excerpts import read_excerpts
from earmark.tables.rows import Row
from tests.support import mmar
from tests.support.media import strongest_frequency_hz
from tests.support.videos import ladder, ladder_hz, ladder_video


@pytest.fixture
def cut(tmp_path):
    def run(*cells, dry_run=False, **cutting):
        rows = [
            LinkedRow(f"id{n}", n, read_excerpts(Row(n, {"url": u, "timestamp": t}), tmp_path))
            for n, (u, t) in enumerate(cells, 2)
        ]
        with Cache() as cache, Workers(1) as workers:
            context = PlanContext(
                "t", 0, Services(cache, workers, Sources(cache, workers), dry_run)
            )
            return cut_clips(rows, CutSettings(**cutting), Fetching(), context), context

    return run


def heard(cuts, context):
    locations = context.services.sources.locations
    return [clip.plan.recipe.samples(locations) for clip in cuts.clips.values()]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ladder.webm", "ladder.mp4"])
def test_a_fetched_video_is_cut_where_the_sheet_says(site, cut, tmp_path, name):
    url = site.publish(name, ladder_video(tmp_path / name, 40).read_bytes())
    clip, _ = heard(*cut((url, "0:33.25,0:38"), (f"{url}#again", "1,2")))
    assert len(clip) == 4.75 * 48_000
    assert strongest_frequency_hz(clip[:24_000, 0], 48_000) == ladder_hz(33)
    # A steady tone matches itself a period later, so only the steps can decide this.
    source, start, reach = ladder(40), round(33.25 * 48_000), 2_400
    around = source[start - reach : start + 48_000 + reach]
    offset_s = (np.argmax(np.correlate(around, clip[:48_000, 0])) - reach) / 48_000
    assert abs(offset_s) < 0.001
    assert len(site.requests) == 2  # yt-dlp looks, then downloads


def test_stereo_is_kept_sample_for_sample_across_a_gap(cut, tmp_path):
    source = np.random.default_rng(0).integers(-9999, 9999, (24_000, 2), dtype=np.int16)
    soundfile.write(tmp_path / "a.wav", source, 8000)
    [clip] = heard(*cut(("a.wav", "2,2.5;0.125,1"), gap_s=0.5))
    expected = np.concatenate([source[16_000:20_000], np.zeros((4000, 2)), source[1000:8000]])
    assert np.array_equal(clip * 32768, expected)
    [mono] = heard(*cut(("a.wav", "0,1"), channels=1, rate_hz=16_000))
    assert mono.shape == (16_000, 1)


def test_an_end_may_be_rounded_up_to_a_second_and_no_further(cut, tmp_path):
    soundfile.write(tmp_path / "a.wav", ladder(2.4, 8000), 8000)
    cuts, context = cut(("a.wav", "1,3"), ("a.wav", "1,4"), ("a.wav", "2.5,3"), ("b.wav", "0,1"))
    assert [len(clip) for clip in heard(cuts, context)] == [11_200]
    assert "row 2: 00:00:01,00:00:03 stops at the recording's end, 00:00:02.4" in context.notes[0]
    assert [number for number, _ in cuts.problems] == [3, 4]
    assert [(each.name, each.kind) for each in context.left_out] == [("id5 (row 5)", "undone")]
    assert not cut(("a.wav", "1,4"), trim_overruns=True)[0].problems


def test_a_dry_run_estimates_and_asks_the_site_nothing(site, cut):
    cuts, context = cut((f"{site.url}/a", "1,3"), (f"{site.url}/a", "7,8.5"), dry_run=True)
    assert [clip.plan.recipe.shape.duration_s for clip in cuts.clips.values()] == [2, 1.5]
    assert "would fetch 1 video;" in context.notes[0]
    assert not site.requests


def test_a_collected_span_beyond_the_recording_holds_up_only_its_row(tmp_path):
    rows = [mmar.sheet_row("a"), mmar.sheet_row("collected-1", timestamp="0:40,0:45")]
    summary = earmark.build_benchmark(
        mmar.write_project(tmp_path, rows), tmp_path / "bench", jobs=1
    )
    assert [each.name for each in summary.left_out] == ["collected-1 (row 3)"]
    assert [item.id for item in earmark.open_benchmark(tmp_path / "bench").items] == ["a"]
