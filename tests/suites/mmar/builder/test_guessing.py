"""Wrong options from what is heard, and their test without the audio. The models are scripted."""

import json
import re
import shutil

import earmark
from tests.support.endpoint import failure
from tests.support.mmar import asked_fields, scripted_drafts, sheet_row, write_project

ROWS = [sheet_row("a", choices=None), sheet_row("b", question="Written?")]


def transcriber(prompt):
    return "one two three"


def respond(request):
    """The guesser finds the answer among the first wrong options, and otherwise says A."""
    fields = asked_fields(request)
    if "caption" in fields:
        return json.dumps({"caption": "Beeps climb a ladder."})
    if "choice" in fields:
        right = re.search(r"^(\w)\. Up$", request.text, re.MULTILINE)[1]
        return json.dumps({"choice": right if "Wrong 0" in request.text else "A"})
    if "distractors" in fields and "Wrong 0" in request.text:
        return json.dumps({"distractors": ["Down", "Flat", "Wavy"]})
    return scripted_drafts(request)


def build(folder, url, *roles, rows=ROWS, dry_run=False, **settings):
    models = {role: {"model": "openai:m", "base_urls": [url]} for role in roles}
    manifest = write_project(folder, rows, **models, **settings)
    summary = earmark.build_benchmark(manifest, folder / "bench", jobs=1, dry_run=dry_run)
    return (None if dry_run else earmark.open_benchmark(folder / "bench").items), summary


def asking(endpoint, field):
    return [request for request in endpoint.requests if field in asked_fields(request)]


def test_the_drafter_gets_a_caption_and_a_transcript_which_are_kept(tmp_path, serve, cache_folder):
    endpoint, recogniser = serve(respond), f"python:{__name__}:transcriber"
    before, _ = build(tmp_path, endpoint.url, "draft", "caption", recogniser=recogniser)
    [request], [_] = asking(endpoint, "distractors"), asking(endpoint, "caption")
    assert "Caption: Beeps climb a ladder.\nTranscript: one two three" in request.text
    shutil.rmtree(cache_folder)
    assert build(tmp_path, endpoint.url)[0] == before


def test_options_are_drafted_again_while_the_guesser_succeeds(tmp_path, serve, cache_folder):
    endpoint = serve(respond)
    build(tmp_path, endpoint.url, "draft", "guesser", dry_run=True)
    assert not endpoint.requests
    items, summary = build(tmp_path, endpoint.url, "draft", "guesser")
    assert sorted(items[0].choices) == ["Down", "Flat", "Up", "Wavy"]
    guesses = asking(endpoint, "choice")
    assert sorted(re.search(r"(\w)\. Up", each.text)[1] for each in guesses) == sorted("ABCD" * 2)
    assert not any("Written?" in each.text or "input_audio" in str(each.body) for each in guesses)
    note = "scored 100% on the first wrong options of 1 question, and 25% on the final ones"
    assert any(note in each for each in summary.notes)
    shutil.rmtree(cache_folder)
    again, summary = build(tmp_path, endpoint.url)
    assert again == items
    assert any(note in each for each in summary.notes)


def test_a_guesser_that_cannot_be_beaten_is_reported(tmp_path, serve):
    endpoint = serve(lambda r: respond(r) if "choice" in asked_fields(r) else scripted_drafts(r))
    _, summary = build(tmp_path, endpoint.url, "draft", "guesser", redrafts=2)
    assert len(asking(endpoint, "distractors")) == 3
    assert any("It still finds 1 answer" in note for note in summary.notes)


def test_a_failed_guess_leaves_work_that_the_next_build_does(tmp_path, serve):
    broken = serve(lambda r: failure(400) if "choice" in asked_fields(r) else respond(r))
    items, summary = build(tmp_path, broken.url, "draft", "guesser")
    assert ("Wrong 0" in items[0].choices, summary.is_complete) == (True, False)
    items, summary = build(tmp_path, serve(respond).url, "draft", "guesser")
    assert ("Flat" in items[0].choices, summary.is_complete) == (True, True)
