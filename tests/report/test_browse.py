"""`browse` and the other pages, in the real Chromium."""

import re

import pytest

import earmark
from tests.support.corpora import build, label_manifest
from tests.support.curation import answers, wrong_option
from tests.support.review import question, write_benchmark

pytestmark = pytest.mark.slow

FORMULA = '=HYPERLINK("x"), 你好'


@pytest.fixture
def benchmark(tmp_path):
    return build(label_manifest(tmp_path))


def test_a_sheet_from_the_page_goes_through_fix(benchmark, page, tmp_path):
    first, second = benchmark.items[:2]
    page.goto(earmark.browse_benchmark(benchmark.root).as_uri())
    corrected, dropped = (page.locator(".card", has_text=item.id) for item in (first, second))
    corrected.locator("[name=answer]").select_option(wrong_option(first))
    corrected.locator("[name=reason]").fill(FORMULA)
    dropped.locator("[name=drop]").check()
    page.reload()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "errata.csv")
    assert "'=HYPERLINK" in (tmp_path / "errata.csv").read_text(encoding="utf-8")

    earmark.fix_benchmark(benchmark.root, tmp_path / "errata.csv")
    now = answers(benchmark.root)
    assert (now[first.id], second.id in now) == (wrong_option(first), False)
    page.goto(earmark.browse_benchmark(benchmark.root).as_uri())
    assert FORMULA in corrected.inner_text()
    assert dropped.locator(".verdict").first.inner_text() == "dropped"
    assert page.is_disabled("#download")


def test_no_page_is_wider_than_a_phone(benchmark, page, tmp_path, cli):
    runs = [earmark.evaluate_model(benchmark, m, tmp_path / m) for m in ("first", "random")]
    earmark.compare_runs(runs, outputs=[tmp_path / "both.html"])
    cli("qa", benchmark.root)
    pages = [runs[0].report_path, tmp_path / "both.html", benchmark.root / "qa.html"]
    page.set_viewport_size({"width": 390, "height": 800})
    for path in [*pages, earmark.browse_benchmark(benchmark.root)]:
        page.goto(path.as_uri())
        cut_off = page.evaluate(
            """() => {
                for (const each of document.querySelectorAll("details")) each.open = true;
                return [...document.querySelectorAll("td, p, li, img, select, button, audio")]
                    .filter((node) => node.getBoundingClientRect().right > innerWidth)
                    .map((node) => node.outerHTML);
            }"""
        )
        assert cut_off == [], path


def test_a_partial_qa_page_says_so_at_the_top(benchmark, page, cli):
    cli("qa", benchmark.root, "--only", "options")
    page.goto((benchmark.root / "qa.html").as_uri())
    assert "partial" in page.inner_text("[role=alert]")


def test_the_overview_names_the_parents_and_the_plots_that_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.setattr("earmark.curation.overview._MOST_PLOTS", 1)
    parents = [
        earmark.select_items(
            write_benchmark(tmp_path / task, [question(task, task=task)]), tmp_path / f"all-{task}"
        )
        for task in ("bells", "phones")
    ]
    merged = earmark.merge_benchmarks(parents, tmp_path / "both")
    page = earmark.browse_benchmark(merged.root, embed_minutes=0).read_text(encoding="utf-8")
    assert "Only 1 of 2 plots are drawn. These are left out: phones: answers." in page
    assert re.search(r"Merged from.*>all-bells<.*>all-phones<", page, re.DOTALL)
