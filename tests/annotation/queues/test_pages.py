"""Each queue's page, on the real server and in the real Chromium. Every verdict is scripted."""

import pytest
import soundfile

import earmark
from earmark.annotation.queues import markup
from earmark.api.reviewing import pull_review, push_review, review_status
from earmark.benchmark.item import Clip
from earmark.suites.mmae.builder import sheet as mmae_sheet
from earmark.suites.starbench.recutting import parts_of
from earmark.tables.rows import column_key, read_table
from tests.support.corpora import build, write_manifest, write_noise
from tests.support.review import (
    AWKWARD,
    DONE,
    editing_request,
    only_queue,
    pulled,
    question,
    reasoned_question,
    result,
    tick,
    write_benchmark,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("server")]


def test_answering_blind_then_adjudicating(tmp_path, desk):
    clips = (Clip(path="audio/bell-1.wav"), Clip(path="audio/bell-2.wav"))
    item = question(question=AWKWARD, choices=("$5", "A bell", "a<b 下雨"), audio=clips)
    bench = write_benchmark(tmp_path / "bench", [item])

    page = desk.open(only_queue(bench), clips=2)
    for shown in (AWKWARD, "A. $5", "C. a<b 下雨"):
        assert shown in page.inner_text(".lsf-main-view")
    page.keyboard.press("Alt+2")
    page.wait_for_function("[...document.querySelectorAll('audio')].some((a) => a.currentTime)")
    page.keyboard.press("1")
    desk.submit("answer")
    assert pulled(bench)[0] == "pending"

    page = desk.open(only_queue(bench), clips=2)
    assert "answered “$5”" in page.inner_text(".lsf-main-view")
    page.keyboard.press("1")
    desk.submit("adjudicate")
    assert pulled(bench)[0] == "approved"
    status = review_status(bench)
    assert (status.scripted_verdicts, status.baseline.listeners) == (2, "scripted")
    assert status.annotators[0].median_s > 0


def test_verifying_then_correcting(tmp_path, desk):
    policy = {"stages": [{"name": "inspection", "queue": "verify", "on_failure": "revise"}]}
    before = reasoned_question()
    bench = write_benchmark(tmp_path / "bench", [before], "mmar", policy)

    page = desk.open(only_queue(bench), clips=1)
    page.keyboard.press("2")
    page.get_by_text("Answer is wrong").wait_for()
    page.keyboard.press("q")
    page.fill("textarea[name=note]", "That is a gong.")
    page.locator("textarea[name=note]").blur()
    desk.submit("verify")

    page = desk.open(only_queue(bench), clips=1)
    assert review_status(bench).reasons == {"key is wrong": 1}  # the stored value
    assert "answer is wrong. Note: That is a gong." in page.inner_text(".lsf-main-view")
    page.fill("textarea[name=answer]", "A $5 <gong> 锣")
    tick(page, DONE)
    desk.submit("correct")
    _, after = pulled(bench)
    assert after.replace(corrections=None) == before.replace(
        answer="A $5 <gong> 锣", choices=("A phone", "A $5 <gong> 锣", "A glass")
    )


def test_a_task_that_waits_on_an_older_page_keeps_its_link(tmp_path, annotators, monkeypatch):
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")])
    with monkeypatch.context() as older_version:
        older_version.setattr(markup, "SHOWN_TEXTS", {})
        older = only_queue(bench, queue="verify", filters={"id": "q1"})

    newer, kept = push_review(bench, queue="verify").queues
    assert (newer.created, newer.waiting, kept.created, kept.waiting) == (1, 0, 0, 1)
    assert kept.link == older.link != newer.link
    for queue in (kept, newer):
        task = annotators[0].next_task(queue)
        annotators[0].annotate(task["id"], result(decision="Reject", reasons=["Key is wrong"]))
    pull_review(bench)
    assert review_status(bench).reasons == {"key is wrong": 2}


