"""The report in the real Chromium."""

import json
import shutil
from dataclasses import replace

import pytest

import earmark
from tests.support.browser import play
from tests.support.corpora import build, label_manifest

pytestmark = pytest.mark.slow

HOSTILE = "</script><img src=x onerror='document.title=1'> <b>$1</b> 你好"


@pytest.fixture
def benchmark(tmp_path):
    return build(label_manifest(tmp_path, files=60), "my bench #1")


def report_for(benchmark, folder, **options):
    replies = [HOSTILE, *(item.answer for item in benchmark.items[1:])]
    rows = [
        {"id": item.id, "prediction": reply}
        for item, reply in zip(benchmark.items, replies, strict=True)
    ]
    (folder / "predictions.json").write_text(json.dumps(rows))
    run = earmark.score_predictions(
        benchmark, folder / "predictions.json", folder / "run", **options
    )
    return run.report_path


def test_the_file_alone_plays_filters_and_shows_replies_as_text(benchmark, tmp_path, page):
    alone = report_for(benchmark, tmp_path).rename(tmp_path / "alone.html")
    shutil.rmtree(benchmark.root)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(alone.as_uri())
    assert page.locator(".card").count() == 25
    page.click("#next")
    assert page.inner_text("#position").startswith("26–")
    page.click("button[data-verdict=unparsed]")
    assert page.locator(".card dd").first.inner_text() == HOSTILE
    duration_s = benchmark.items[0].audio[0].duration_s
    assert play(page.locator("audio")) == pytest.approx(duration_s, abs=0.15)
    page.fill("#search", "no such words")
    assert page.inner_text("#position") == "Nothing matches"
    assert [url for url in requested if not url.startswith("data:")] == [alone.as_uri()]


def test_audio_beyond_the_budget_plays_from_the_benchmark(benchmark, tmp_path, page):
    page.goto(report_for(benchmark, tmp_path, embed_minutes=0).as_uri())
    duration_s = benchmark.items[0].audio[0].duration_s
    assert play(page.locator("audio").first) == pytest.approx(duration_s)
    assert "play from the benchmark folder" in page.inner_text("#browser")


def test_a_full_size_run_shows_one_page_of_cards_at_a_time(benchmark, tmp_path, page):
    models = benchmark.items
    items = tuple(models[n % len(models)].replace(id=f"item-{n}") for n in range(6567))
    run = earmark.evaluate_model(replace(benchmark, items=items), "first", tmp_path / "run")
    page.goto(run.report_path.as_uri())
    assert (page.locator(".card").count(), page.inner_text("#position")) == (25, "1–25 of 6,567")
    page.select_option("select[name=verdict]", "correct")
    assert page.inner_text("#position").endswith(f"of {run.scores.outcomes['correct']:,}")
    page.select_option("select[name=verdict]", "")
    page.fill("#search", "item-6566")
    assert page.locator(".card code").all_inner_texts() == ["item-6566"]
    assert play(page.locator("audio")) > 0


def test_the_search_takes_words_and_the_named_filters_are_in_view(benchmark, tmp_path, page):
    tags = [{f"tag {k}": (n >> k) % 2 for k in range(5)} for n in range(len(benchmark))]
    items = [
        item.replace(tags=item.tags | each) for item, each in zip(benchmark, tags, strict=True)
    ]
    page.goto(report_for(replace(benchmark, items=tuple(items)), tmp_path).as_uri())
    for query, position in {
        "你好 onerror": "1–1 of 1",
        '"你好 onerror"': "Nothing matches",
        '"nor the label" unparsed': "1–1 of 1",
    }.items():
        page.fill("#search", query)
        assert page.inner_text("#position") == position
    assert page.is_visible("select[name=scorers]")
    assert not page.is_visible("select[name='tag 4']")
    assert "may still mean the right answer" in page.inner_text(".terms")
