"""Piper and Whisper are real here. The speech server is a stand-in."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import earmark
from earmark import InputError
from earmark.models.speech.text import for_speech, in_parts
from earmark.suites.audiomarathon.builder import passage_questions
from tests.support import needs
from tests.support.corpora import build, digests, write_manifest
from tests.support.endpoint import Request, Response, failure
from tests.support.speech_server import hum_for, speech_settings

OPTIONS = ["Rain", "Work", "Illness", "A guest"]
PASSAGE = """The Last Ferry
For many years, a small ferry carried people across the river to the market.The trip cost $2, and \
it took about twenty minutes. When the town built a bridge, most of the passengers stopped coming, \
and the old captain thought about selling his boat.
His daughter had another idea. She painted the deck, put out some tables, and began to serve \
breakfast on the water. At first only a few neighbours came (,). Then a teacher brought her class \
to watch the birds, and the children told their parents. By the end of the summer, the ferry was \
busier than it had ever been."""


def write_passage(folder, number, article, questions=("Why?", "When?"), options=OPTIONS):
    path = folder / "RACE" / "test" / ("high", "middle")[number % 2] / f"{number}.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    keys = {"options": [options] * len(questions), "answers": ["A"] * len(questions)}
    content = {"id": f"p{number}.txt", "article": article, "questions": questions, **keys}
    path.write_text(json.dumps(content))


def manifest_with(folder, speech, **settings):
    task = {"corpus": "race", "path": "RACE", "min_s": 2, "max_s": 4, "speech": speech} | settings
    return write_manifest(folder, {"scr": task})


def sentence(number):
    return f"This is passage number {number}, which is read aloud."


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        (
            "A Title\nIt rained.He left,then came back",
            "A Title. It rained. He left, then came back.",
        ),
        ("It costs $1,200.50 or £1.", "It costs 1,200.50 dollars or 1 pound."),
        (
            "Open 9:00-10:30, ages 5-12. Call 555-010-9999.",
            "Open 9:00 to 10:30, ages 5 to 12. Call 555-010-9999.",
        ),
        ("* The  _  gene(,) is old--very old [:Z.Com]", "The gene is old, very old."),
        (
            "A line that was\nwrapped, in the U.S., at 3.5 km.",
            "A line that was wrapped, in the U.S., at 3.5 km.",
        ),
        ("“Tom &amp; Ana’s”\n***", '"Tom and Ana\'s".'),
    ],
)
def test_text_is_cleaned_for_speech(written, spoken):
    assert for_speech(written) == spoken


def test_long_text_is_divided_between_sentences():
    assert in_parts("One two. Three. Four five six seven.", 15) == [
        "One two. Three.",
        "Four five six",
        "seven.",
    ]


@pytest.mark.slow
def test_passages_share_a_clip_and_whatever_is_left_out_is_counted(tmp_path, serve):
    server = serve(hum_for)
    for number in range(6):
        write_passage(tmp_path, number, sentence(number))
    write_passage(tmp_path, 6, "Just a little too short.")
    write_passage(tmp_path, 7, "Far too long. " * 50)
    inaudible = ["What does the underlined word mean?", "What is Para.2 about?"]
    write_passage(tmp_path, 8, sentence(8), [*inaudible, "Why?"], ["x", "y", "z", "Both A and B"])
    manifest = manifest_with(tmp_path, speech_settings(server))
    dry = earmark.build_benchmark(manifest, tmp_path / "bench", dry_run=True)
    assert (dry.items, server.requests) == (13, [])
    benchmark = build(manifest)
    assert len(server.requests) == 8
    assert {item.answer for item in benchmark.items} == {"Rain", "x"}
    assert len({(item.group, item.audio[0].path) for item in benchmark.items}) == 7
    assert len({item.tags["voice"] for item in benchmark.items}) > 1
    assert sorted(Counter(i.choices.index(i.answer) for i in benchmark.items).values()) == [
        3,
        3,
        3,
        4,
    ]
    assert benchmark.items[-1].choices == ("x", "y", "z", "Both A and B")
    left_out = sorted(each.name for each in benchmark.header.left_out)
    assert left_out == ["p6.txt", "p7.txt", "p8.txt, question 1", "p8.txt, question 2"]
    assert digests(build(manifest)) == digests(benchmark)
    assert len(server.requests) == 8


@pytest.mark.slow
@pytest.mark.parametrize(
    "option",
    ["All of the following", "All above are right", "A, B and C are all right", "以上都对"],
)
def test_options_that_refer_to_others_keep_the_order_of_the_source(tmp_path, serve, option):
    manifest = manifest_with(tmp_path, speech_settings(serve(hum_for)))
    for options in (("x", "y", "z", option), ("z", "y", "x", option)):
        write_passage(tmp_path, 0, sentence(0), ["Why?", "When?", "Who?"], options)
        assert {item.choices for item in build(manifest).items} == {options}


@pytest.mark.slow
def test_a_built_item_keeps_its_digest_if_its_options_were_once_shuffled(
    tmp_path, serve, monkeypatch
):
    manifest = manifest_with(tmp_path, speech_settings(serve(hum_for)))
    write_passage(tmp_path, 0, sentence(0), options=["All of the following", "x", "y", "z"])
    with monkeypatch.context() as patch:
        patch.setattr(passage_questions, "order_dependent_options", lambda _: [])
        shuffled = digests(build(manifest))
    assert digests(build(manifest)) == digests(build(manifest)) == shuffled


@pytest.mark.slow
def test_only_what_the_count_needs_is_spoken(tmp_path, serve):
    server = serve(hum_for)
    for number in range(20):
        write_passage(tmp_path, number, sentence(number))
    items = build(manifest_with(tmp_path, speech_settings(server), count=7)).items
    assert (len(items), len(server.requests)) == (7, 4)
    assert sorted(Counter(item.tags["level"] for item in items).values()) == [3, 4]


@pytest.mark.slow
def test_a_limit_spares_speech_and_raising_it_changes_no_item(tmp_path, serve):
    server = serve(hum_for)
    for number in range(6):
        write_passage(tmp_path, number, sentence(number))
    manifest = manifest_with(tmp_path, speech_settings(server))
    few = digests(build(manifest, limit=3))
    assert (len(few), len(server.requests)) == (3, 2)
    assert few.items() < digests(build(manifest)).items()


@pytest.mark.slow
def test_losing_the_cache_changes_no_item_while_its_clip_is_there(tmp_path, serve, monkeypatch):
    server = serve(hum_for)
    for number in range(3):
        write_passage(tmp_path, number, sentence(number))
    manifest = manifest_with(tmp_path, speech_settings(server), loudness_lufs=-23)
    before = build(manifest)
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "another-cache"))
    server.respond = lambda request: hum_for(Request({"input": request.body["input"].upper()}, {}))
    assert (digests(build(manifest)), len(server.requests)) == (digests(before), 3)
    before.audio_path(before.items[0].audio[0]).unlink()
    after = build(manifest)
    assert len(digests(after).items() & digests(before).items()) == 4
    assert "scr: the sound of 1 passage differs from the last build's" in after.header.notes


@pytest.mark.slow
@pytest.mark.parametrize("fault", [failure(500), Response({"not": "audio"})])
def test_a_passage_that_fails_is_left_undone_and_a_rerun_finishes_it(tmp_path, serve, fault):
    server = serve(lambda request: fault if "1" in request.body["input"] else hum_for(request))
    for number in range(3):
        write_passage(tmp_path, number, sentence(number))
    manifest = manifest_with(tmp_path, speech_settings(server))
    assert [(o.name, o.kind) for o in build(manifest).header.left_out] == [("p1.txt", "undone")]
    server.respond = hum_for
    assert (len(build(manifest).items), len(server.requests)) == (6, 4)


@pytest.mark.slow
def test_an_engine_that_cannot_work_says_why(tmp_path, serve):
    write_passage(tmp_path, 0, sentence(0))
    for speech, message in (
        (speech_settings(serve(lambda _: failure(401))), "refused the API key"),
        ({"engine": "pipr"}, "Did you mean 'piper'"),
        ({"engine": "coqui"}, r"speech\.model: this setting is required"),
        ({"voices": ["mine.onnx"]}, r"mine\.onnx cannot be loaded|piper is not installed"),
    ):
        with pytest.raises(InputError, match=message):
            build(manifest_with(tmp_path, speech))


@pytest.mark.slow
def test_piper_is_read_back_by_whisper_and_repeats_itself_on_a_cluster(
    tmp_path, monkeypatch, request
):
    pytest.importorskip("piper", reason="needs the extra `tts`")
    pytest.importorskip("torch", reason="needs the extra `local`")
    needs.hub_model("openai/whisper-tiny")
    write_passage(tmp_path, 0, PASSAGE)
    write_passage(tmp_path, 1, "Zhrgh xqua tlpoe, vvkyr gnuoch pfeih.")
    speech, check = {"voices": ["en_US-john-medium"]}, {"model": "whisper:openai/whisper-tiny"}
    benchmark = build(manifest_with(tmp_path, speech, max_s=60, check=check))
    verdicts = {item.group: item.tags["speech"] for item in benchmark.items}
    assert verdicts == {"p0.txt": "faithful", "p1.txt": "strays"}
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "another-cache"))
    scheduler = request.getfixturevalue("cluster").scheduler_address
    again = build(manifest_with(tmp_path, speech, max_s=60), "again", scheduler=scheduler)
    assert [item.audio for item in again.items] == [item.audio for item in benchmark.items]


@pytest.mark.slow
def test_coqui_speaks_with_each_voice_and_repeats_itself(tmp_path):
    python = needs.coqui_python()
    subprocess.run(
        [python, Path(__file__).parents[3] / "support/tiny_vits.py", tmp_path / "vits"], check=True
    )
    for number in range(4):
        write_passage(tmp_path, number, sentence(number))
    speech = {"engine": "coqui", "model": "vits", "voices": ["ana", "ben"]}
    manifest = manifest_with(tmp_path, speech, min_s=1.5, max_s=60)
    builds = []
    for jobs in ("1", "2"):
        command = [
            python,
            "-m",
            "earmark",
            "build",
            manifest,
            "-o",
            tmp_path / jobs,
            "--jobs",
            jobs,
        ]
        cache = {"EARMARK_CACHE": str(tmp_path / f"cache-{jobs}")}
        subprocess.run(command, check=True, env=os.environ | cache)
        builds.append(earmark.open_benchmark(tmp_path / jobs).items)
    assert builds[0] == builds[1]
    assert {item.tags["voice"] for item in builds[0]} == {"ana", "ben"}
