"""Scoring leaves the timelines on disk, and the report still shows them."""

import tracemalloc

import earmark
from earmark.benchmark.item import Clip, Event, Item
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Header
from earmark.evaluate.report import cards


def joined(number):
    sources = [f"speaker-é/{number}-{n}.flac" for n in range(20)]
    return Item(
        id=f"item-{number}",
        task="t",
        question="Which?",
        choices=["a", "b"],
        answer="a",
        group="g",
        audio=[Clip(path=f"{number}.wav", sources=sources)],
        timeline=[Event(start_s=n, end_s=n + 1, source=name) for n, name in enumerate(sources)],
    )


def folder_of(path, count):
    folder = BenchmarkFolder(path)
    folder.write(Header(name="joined"), [joined(number) for number in range(count)])
    return folder


def test_an_item_of_twenty_recordings_takes_under_five_kilobytes(tmp_path):
    folder = folder_of(tmp_path / "bench", 2000)
    tracemalloc.start()
    benchmark = folder.read(timelines=False)
    held_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held_bytes / len(benchmark) < 5000
    assert benchmark[7].digest == joined(7).digest
    assert benchmark.timeline_of(benchmark[7]) == joined(7).timeline


def test_the_report_shows_timelines_that_scoring_did_not_load(tmp_path, monkeypatch):
    shown, players_of = {}, cards._players

    def noting(result, *others):
        assert result.item.timeline is None
        players = players_of(result, *others)
        shown[result.item.id] = [span.label for span in players[0].timeline]
        return players

    monkeypatch.setattr(cards, "_players", noting)
    earmark.evaluate_model(folder_of(tmp_path / "bench", 3).path, "first", tmp_path / "run")
    assert shown == {f"item-{n}": list(joined(n).audio[0].sources) for n in range(3)}
