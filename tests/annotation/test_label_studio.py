"""Against the real server, and the real Chromium. Every verdict here is scripted."""

import json
import shutil
import stat

import pytest
import soundfile

import earmark
from earmark.annotation.ledger import ReviewFolder
from earmark.annotation.studio import Studio
from earmark.api.reviewing import pull_review, push_review, review_status
from earmark.benchmark.item import Clip
from earmark.benchmark.reordering import parts_of
from earmark.builders.mmae import sheet as mmae_sheet
from earmark.core.tables import column_key, read_table
from tests.support.corpora import build, label_manifest, write_manifest, write_noise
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
    page.get_by_text("Key is wrong").wait_for()
    page.keyboard.press("q")
    page.fill("textarea[name=note]", "That is a gong.")
    page.locator("textarea[name=note]").blur()
    desk.submit("verify")

    page = desk.open(only_queue(bench), clips=1)
    assert "key is wrong. Note: That is a gong." in page.inner_text(".lsf-main-view")
    page.fill("textarea[name=answer]", "A $5 <gong> 锣")
    tick(page, DONE)
    desk.submit("correct")
    _, after = pulled(bench)
    assert after.replace(corrections=None) == before.replace(
        answer="A $5 <gong> 锣", choices=("A phone", "A $5 <gong> 锣", "A glass")
    )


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
    sheet = mmae_sheet.read_sheet(pull_review(bench).sheets[0], mmae_sheet.TAXONOMY)
    (request,) = sheet.requests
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