def test_editing_adding_and_deleting_rubrics(tmp_path, desk):
    before = editing_request()
    bench = write_benchmark(tmp_path / "bench", [before], "mmae")
    page = desk.open(only_queue(bench), clips=2)
    assert page.locator(".ant-radio-checked:visible").count() == 2  # each rubric's category
    page.fill("textarea[name=old_right_0]", "Yes, faintly")
    page.locator('input[name="Delete this rubric"]').nth(1).check()
    tick(page, "Add rubrics")
    page.fill("textarea[name=new_text_0]", "Who speaks in <audio output>?")
    page.fill("textarea[name=new_right_0]", "The same person")
    page.fill("textarea[name=new_wrong_0]", "Another\nNone of the above")
    page.locator('input[name="Consistency"]').nth(2).click()
    tick(page, DONE)
    desk.submit("rubrics")
    kept, added = pulled(bench)[1].rubrics
    assert kept == before.rubrics[0].replace(right_choice="Yes, faintly")
    assert (added.category, added.wrong_choices) == (
        "Consistency",
        ("Another", "None of the above"),
    )
    assert only_queue(bench).title == "trial: inspection (verify)"


def test_editing_scoring_points(tmp_path, desk):
    before = reasoned_question()
    bench = write_benchmark(tmp_path / "bench", [before])
    page = desk.open(only_queue(bench, queue="rubrics"), clips=1)
    page.fill("textarea[name=old_hint_1]", "Or the glass.")
    tick(page, DONE)
    desk.submit("points")
    first, second = before.rubrics
    assert pulled(bench)[1].rubrics == (first, second.replace(note="Or the glass."))


def test_moving_a_cut_on_the_waveform(tmp_path, desk):
    policy = {"stages": [{"name": "cuts", "queue": "cuts"}]}
    manifest = write_manifest(tmp_path, {"temporal": {"simulated": 1}}, "starbench", review=policy)
    (before,), bench = build(manifest).items, tmp_path / "bench"
    duration_s, first = before.references["uncut"].duration_s, parts_of(before)[0]

    page = desk.open(only_queue(bench), clips=1)
    desk.await_parts(3)
    area = page.locator("#waveform-layer-main").bounding_box()
    x, y = area["x"] + area["width"] * first[1] / duration_s, area["y"] + area["height"] / 2
    page.mouse.move(x - 30, y)
    page.mouse.move(x, y, steps=8)
    page.mouse.down()
    page.mouse.move(x - area["width"] * 0.5 / duration_s, y, steps=8)
    page.mouse.up()
    tick(page, DONE)
    desk.submit("cuts")
    assert pulled(bench)[0] == "pending"

    (after,) = build(manifest).items
    assert parts_of(after)[0] == pytest.approx((first[0], first[1] - 0.5), abs=0.08)
    assert parts_of(after)[1:] == parts_of(before)[1:]
    heard_s = [sum(clip.duration_s for clip in item.audio) for item in (before, after)]
    assert heard_s[0] - heard_s[1] == pytest.approx(0.5, abs=0.08)
    assert review_status(bench).is_met


def test_labelling_a_runs_errors(tmp_path, desk):
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")])
    replies = tmp_path / "replies.csv"
    replies.write_text("id,prediction\nq1,<think>Short and shrill.</think>A phone\nq2,A bell\n")
    earmark.score_predictions(bench, replies, tmp_path / "run")
    queue = only_queue(bench, queue="errors", run=tmp_path / "run")
    assert queue.created == 1
    page = desk.open(queue, clips=1)
    assert "Short and shrill." in page.inner_text(".lsf-main-view")
    page.keyboard.press("1")
    desk.submit("errors")
    pull_review(bench)
    assert review_status(bench).error_kinds == {"replies.csv on trial": {"perception": 1}}


