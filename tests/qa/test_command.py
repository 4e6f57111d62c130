"""`earmark qa` as its user meets it: output, settings, the page, plug-ins and a cluster."""

import json
import re

import pytest

from earmark.api.checking import check_benchmark
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import Header
from earmark.qa.check import Check
from tests.support import needs
from tests.support.browser import play
from tests.support.cli import read_jsonl
from tests.support.qa import benchmark, item, melody, save

HOSTILE = "<img src=x onerror=alert(1)></script>"


@pytest.fixture
def bench(tmp_path, monkeypatch):
    """One error and one warning. Its path is relative, as a user's would be."""
    monkeypatch.chdir(tmp_path)
    folder = BenchmarkFolder(tmp_path / "bench")
    with folder.locked():
        save(folder.path / "offset.wav", melody(0, 1) + 0.1)
        save(folder.path / "no-answer.wav", melody(1, 1))
        items = [item("offset"), item("no-answer", question=HOSTILE, answer="Hail")]
        folder.write(Header(name="planted"), items)
    return folder.path.relative_to(tmp_path)


def checked(cli, *arguments):
    finished = cli("qa", *arguments, "--json", "--jobs", 1)
    return finished.status, json.loads(finished.out)


def test_json_holds_the_findings_and_errors_exit_1(cli, bench):
    status, report = checked(cli, bench)
    assert status == 1
    assert [(f["check"], f["severity"], f["items"]) for f in report["findings"]] == [
        ("key", "error", ["no-answer"]),
        ("dc-offset", "warning", ["offset"]),
    ]
    assert not (bench / "qa.html").exists()
    assert checked(cli, bench, "--skip", "key")[0] == 0


def test_waivers_and_thresholds(cli, bench, tmp_path):
    (bench / "qa.yaml").write_text(
        "waive:\n- {check: key, items: [no-answer], reason: None of the options is meant.}\n- "
        "{check: dc-offset, tasks: [speech], reason: An old tape.}"
    )
    status, report = checked(cli, bench)
    assert status == 0
    assert [f["reason"] for f in report["waived"]] == ["None of the options is meant."]
    assert [f["severity"] for f in report["findings"]] == ["warning", "note"]
    assert "covers no finding" in report["findings"][1]["message"]
    (tmp_path / "more.yaml").write_text("qa: {thresholds: {dc-offset: {most_offset: 0.2}}}")
    _, report = checked(cli, bench, "--settings", "more.yaml")
    assert [f["severity"] for f in report["findings"]] == ["note"]


@pytest.mark.slow
def test_the_manifests_section_travels_with_the_benchmark(cli, tmp_path):
    manifest = tmp_path / "manifest.yaml"
    manifest.write_text(
        "name: n\nbuilder: starbench\ntasks: {perception: {}}\n"
        "qa:\n  thresholds: {length: {longest_s: 0.5}}\n  waive: [{check: length, reason: Known.}]"
    )
    assert cli("build", manifest, "-o", tmp_path / "bench", "--limit", 1, "--jobs", 1).status == 0
    report = check_benchmark(tmp_path / "bench", only=["length"])
    assert report.waived
    assert not report.findings


def test_bad_settings_are_all_named_with_their_lines(cli, bench, tmp_path):
    (tmp_path / "bad.yaml").write_text(
        "qa:\n  thresholds:\n    clipping: {most_shar: 1}\n"
        "  waive:\n    - {check: kee, reason: x}\n    - {check: key, reason: ' '}"
    )
    finished = cli("qa", bench, "--settings", "bad.yaml")
    assert finished.status == 2
    for expected in (r"line 3: .*'most_share'", r"line 5: .*'key'", r"line 6: .*needs a reason"):
        assert re.search(expected, finished.err)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--only", "cliping"], "Did you mean 'clipping'?"),
        (["--against", "nowhere"], "does not exist"),
        (["--run", "bench"], "is not a run"),
        (["-o", "bench/items.jsonl"], "is not a QA page"),
        (["--setting", "seed=1"], "--recogniser"),
    ],
)
def test_bad_usage(cli, bench, flags, message):
    finished = cli("qa", bench, *flags)
    assert finished.status == 2
    assert message in finished.err


