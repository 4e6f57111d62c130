"""A scripted endpoint shows the rules and the faults; a real llama-server shows the schemas."""

import json
import shutil
from collections import Counter

import pytest

import earmark
from earmark.suites.mmar.builder.clips import Clips
from earmark.tables.rows import read_table
from tests.support.endpoint import failure
from tests.support.mmar import RUBRIC, asked_fields, scripted_drafts, sheet_row, write_project

BARE = sheet_row(choices=None, rationale="each beep is higher than the last")
FIELDS = {"thinking", "cue", "choices", "category", "sub-category", "rubrics"}


def model(url, **settings):
    return {"model": "openai:m", "base_urls": [url], **settings}


def build(folder, rows, draft, **options):
    manifest = write_project(folder, rows, draft=draft)
    summary = earmark.build_benchmark(manifest, folder / "bench", jobs=1, **options)
    return earmark.open_benchmark(folder / "bench").items, summary


def test_what_a_row_lacks_is_drafted_and_marked(tmp_path, serve):
    endpoint = serve(scripted_drafts)
    [item], summary = build(tmp_path, [BARE], model(endpoint.url))
    assert item.drafted == dict.fromkeys(FIELDS, "openai:m")
    assert (item.thinking, item.cue, len(item.rubrics)) == (
        "Drafted thinking.",
        ("drafted cue",),
        5,
    )
    assert sorted(item.choices) == ["Up", "Wrong 0", "Wrong 1", "Wrong 2"]
    assert item.tags["category"] == "Cultural Layer"
    assert BARE["rationale"] in endpoint.requests[0].text
    assert "Drafted thinking." in endpoint.requests[-1].text
    assert any("need review" in note for note in summary.notes)


def test_what_a_person_wrote_is_never_overwritten(tmp_path, serve):
    rows = [
        sheet_row("a", thinking="Mine.", rationale="r", rubric=RUBRIC[:2], category="Signal Layer"),
        sheet_row("b", cue="my cue", rationale="r", **{"sub-category": "Imagination"}),
    ]
    (a, b), _ = build(tmp_path, rows, model(serve(scripted_drafts).url))
    assert (a.thinking, len(a.rubrics), set(a.drafted)) == ("Mine.", 2, {"cue", "sub-category"})
    assert a.tags["sub-category"] == "Audio Difference Analysis"
    assert (b.cue, set(b.drafted)) == (("my cue",), {"thinking", "rubrics"})
    assert a.choices == b.choices == ("Up", "Down", "Not at all")


def test_drafts_outlive_the_cache_and_the_model_but_not_their_inputs(tmp_path, serve, cache_folder):
    endpoint = serve(scripted_drafts)
    rows = [BARE | {"id": f"q{n}", "question": f"Question {n}?"} for n in range(8)]
    before, _ = build(tmp_path, rows, model(endpoint.url))
    assert Counter(item.choices.index("Up") for item in before) == dict.fromkeys(range(4), 2)
    shutil.rmtree(cache_folder)
    assert build(tmp_path, rows, None)[0] == before

    endpoint.requests.clear()
    after, _ = build(tmp_path, [rows[0] | {"answer": "Yes"}, *rows[1:]], model(endpoint.url))
    assert after[1:] == before[1:]
    assert sorted(after[0].choices) == ["Wrong 0", "Yes"]
    assert len(endpoint.requests) == 4


def test_a_stopped_build_resumes_but_shares_no_draft(tmp_path, serve, cache_folder):
    endpoint = serve(lambda r: failure(401) if len(endpoint.requests) == 3 else scripted_drafts(r))
    manifest = write_project(tmp_path, [BARE], draft=model(endpoint.url))
    with pytest.raises(earmark.EarmarkError, match="API key"):
        earmark.build_benchmark(manifest, tmp_path / "one", jobs=1)
    shutil.rmtree(cache_folder)
    earmark.build_benchmark(manifest, tmp_path / "one", jobs=1)
    assert len(endpoint.requests) == 1 + 4
    summary = earmark.build_benchmark(manifest, tmp_path / "two", jobs=1)
    assert any("`revision`" in note for note in summary.notes)
    earmark.build_benchmark(manifest, tmp_path / "two", jobs=1, replan=True)
    assert len(endpoint.requests) == 1 + 3 * 4