@pytest.mark.parametrize(
    ("form", "typed", "ticked"),
    [
        (
            "mmar",
            {"question": "=Who?", "rationale": "Low.", "answer": "A man", "choices": "A boy"},
            {"modality": "speech", "sub-category": "Speaker Analysis"},
        ),
        (
            "mmae",
            {"instruction": "Remove the dog."},
            {"modality": "sound", "complexity": "single", "operations": "local removal"},
        ),
    ],
)
def test_collecting_rows_before_there_is_a_benchmark(tmp_path, desk, form, typed, ticked):
    bench = tmp_path / "new"
    page = desk.open(only_queue(bench, queue=f"collect-{form}", count=2), clips=0)
    typed = typed | {"url": "https://videos.invalid/1", "timestamp": "0:05,0:21"}
    for name, text in typed.items():
        page.fill(f"textarea[name={name}]", text)
    for choice in (*ticked.values(), "Row complete"):
        tick(page, choice)
    desk.submit(f"collect-{form}")
    (row,) = read_table(pull_review(bench).sheets[0], ["id"]).rows
    assert [
        name for name, text in (typed | ticked).items() if text not in row[column_key(name)]
    ] == []
    assert push_review(bench, queue=f"collect-{form}", count=2).created == 0


def test_a_collected_row_builds(tmp_path, annotators):
    bench, clip = tmp_path / "bench", tmp_path / "clip.wav"
    write_noise(clip, 3)
    task = annotators[0].next_task(only_queue(bench, queue="collect-mmar", count=1))
    typed = {"url": str(clip), "timestamp": "0:01,0:02", "question": "=Who?", "rationale": "Low."}
    typed |= {"answer": "A man", "choices": "A boy\nA girl", "sub-category": ["Speaker Analysis"]}
    annotators[0].annotate(
        task["id"], result(decision="Row complete", modality=["speech"], **typed)
    )
    (sheet,) = pull_review(bench).sheets
    (item,) = build(write_manifest(tmp_path, {"clips": {"sheet": str(sheet)}}, "mmar")).items
    assert (item.question, sorted(item.choices)) == ("=Who?", ["A boy", "A girl", "A man"])
    assert only_queue(bench).title == "trial: correction (correct)"


def test_a_collected_editing_row_is_read_by_the_builder(tmp_path, annotators):
    bench, clip = tmp_path / "bench", tmp_path / "clip.wav"
    write_noise(clip, 3)
    task = annotators[0].next_task(only_queue(bench, queue="collect-mmae", count=1))
    typed = {"url": f"{clip}\n{clip}", "timestamp": "0:00,0:01\n0:01,0:03", "instruction": "Mix."}
    ticked = {
        "modality": ["sound"],
        "complexity": ["multi-audio"],
        "operations": ["local addition"],
    }
    annotators[0].annotate(task["id"], result(decision="Row complete", **typed, **ticked))
    sheet = mmae_sheet.EditParser(pull_review(bench).sheets[0], mmae_sheet.TAXONOMY).read()
    (request,) = sheet.rows
    assert (len(request.inputs), request.operations, sheet.problems) == (2, ("local addition",), [])


def test_clips_that_a_browser_cannot_play_are_converted_or_held_back(tmp_path, desk, cli):
    bench = tmp_path / "bench"
    write_noise(bench / "audio/double.wav", subtype="DOUBLE")
    write_noise(piped := bench / "audio/piped.flac")
    content = bytearray(piped.read_bytes())
    content[22:26] = bytes(4)  # the sample count, which a writer to a pipe leaves at zero
    piped.write_bytes(content)
    assert soundfile.info(piped).frames != 16000
    (bench / "audio/torn.wav").write_bytes(b"RIFF")
    odd = question("odd", audio=(Clip(path="audio/double.wav"), Clip(path="audio/piped.flac")))
    write_benchmark(bench, [odd, question("torn")])

    pushed = cli("review", "push", bench)
    assert pushed.status == 1
    assert "2 clips copied into 24-bit WAV" in pushed.out
    assert "cannot be played (1):\n  torn: " in pushed.out
    desk.open(only_queue(bench), clips=2).keyboard.press("b")
    desk.submit("broken")
    pull_review(bench)
    assert review_status(bench).reasons == {"audio broken": 1}