class Shouting(Check):
    """Questions in capitals."""

    def faults(self, item):
        if item.question.isupper():
            yield "The question shouts. Calm it."
        if item.id == "last":
            raise KeyError("oops")


def test_an_outside_check_runs_and_its_crash_is_an_error(tmp_path, register):
    register(checks={"shouting": f"{__name__}:Shouting"})
    planted = benchmark(tmp_path, [item(question="WHAT?"), item("last")])
    crash, shout = check_benchmark(planted, only=["shouting"]).findings
    assert (shout.check, shout.items) == ("shouting", ("q1",))
    assert crash.severity == "error"
    assert "KeyError" in crash.message


def test_published_metadata_is_checked_without_its_audio(cli, tmp_path):
    faults = {
        "clean": {},
        "padded": {"question": "What falls? "},
        "long": {"timestamp": "00:00:00,00:00:45"},
        "reordered": {"choices": ["Dog then cat", "Cat then dog"], "answer": "Dog then cat"},
    }
    common = {
        "question": "What falls?",
        "choices": ["Rain", "Hail"],
        "answer": "Rain",
        "modality": "sound",
        "category": "Perception Layer",
        "sub-category": "Environmental Perception and Reasoning",
        "language": None,
        "source": "youtube",
        "timestamp": "00:00:00,00:00:10",
    }
    rows = [
        common
        | {"id": id_, "audio_path": f"./audio/{id_}.wav", "url": f"https://v.invalid/{id_}"}
        | fault
        for id_, fault in faults.items()
    ]
    path = tmp_path / "MMAR-meta.jsonl"
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    _, report = checked(cli, path)
    assert sorted((finding["check"], finding["items"]) for finding in report["findings"]) == [
        ("length", ["long"]),
        ("missing-audio", []),
        ("scorer", ["reordered"]),
        ("whitespace", ["padded"]),
    ]


@pytest.mark.slow
def test_the_real_mmar_metadata(cli):
    path = needs.shared_data("mmar/MMAR-meta.jsonl")
    _, report = checked(cli, path)
    named = {}
    for finding in report["findings"]:
        named.setdefault(finding["check"], []).extend(finding["items"])
    rows = read_jsonl(path)
    padded = {r["id"] for r in rows if any(t != t.strip() for t in (r["question"], *r["choices"]))}
    assert (len(set(named["scorer"])), len(named["length"]), len(padded)) == (20, 3, 12)
    assert set(named["whitespace"]) == padded
    assert sum(finding["check"] == "missing-audio" for finding in report["findings"]) == 1
    assert len(report["findings"]) < 50


@pytest.mark.slow
def test_the_page_shows_each_finding_with_its_sound(cli, bench, page):
    finished = cli("qa", bench, "--jobs", 1)
    assert "1 error, 1 warning, 0 notes" in finished.out
    page.goto((bench / "qa.html").absolute().as_uri())
    assert HOSTILE in page.locator(".card").first.inner_text()
    page.select_option("select[name=check]", "dc-offset")
    card = page.locator(".card")
    assert "off centre" in card.inner_text()
    assert card.locator("img").evaluate("(image) => image.decode().then(() => image.width)") > 100
    assert play(card.locator("audio")) == pytest.approx(1, abs=0.2)


@pytest.mark.slow
def test_the_page_stays_small_and_shows_every_check(tmp_path):
    items = [item(f"q{n}", question="What? ") for n in range(5000)] + [item("odd", answer="Hail")]
    page = tmp_path / "qa.html"
    check_benchmark(benchmark(tmp_path, items), only=["whitespace", "key"], page=page)
    assert page.stat().st_size < 1_000_000
    assert "shows 2,000 of 5,001" in page.read_text()
    assert "Hail" in page.read_text()


@pytest.mark.slow
def test_a_cluster_finds_the_same(cli, bench, cluster, cache_folder, monkeypatch):
    finished = cli("qa", bench, "--json", "--scheduler", cluster.scheduler_address)
    assert cluster.scheduler.n_tasks > 0
    monkeypatch.setenv("EARMARK_CACHE", str(cache_folder / "afresh"))
    assert json.loads(finished.out) == checked(cli, bench)[1]