def test_a_pinned_models_drafts_are_shared_and_a_dry_run_asks_nothing(tmp_path, serve):
    endpoint = serve(scripted_drafts)
    manifest = write_project(tmp_path, [BARE], draft=model(endpoint.url, revision="1"))
    summary = earmark.build_benchmark(manifest, tmp_path / "one", dry_run=True)
    assert (summary.items, endpoint.requests) == (1, [])
    assert sum("would draft" in note for note in summary.notes) == 4
    for folder in ("one", "two"):
        earmark.build_benchmark(manifest, tmp_path / folder, jobs=1)
    assert len(endpoint.requests) == 4


def test_an_option_that_the_official_rule_would_accept_is_sent_back(tmp_path, serve):
    def respond(request):
        if "distractors" in asked_fields(request) and "same words" not in request.text:
            return json.dumps({"distractors": ["High, then low", "Flat", "Silent"]})
        return scripted_drafts(request)

    [item], _ = build(tmp_path, [BARE | {"answer": "Low, then high"}], model(serve(respond).url))
    assert "High, then low" not in item.choices


def test_a_failed_draft_is_listed_and_costs_only_what_it_must(tmp_path, serve):
    def respond(request):
        if "Hopeless" in request.text:
            return "I would rather not."
        return failure(400) if "rubrics" in asked_fields(request) else scripted_drafts(request)

    rows = [BARE, BARE | {"id": "b", "question": "Hopeless?"}]
    [item], summary = build(tmp_path, rows, model(serve(respond).url))
    assert (item.id, item.rubrics, summary.is_complete) == ("a", None, False)
    first, second = map(str, summary.left_out)
    assert "a (row 2): drafting rubrics failed" in first
    assert "no usable reply in 3 tries" in second


def test_ideas_go_to_the_thinnest_cells_and_come_back_as_rows(tmp_path, serve, cli):
    def respond(request):
        number = 1 + request.text.count("=Idea")
        return json.dumps({"question": f"=Idea {number}?", "listen_for": "a choir"})

    taken = {"modality": "music", "sub-category": "Imagination"}
    facets = Clips.BASE_TAXONOMY.facets
    targets = {
        "modality": dict.fromkeys(facets["modality"], 0) | {"music": 9},
        "sub-category": dict.fromkeys(facets["sub-category"], 0)
        | {"Imagination": 1, "Music Theory": 8},
    }
    rows = [sheet_row(**taken)]
    manifest = write_project(tmp_path, rows, targets=targets | {"category": 100})
    endpoint, path = serve(respond), tmp_path / "ideas.csv"
    command = ["ideas", manifest, "-o", path, "--count", 3]
    assert "Give --model" in cli(*command).err
    command += ["--model", "openai:m", "--base-url", endpoint.url]
    assert cli(*command).status == 0
    ideas = read_table(path, ["question"]).rows
    assert [(row["question"], row["modality"], row["sub_category"]) for row in ideas] == [
        (f"=Idea {number}?", "music", "Music Theory") for number in (1, 2, 3)
    ]
    assert rows[0]["question"] in endpoint.requests[0].text
    assert "already exists" in cli(*command).err

    filled = sheet_row(question=ideas[0]["question"])
    [item], _ = build(tmp_path, [dict(ideas[0].raw) | filled], None)
    assert (item.drafted, item.tags["category"]) == ({"question": "openai:m"}, "Perception Layer")


def test_ideas_for_a_new_benchmark_spread_over_the_taxonomy(tmp_path, serve, cli):
    def respond(request):
        if "Imagination" in request.text:
            return failure(400, "no imagination")
        return json.dumps({"question": "Why?", "listen_for": "x"})

    manifest = write_project(
        tmp_path, [], draft=model(serve(respond).url), targets={"category": 99}
    )
    (tmp_path / "sheet.csv").unlink()
    finished = cli("ideas", manifest, "-o", tmp_path / "ideas.xlsx", "--count", 16)
    assert finished.status == 1
    assert "Imagination: " in finished.out
    rows = read_table(tmp_path / "ideas.xlsx", ["question"]).rows
    assert len({row["sub_category"] for row in rows}) == 15
    assert len({row["modality"] for row in rows}) == 7
    assert all("speech" in r["modality"] for r in rows if "Speaker" in r["sub_category"])


@pytest.mark.slow
def test_a_real_server_drafts_within_the_schemas(tmp_path, llama_url):
    [item], summary = build(tmp_path, [BARE], model(llama_url, max_tokens=500))
    assert summary.is_complete, summary.left_out
    assert set(item.drafted) == FIELDS
    assert (len(set(item.choices)), len(item.rubrics)) == (4, 5)
