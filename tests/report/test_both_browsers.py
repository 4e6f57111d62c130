"""Filters, Back and players, in the real Chromium and the real Firefox."""

import urllib.parse
import urllib.request
from dataclasses import replace

import numpy as np
import pytest
import soundfile

import earmark
from earmark.tables.sheet_writing import write_sheet
from tests.support.corpora import build, label_manifest, write_manifest
from tests.support.curation import wrong_option
from tests.support.firefox import firefox_tab
from tests.support.starbench import spatial_row, write_release

pytestmark = pytest.mark.slow


class Reader:
    """What a person does on a page. Each action waits until the page has followed."""

    def __init__(self, tab):
        self._tab = tab

    def open(self, path, fragment=""):
        self._tab.goto("about:blank")
        self._tab.goto(f"{path.as_uri()}#{fragment}")
        self._do("")

    def choose(self, name, value):
        self._do(
            "const box = document.querySelector(`select[name='${a[0]}']`);"
            "box.value = a[1]; box.dispatchEvent(new Event('change'))",
            [name, value],
        )

    def search(self, text):
        self._do("search.value = a; search.dispatchEvent(new Event('input'))", text)

    def click(self, selector):
        self._do("document.querySelector(a).click()", selector)

    def go_back(self):
        self._do("history.back(); await new Promise((done) => addEventListener('popstate', done))")

    def read(self, selector, name="textContent"):
        function = "([s, name]) => [...document.querySelectorAll(s)].map((node) => node[name])"
        return self._tab.evaluate(function, [selector, name])

    def position(self):
        return self.read("#position")[0]

    def fragment(self):
        return self._tab.evaluate("() => location.hash.slice(1)")

    def loaded(self):
        """By its label, the samples of the file that each player has loaded."""
        players = self._tab.evaluate(
            """async () => {
                const players = [...document.querySelectorAll("audio")];
                while (players.some((each) => !each.readyState && !each.error)) {
                    await new Promise((done) => setTimeout(done, 20));
                }
                return players.map((each) => [each.ariaLabel, each.currentSrc, each.duration]);
            }"""
        )
        loaded = {}
        for label, url, duration_s in players:
            path = urllib.request.url2pathname(urllib.parse.urlsplit(url).path)
            loaded[label], rate_hz = soundfile.read(path)
            assert duration_s == pytest.approx(len(loaded[label]) / rate_hz, abs=0.01)
        return loaded

    def _do(self, statements, argument=None):
        wait = "await new Promise((done) => setTimeout(done, 100))"
        self._tab.evaluate(f"async (a) => {{ {statements}; {wait} }}", argument)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with firefox_tab(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(params=["page", "firefox"], ids=["chromium", "firefox"])
def reader(request):
    return Reader(request.getfixturevalue(request.param))


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    return build(label_manifest(tmp_path_factory.mktemp("project"), files=70))


def run_with(benchmark, folder, wrong):
    rows = [
        {"id": item.id, "prediction": wrong_option(item) if number in wrong else item.answer}
        for number, item in enumerate(benchmark.items)
    ]
    write_sheet(folder.with_suffix(".csv"), rows)
    return earmark.score_predictions(benchmark, folder.with_suffix(".csv"), folder, embed_minutes=0)


def samples_of(benchmark, clip):
    return soundfile.read(benchmark.audio_path(clip))[0]


def test_filters_and_position_live_in_the_address(reader, benchmark, tmp_path):
    total, report = len(benchmark.items), run_with(benchmark, tmp_path / "a", range(3)).report_path
    reader.open(report)
    reader.click("#next")
    assert reader.position() == f"26–{total} of {total}"
    reader.open(report, reader.fragment())
    assert reader.position() == f"26–{total} of {total}"
    reader.choose("verdict", "wrong")
    reader.search(benchmark.items[0].id)
    assert reader.position() == "1–1 of 1"
    reader.go_back()
    assert (reader.position(), reader.read("#search", "value")) == ("1–3 of 3", [""])
    reader.go_back()
    assert reader.read("select[name=verdict]", "value") == [""]
    assert reader.position().endswith(f"of {total}")


def test_a_tally_lists_as_many_cards_as_it_says(reader, benchmark, tmp_path):
    reader.open(run_with(benchmark, tmp_path / "a", range(5)).report_path)
    reader.search(benchmark.items[0].id)
    reader.click("button[data-verdict=wrong]")
    assert (reader.read("button[data-verdict=wrong]"), reader.position()) == (
        ["5 wrong"],
        "1–5 of 5",
    )


def test_a_comparison_lists_the_items_on_which_the_runs_differ(reader, benchmark, tmp_path):
    runs = [
        run_with(benchmark, tmp_path / "a", {0, 1}),
        run_with(benchmark, tmp_path / "b", {1, 2}),
    ]
    earmark.compare_runs(runs, outputs=[tmp_path / "both.html"])
    ids = [item.id for item in benchmark.items]
    reader.open(tmp_path / "both.html")
    assert sorted(reader.read(".card code")) == sorted(ids[:3])
    assert sorted(reader.read("td a", "href")) == [run.report_path.as_uri() for run in runs]
    reader.choose("difference", "a.csv right, b.csv wrong")
    assert reader.read(".card code") == [ids[2]]
    assert sorted(reader.read(".card dd")) == sorted(
        [benchmark.items[2].answer, wrong_option(benchmark.items[2])]
    )
    reader.click("button[data-verdict='all wrong']")
    assert reader.read(".card code") == [ids[1]]


def test_a_fragment_card_plays_the_fragment(reader, benchmark, tmp_path):
    options = {"controls": ["fragment"], "embed_minutes": 0}
    one = replace(benchmark, items=benchmark.items[:1])
    report = earmark.evaluate_model(one, "first", tmp_path / "run", **options).report_path
    reader.open(report, ".control=none")
    (whole,) = reader.loaded().values()
    reader.choose("control", "fragment")
    (fragment,) = reader.loaded().values()
    assert len(fragment) < len(whole)
    assert fragment.tobytes() in whole.tobytes()


def test_a_card_with_swapped_ears_plays_swapped_ears(reader, tmp_path):
    write_release(tmp_path / "star", [spatial_row("s")], with_audio=True)
    benchmark = earmark.open_benchmark(tmp_path / "star")
    options = {"options": {"swap_ears": True}, "embed_minutes": 0}
    reader.open(earmark.evaluate_model(benchmark, "first", tmp_path / "run", **options).report_path)
    reader.search("swap")
    (heard,) = reader.loaded().values()
    assert np.array_equal(heard, samples_of(benchmark, benchmark.items[0].audio[0])[:, ::-1])


def test_an_edit_that_fails_looks_failed_and_plays_its_three_clips(reader, tmp_path):
    benchmark = build(write_manifest(tmp_path, {"procedural": {"items": 2}}, "mmae"))
    run = earmark.evaluate_model(
        benchmark, "identity", tmp_path / "run", embed_minutes=0, judge="signal"
    )
    reader.open(run.report_path)
    assert reader.read(".tallies button") == [f"{len(benchmark.items)} edit failed"]
    item = benchmark.items[0]
    reader.search(item.id)
    loaded = reader.loaded()
    assert list(loaded) == ["input", "output", "target"]
    assert np.array_equal(loaded["output"], samples_of(benchmark, item.audio[0]))
    assert np.array_equal(loaded["target"], samples_of(benchmark, item.references["target"]))
    assert {"passed", "failed"} == set(reader.read("dt .verdict"))