def test_a_server_that_cannot_see_our_disk_gets_uploads(
    tmp_path, server, annotators, desk, monkeypatch
):
    personal = annotators[2].http
    for old in personal.get("/api/token/").json():
        personal.post("/api/token/blacklist/", json={"refresh": old["token"]})
    token = personal.post("/api/token/").raise_for_status().json()["token"]
    monkeypatch.setenv("EARMARK_REVIEW_HOME", str(tmp_path / "no-home"))
    monkeypatch.setenv("LABEL_STUDIO_URL", server.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", token)
    monkeypatch.setenv("LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT", str(tmp_path / "not-its-root"))
    bench = write_benchmark(tmp_path / "bench", [question()])

    assert "1 clip uploaded" in push_review(bench).notes[0]
    again = push_review(bench)
    assert (again.created, again.notes) == (0, ())
    desk.open(again.queues[0], clips=1).keyboard.press("2")
    desk.submit("uploaded")
    assert pulled(bench)[0] == "approved"


def test_a_correction_and_its_approval_outlive_a_rebuild(tmp_path, annotators, tasks_of, cli):
    stages = [
        {"name": "correction", "queue": "correct"},
        {"name": "inspection", "queue": "verify", "on_failure": "revise"},
    ]
    manifest = label_manifest(tmp_path, review={"stages": stages})
    generated, bench = build(manifest).items[0], tmp_path / "bench"
    editor, inspector, _ = annotators

    def take(annotator, **controls):
        queue = only_queue(bench, filters={"id": generated.id})
        if annotator is inspector:
            assert editor.next_task(queue) is None
        task = annotator.next_task(queue)
        boxes = {k: v for k, v in task["data"].items() if k in ("question", "answer", "wrong")}
        annotator.annotate(task["id"], result(**boxes | controls))
        return pulled(bench)

    assert take(editor, decision=DONE) == ("pending", generated)
    take(inspector, decision="Reject", reasons=["Wording is unclear"])
    assert take(editor, decision=DONE, question="Where is this?")[0] == "pending"
    state, corrected = take(inspector, decision="Approve")
    assert (state, corrected.question) == ("approved", "Where is this?")

    assert build(manifest).items[0] == corrected
    assert review_status(bench).states[generated.id] == "approved"

    source = tmp_path / "scenes" / generated.audio[0].sources[0]
    soundfile.write(source, soundfile.read(source)[0][::-1], 16000)
    rebuilt = cli("build", manifest, "-o", bench, "--jobs", 1)
    assert f"the correction of {generated.id} (question) no longer applies" in rebuilt.out
    assert review_status(bench).states[generated.id] == "pending"
    assert only_queue(bench, filters={"id": generated.id}).title == "trial: correction (correct)"


def test_a_blind_queue_tells_the_server_nothing(tmp_path, tasks_of):
    items = [
        question(f"secret-{n}", tags={"secret": "secret"}, thinking="secret", answer=answer)
        for n, answer in enumerate(["A bell", "A phone"])
    ]
    bench = write_benchmark(tmp_path / "bench", items)
    push_review(bench)
    first, second = (task.data for task, _ in tasks_of(bench))
    assert "secret" not in json.dumps([first, second])
    assert {name for name in first if first[name] != second[name]} == {"ticket", "url", "clip1"}


def test_what_the_server_lets_through_is_sorted_out(tmp_path, annotators, tasks_of, cli):
    names = ["skipped", "draft", "overwritten", "twice", "deleted", "nonsense", "patched", "mended"]
    bench = write_benchmark(tmp_path / "bench", [question(name) for name in names])
    push_review(bench)
    tasks = {step.item: task for task, step in tasks_of(bench)}
    ids = {name: task.id for name, task in tasks.items()}
    one, other, _ = annotators
    right, wrong = result(decision="B"), result(decision="A")

    one.annotate(ids["skipped"], right, was_cancelled=True, lead_time=2)
    one.http.post(f"/api/tasks/{ids['draft']}/drafts", json={"result": right}).raise_for_status()
    overwritten, mended = (
        one.annotate(ids["overwritten"], right),
        one.annotate(ids["mended"], wrong),
    )
    for each in (right, wrong):
        one.annotate(ids["twice"], each)
    one.annotate(ids["deleted"], right)
    pull_review(bench)
    other.update(overwritten, wrong)
    one.update(mended, right)
    one.http.delete(f"/api/tasks/{ids['deleted']}/").raise_for_status()
    one.annotate(ids["nonsense"], result(decision="Z"))
    changed = tasks["patched"].data | {"question": "Another?"}
    one.http.patch(f"/api/tasks/{ids['patched']}/", json={"data": changed}).raise_for_status()
    one.annotate(ids["patched"], right)

    finished = cli("review", "pull", bench)
    assert finished.status == 1
    for said in (f"overwritten by {other.email}", "'Z' was not", "changed on the", "1 verdict del"):
        assert said in finished.out
    approved = {id_ for id_, state in review_status(bench).states.items() if state == "approved"}
    assert approved == {"overwritten", "twice", "deleted", "mended"}
    assert pull_review(bench).new == ()
    assert push_review(bench).created == 2  # nonsense and patched, whose tasks are used up
    assert push_review(bench).created == 0


@pytest.mark.parametrize("method", ["create_project", "share_folder", "add_tasks"])
def test_a_push_cut_short_doubles_and_loses_nothing(
    tmp_path, annotators, tasks_of, monkeypatch, method
):
    policy = {"stages": [{"name": "experts", "by": [annotators[0].email]}]}
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")], "mmar", policy)
    original = getattr(Studio, method)

    def then_die(*arguments, **options):
        original(*arguments, **options)
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(Studio, method, then_die)
        with pytest.raises(SystemExit):
            push_review(bench)
    queue = only_queue(bench)
    assert sorted(step.item for _, step in tasks_of(bench)) == ["q1", "q2"]
    assert [bool(person.next_task(queue)) for person in annotators[:2]] == [True, False]


def test_a_pull_cut_short_finishes_next_time(tmp_path, annotators):
    bench = write_benchmark(tmp_path / "bench", [question()])
    task = annotators[0].next_task(only_queue(bench, queue="correct"))
    typed = {"question": "What tolls?", "answer": "A bell", "wrong": "A phone\nA glass"}
    annotators[0].annotate(task["id"], result(decision=DONE, **typed))
    before, log = (bench / "items.jsonl").read_bytes(), ReviewFolder(bench).verdicts.path
    expected = pulled(bench)
    whole = log.read_bytes()
    for logged in (whole[:40], whole):
        log.write_bytes(logged)
        (bench / "items.jsonl").write_bytes(before)
        ReviewFolder(bench).corrections.path.unlink()
        assert (pulled(bench), log.read_bytes()) == (expected, whole)


def test_a_changed_item_is_withdrawn_and_a_moved_folder_still_plays(tmp_path, annotators, tasks_of):
    bench = write_benchmark(tmp_path / "bench", [question("q1"), question("q2")])
    push_review(bench)
    write_benchmark(bench, [question("q1"), question("q2", question="What tolls?")])
    moved = shutil.move(bench, tmp_path / "moved")
    summary = push_review(moved)
    assert (summary.created, summary.withdrawn) == (1, 1)
    tasks = [task for task, _ in tasks_of(moved)]
    assert [task.data["question"] for task in tasks] == ["What rings?", "What tolls?"]
    assert annotators[0].http.get(tasks[0].data["url"]).content.startswith(b"RIFF")


def test_flagged_items_and_several_people(tmp_path, annotators, tasks_of, cli):
    bench = write_benchmark(tmp_path / "bench", [question(f"q{n}") for n in range(3)])
    finding = {"check": "keys", "severity": "error", "items": ["q1"], "message": "It is silent."}
    (report := tmp_path / "qa.json").write_text(json.dumps({"findings": [finding]}))
    cli("review", "push", bench, "--flagged", report, "--queue", "verify", "--people", 2)
    ((task, step),) = tasks_of(bench)
    assert (step.item, task.overlap) == ("q1", 2)
    assert task.data["context"][0]["text"] == "keys: It is silent."


def test_secrets_and_refusals(tmp_path, server, cli, monkeypatch):
    assert stat.S_IMODE(server.account_path.stat().st_mode) == 0o600
    assert stat.S_IMODE(server.account_path.parent.stat().st_mode) == 0o700
    assert "already running at" in cli("review", "serve").err
    monkeypatch.setenv("LABEL_STUDIO_URL", server.url)
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", "0" * 40)
    refused = cli("review", "push", write_benchmark(tmp_path / "bench", [question()]))
    assert (refused.status, refused.err.count("\n")) == (2, 1)
    assert "refused the token" in refused.err
