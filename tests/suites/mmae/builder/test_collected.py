import json
import shutil

import pytest
import soundfile

import earmark
from earmark.benchmark.rubrics.lint import rubric_faults
from earmark.tables.rows import read_table
from tests.support.mmae import KEPT, build_collected, pitch_hz, rubric
from tests.support.mmar import asked_fields
from tests.support.videos import ladder_hz, ladder_video

ROW = {"id": "a", "path": "low.wav", "instruction": "Raise it.", "operations": "local alteration"}


def bare(fields):
    return {key: value for key, value in fields.items() if key != "category"}


def scripted(request):
    if "caption" in asked_fields(request):
        return json.dumps({"caption": f"A tone at {pitch_hz(*request.clips[0])} Hz."})
    question = rubric()["question"] if "mending" in request.text else "Is <audio input7> higher?"
    following = bare(rubric(question=question, wrong_choices=["Wrong"]))
    return json.dumps({"instruction_following": [following], "consistency": [bare(KEPT)]})


def models(url, **settings):
    return {
        step: {"model": f"openai:{step}", "base_urls": [url], **settings}
        for step in ("caption", "draft")
    }


def test_rows_become_inputs_turns_and_coverage(tmp_path):
    rows = [
        ROW | {"modality": "Sound Music", "complexity": "single", "rubrics": [rubric(), KEPT]},
        ROW | {"id": "lines", "path": "low.wav\nhigh.wav", "timestamp": "0,1\n0.5,1"},
        ROW | {"id": "columns", "path2": "high.wav", "operations": "addition; global: alteration"},
        ROW | {"id": "rounds", "instruction": "Raise it.\nUndo that.", "complexity": "multi-round"},
    ]
    benchmark, summary = build_collected(tmp_path, rows, targets={"operation": 4})
    plain, lines, columns, rounds = benchmark.items
    assert (plain.tags["modality"], len(plain.rubrics)) == ("sound-music", 2)
    assert [clip.duration_s for clip in lines.audio] == [1, 0.5]
    heard = [soundfile.read(benchmark.audio_path(c), always_2d=True) for c in columns.audio]
    assert [pitch_hz(*clip) for clip in heard] == [200, 900]
    assert columns.tags["complexity"] == "multi-audio"
    assert [turn.instruction for turn in rounds.turns] == ["Raise it.", "Undo that."]
    coverage = {each.facet: each for each in summary.coverage["collected"]}
    assert [len(each.tallies) for each in coverage.values()] == [7, 6, 2, 8]
    lacking = {tally.term: tally.lacking for tally in coverage["operation"].tallies}
    assert [lacking[t] for t in ("local alteration", "global alteration", "local removal")] == [
        1,
        3,
        4,
    ]
    assert any("3 rows, such as row 3, cannot be scored" in note for note in summary.notes)


def test_every_fault_of_a_sheet_is_listed_at_once(tmp_path):
    faulty = {
        "ambiguous": {"operations": "alteration"},
        "Did you mean 'speech'": {"modality": "speach"},
        "'instruction' is empty": {"instruction": ""},
        "multi-audio needs two clips": {"complexity": "multi-audio"},
        "runs past the end": {"timestamp": "1,9"},
        "right_choice: this key is required": {"rubrics": [{"question": "Why?"}]},
        "names no clip": {"path": ""},
        "already used in row 2": {"id": "r0"},
    }
    rows = [ROW | {"id": f"r{n}"} | cells for n, cells in enumerate(faulty.values())]
    with pytest.raises(earmark.InputError) as caught:
        build_collected(tmp_path, rows)
    for number, (line, fault) in enumerate(
        zip(str(caught.value).split("\n")[1:], faulty, strict=True), 2
    ):
        assert f"row {number}:" in line
        assert fault in line


def test_drafts_are_linted_marked_and_pinned(tmp_path, serve, cache_folder):
    endpoint, rows = serve(scripted), [ROW | {"path2": "high.wav"}]
    benchmark, summary = build_collected(tmp_path, rows, **models(endpoint.url))
    [item] = benchmark.items
    assert summary.is_complete
    assert item.drafted == {"captions": "openai:caption", "rubrics": "openai:draft"}
    assert [each.model_dump(mode="json", exclude_none=True) for each in item.rubrics] == [
        rubric(),
        KEPT,
    ]
    *_, first, second = endpoint.requests
    assert "<audio input2> lasts 2.0 s. Caption: A tone at 900 Hz." in first.text
    assert "<audio input7> names no clip" in second.text

    shutil.rmtree(cache_folder)
    assert build_collected(tmp_path, rows, **models(endpoint.url))[0].items == (item,)
    assert len(endpoint.requests) == 4


