import json

import numpy as np
import pytest

import earmark
from earmark.benchmark.item import Item
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import load_protocol
from earmark.models.prompt import Reply
from earmark.suites.starbench.scoring.mirroring import mirrored_answer
from tests.support.starbench import perception_row, spatial_row, temporal_row, write_release


@pytest.fixture
def trials(tmp_path):
    def of(row, **options):
        benchmark = earmark.open_benchmark(write_release(tmp_path, [row], with_audio=True))
        with Cache() as cache, Workers(1) as workers:
            playback = Playback(benchmark, cache, workers, listens=True)
            found = list(load_protocol(benchmark, options).trials(benchmark.items[0], playback))
            playback.prepare(trial.prompt for trial in found)
        return found

    return of


def keys(trials):
    return "".join("ABCDEFG"[trial.prompt.choices.index(trial.answer)] for trial in trials)


def scored(folder, rows, replies, **options):
    """`replies` holds each id's replies by rotation, which are stored as upstream stores them."""
    lines = [
        json.dumps({"id": id_, "rotate_id": run, "model_response": text, "prediction": "Z"})
        for id_, texts in replies.items()
        for run, text in enumerate(texts)
    ]
    (folder / "infer_results.jsonl").write_text("\n".join(lines))
    release = write_release(folder / "release", rows)
    return earmark.score_predictions(
        release, folder / "infer_results.jsonl", folder / "run", options=options
    )


@pytest.mark.parametrize(
    ("ending", "expected"), [("OSM_0", "ABC"), ("OSM_7", "BCE"), ("TAO_7", "EDF"), ("ETC_7", "FAB")]
)
def test_the_id_gives_the_published_orders(trials, ending, expected):
    found = trials(temporal_row(f"temporal_{ending}"))
    assert keys(found) == expected
    for trial in found:
        names = [part.path.stem for part in trial.prompt.audio]
        restored = [names[int(mark) - 1] for mark in trial.answer if mark.isdigit()]
        assert restored == ["seg_1", "seg_2", "seg_3"]


def test_the_two_ablations(trials):
    plain, caption, uncut = (
        trials(temporal_row("t_OSM_0"), context=context)[0].prompt
        for context in ("none", "caption", "uncut")
    )
    assert "kettle" in caption.text
    assert "kettle" not in plain.text + uncut.text
    assert [part.path.stem for part in uncut.audio] == ["whole_clips", "seg_1", "seg_2", "seg_3"]


def test_rotation_moves_the_last_options_to_the_front(trials):
    found = trials(perception_row("p", options=list("wxyz"), answer="x"))
    assert keys(found) == "BCDA"
    assert found[1].prompt.parts[1] == "Which quadrant?\n<A>: z\n<B>: w\n<C>: x\n<D>: y\n"


@pytest.mark.parametrize(
    ("choices", "rotation", "expected"),
    [
        ("wx", "official", "ABA"),
        ("wxyz", "official", "ABC"),
        ("wxyz", "full", "ABCD"),
        ("wx", "none", "A"),
    ],
)
def test_spatial_rotation(trials, choices, rotation, expected):
    row = spatial_row("s", options=list(choices), answer="w")
    assert keys(trials(row, rotation=rotation)) == expected


def test_channel_wise_and_swapped_input_are_the_stored_samples(trials):
    native, *_, swapped = trials(spatial_row("s"), swap_ears=True)
    ears = native.prompt.audio[0].read()[0]
    assert np.array_equal(swapped.prompt.audio[0].read()[0], ears[:, ::-1])
    assert swapped.answer == "From right to left"
    split = trials(spatial_row("s"), input="channel_wise")[0].prompt
    assert np.array_equal(np.hstack([part.read()[0] for part in split.audio]), ears)
    assert "Audio 1 is what your left ear hears" in split.text


@pytest.mark.parametrize(
    ("question", "choices", "mirrored"),
    [
        ("Where?", ["Back-left (180°-270°)", "Back-right (90°-180°)"], "Back-right (90°-180°)"),
        (
            "Which is further left, the dog or the cat?",
            ["The dog", "The cat", "Neither"],
            "The cat",
        ),
        ("Where?", ["Ahead", "Left", "Right"], None),
        ("Where?", ["Left", "Ahead"], None),
        ("The dog is on the left. Where is the cat?", ["Left", "Right"], None),
    ],
)
def test_mirrored_keys(question, choices, mirrored):
    item = Item(
        id="i", task="spatial", group="g", question=question, choices=choices, answer=choices[0]
    )
    assert mirrored_answer(item) == mirrored


@pytest.mark.slow
def test_macro_and_pooled_means_and_the_headline(tmp_path):
    rows = [
        *(perception_row(f"a{n}") for n in range(3)),
        perception_row("b", "sensitivity_pitch"),
        temporal_row("t_OSM_0"),
        spatial_row("s1"),
        spatial_row("s2", category="Multi-Source Spatial Relation"),
    ]
    replies = {"a0": "ABC", "a1": "ABC", "a2": "ABC", "b": "AAA", "t_OSM_0": "ABG"}
    scores = scored(tmp_path, rows, replies | {"s1": "ABC", "s2": "CCA"}).scores
    assert scores.metric("aa", family="perception").value == pytest.approx((1 + 1 / 3) / 2)
    assert scores.metric("aa", family="spatial").value == pytest.approx(1 / 2)
    assert scores.metric("aa").value == pytest.approx((2 / 3 + 2 / 3 + 1 / 2) / 3)
    assert scores.metric("acr").value == pytest.approx((1 / 2 + 0 + 1 / 2) / 3)
    assert scores.metric("aa", "official", task="sensitivity_pitch").value == 0.3333
    assert scores.outcomes["correct"] + scores.outcomes["wrong"] == 21


@pytest.mark.slow
def test_strict_drops_the_repeated_run_and_a_missing_run_counts(tmp_path):
    rows = [spatial_row("s", options=["Yes", "No"], answer="Yes"), temporal_row("t_OSM_0")]
    run = scored(tmp_path, rows, {"s": "AAA", "t_OSM_0": "AB"})
    assert run.scores.metric("aa", task="spatial").value == 0.5
    assert run.scores.metric("aa", "official", task="spatial").value == 0.6667
    assert run.scores.metric("acr", "official", task="temporal").value == 0
    assert not run.is_complete


@pytest.mark.parametrize("text", ["2-1-3", "clip 2 → clip 1 → clip 3", "The order is 2, 1, 3."])
def test_strict_reads_an_order_however_it_is_spelt(tmp_path, trials, text):
    trial = trials(temporal_row("t_OSM_2"))[0]
    result = load_protocol(earmark.open_benchmark(tmp_path)).grade(trial, Reply(text=text))
    assert (result.score, result.official_score, result.reply.text) == (1, 0, text)


@pytest.mark.slow
def test_a_model_without_ears_fails_the_swap_test(tmp_path):
    release = write_release(tmp_path / "release", [spatial_row("s")])
    run = earmark.evaluate_model(release, "first", tmp_path / "run", options={"swap_ears": True})
    assert run.scores.metric("aa").value == pytest.approx(1 / 3)
    assert run.scores.metric("swap_accuracy").value == 0
