from pathlib import Path

import pytest

from earmark.corpora.excerpts import read_excerpts, timestamp_of
from earmark.corpora.links import parse_link
from earmark.tables.rows import Row

WATCH = "https://www.youtube.com/watch?v=abcdefghijk"
BILIBILI = "https://www.bilibili.com/video/BV1ab"


def spans(**cells):
    excerpts = read_excerpts(Row(2, {"url": "a.mp4", **cells}), Path("sheets"))
    return [(excerpt.link.name, excerpt.start_s, excerpt.end_s) for excerpt in excerpts]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (f"{WATCH}&list=PL1&index=2", WATCH),
        ("https://youtube.com/shorts/abcdefghijk?si=x", WATCH),
        ("youtu.be/abcdefghijk?t=4", WATCH),
        (f"{BILIBILI}/?spm_id_from=3&p=1", BILIBILI),
        (f"{BILIBILI}?vd_source=a&p=5", f"{BILIBILI}?p=5"),
        ("https://b23.tv/KPi36Ce?share=1", "https://b23.tv/KPi36Ce"),
        ("http://127.0.0.1:8000/v?id=3#t=4", "http://127.0.0.1:8000/v?id=3"),
        ("clips\\my take.mp4", "clips/my take.mp4"),
    ],
)
def test_every_spelling_of_a_video_has_one_name(typed, name):
    assert parse_link(typed, Path("sheets")).name == name


@pytest.mark.parametrize(
    "typed",
    [
        "--version",
        "ftp://127.0.0.1/a.mp4",
        "file:///a.mp4",
        "ytsearch:dogs",
        "http://",
        "http://127.0.0.1:port/",
        "http://127.0.0.1/a --version",
        "http://me:secret@127.0.0.1/a",
        "https://www.youtube.com/playlist?list=PL1",
    ],
)
def test_only_http_links_and_paths_are_accepted(typed):
    with pytest.raises(ValueError, match="link"):
        parse_link(typed, Path("sheets"))


@pytest.mark.parametrize(
    "timestamp",
    ["00:01:05,00:01:23.5", "1:05, 1:23.5;", "65,83.5", "1:05 - 1:23,5", "1：05，1：23.5"],
)
def test_timestamps(timestamp):
    assert spans(timestamp=timestamp) == [("a.mp4", 65, 83.5)]


def test_joined_spans_and_videos_survive_being_written_out():
    cells = {"url": "a.mp4\nb.mp4\n", "timestamp": "0:01,0:02.25;0:05,0:06\n0:00,0:10"}
    assert spans(**cells) == [("a.mp4", 1, 2.25), ("a.mp4", 5, 6), ("b.mp4", 0, 10)]
    url, timestamp = timestamp_of(read_excerpts(Row(2, cells), Path()))
    assert spans(url=url, timestamp=timestamp) == spans(**cells)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("1:05", "1:23"),
        (65, 83.0),
        ("6.5E+01", "８３"),
        ("01:05:00", "01:23:00"),
        ("1:05:00 AM", "1:23:00 AM"),
        ("12:01:05 AM", "12:01:23 AM"),
        (65 / 86400, 83 / 86400),
        (65 / 1440, 83 / 1440),
    ],
)
def test_times_that_a_spreadsheet_retyped(start, end):
    assert spans(start=start, end=end) == [("a.mp4", 65, 83)]


def test_plain_times_are_not_second_guessed():
    assert spans(start="00:01:00", end="00:02:00") == [("a.mp4", 60, 120)]
    assert spans(timestamp="00:01:00,00:09:00") == [("a.mp4", 60, 540)]
    assert spans(start=0, end=0.25) == [("a.mp4", 0, 0.25)]
    assert spans() == [("a.mp4", 0, None)]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"timestamp": "0:09,0:03"}, "does not end after it starts"),
        ({"start": "3", "end": "3"}, "does not end after it starts"),
        ({"timestamp": "0:09"}, "is not a span"),
        ({"timestamp": "-1,3"}, "is not a time"),
        ({"url": "a.mp4\nb.mp4", "timestamp": "1,2"}, "2 links need 2 timestamp lines"),
    ],
)
def test_bad_times(cells, message):
    with pytest.raises(ValueError, match=message):
        spans(**cells)