@pytest.mark.slow
def test_linked_clips_are_fetched_captioned_and_pinned(tmp_path, serve, site, cache_folder, cli):
    url = site.publish("ladder.webm", ladder_video(tmp_path / "ladder.webm", 6).read_bytes())
    rows = [ROW | {"path": f"{url}\n{url}", "timestamp": "0:01,0:02.5\n0:04,0:05.5"}]
    endpoint = serve(scripted)
    settings = models(endpoint.url) | {"fetch": {"pause_s": 0}}
    [item] = build_collected(tmp_path, rows, **settings)[0].items
    assert item.details["captions"] == [f"A tone at {ladder_hz(n)} Hz." for n in (1, 4)]

    shutil.rmtree(cache_folder)
    asked = len(site.requests), len(endpoint.requests)
    assert build_collected(tmp_path, rows, **settings)[0].items == (item,)
    planned = cli("build", tmp_path / "m.yaml", "-o", tmp_path / "other", "--dry-run").out
    assert "would draft rubrics for 1 item" in planned
    assert (len(site.requests), len(endpoint.requests)) == asked


@pytest.mark.slow
def test_the_template_builds_its_scenes_while_the_sheet_is_lacking(tmp_path, cli):
    cli("init", "mmae", "-o", tmp_path / "m.yaml")
    finished = cli("build", tmp_path / "m.yaml", "-o", tmp_path / "bench", "--limit", 1)
    assert (finished.status, len(earmark.open_benchmark(tmp_path / "bench").items)) == (1, 1)
    assert "edits.csv does not exist" in finished.out


def test_a_failed_draft_leaves_the_item_undone(tmp_path, serve):
    endpoint = serve(lambda request: "{}")
    benchmark, summary = build_collected(
        tmp_path, [ROW | {"caption": "A tone."}], **models(endpoint.url)
    )
    assert (benchmark.items[0].rubrics, summary.is_complete) == (None, False)
    assert "drafting rubrics failed" in summary.left_out[0].reason


def test_rewording_keeps_references_and_outlasts_a_rebuild(tmp_path, serve, cli):
    def respond(request):
        clip = "output" if "references have changed" in request.text else "output[1s:2s]"
        reworded = rubric(question=f"Has the pitch of <audio {clip}> risen?")
        return json.dumps({"rubrics": [bare(reworded), bare(KEPT)]})

    rows, endpoint = [ROW | {"rubrics": [rubric(), KEPT]}], serve(respond)
    build_collected(tmp_path, rows)
    for _ in range(2):
        command = ("reword", tmp_path / "bench", "--model", "openai:m", "--base-url", endpoint.url)
        assert cli(*command).status == 0
    [item] = earmark.open_benchmark(tmp_path / "bench").items
    assert item.rubrics[0].question == "Has the pitch of <audio output> risen?"
    assert (item.drafted, len(endpoint.requests)) == ({"rubrics": "openai:m"}, 2)
    assert build_collected(tmp_path, rows)[0].items == (item,)


def test_ideas_go_to_the_thinnest_cells_and_read_back(tmp_path, serve, cli):
    endpoint = serve(lambda _: json.dumps({"instruction": "Add rain.", "listen_for": "a street"}))
    build_collected(tmp_path, [ROW | {"modality": "sound", "complexity": "single"}])
    command = ["ideas", tmp_path / "m.yaml", "-o", tmp_path / "ideas.csv", "--count", 1]
    assert cli(*command, "--model", "openai:m", "--base-url", endpoint.url).status == 0
    [idea] = read_table(tmp_path / "ideas.csv", ["instruction"]).rows
    assert not {"sound", "single", "local"} & set(idea.raw.values())
    rows = [dict(idea.raw), dict(idea.raw) | {"url": "low.wav"}]
    benchmark, summary = build_collected(tmp_path, rows)
    assert benchmark.items[0].drafted == {"question": "openai:m"}
    assert summary.left_out[0].reason == "it has no clip yet"


@pytest.mark.slow
def test_a_real_server_captions_and_drafts(tmp_path, llama_audio_url):
    settings = models(llama_audio_url, max_tokens=700) | {"most_rubrics": 1}
    benchmark, summary = build_collected(
        tmp_path, [ROW | {"instruction": "Remove the dog"}], **settings
    )
    [item] = benchmark.items
    assert summary.is_complete, summary.left_out
    assert set(item.drafted) == {"captions", "rubrics"}
    assert not list(rubric_faults(item.rubrics, [2]))
