import random

import pytest

import earmark
from earmark.qa.shortcuts.chance import HitCount
from tests.support.needs import shared_data
from tests.support.qa import RATE_HZ, found, item, melody, save
from tests.support.shortcuts import CUES, cues_found, simulated

CHECKS = ("answer-position", "longest-option", "constant-answer")


def fair(count, seed=0):
    generator = random.Random(seed)
    for number in range(count):
        choices = [f"{'x' * length} {number}" for length in range(1, 4)] + ["Yes"]
        generator.shuffle(choices)
        yield item(f"q{number}", choices=tuple(choices), answer=generator.choice(choices))


@pytest.mark.parametrize(
    ("check", "key_of", "evidence"),
    [
        ("answer-position", lambda choices: choices[1], "option 2"),
        ("longest-option", lambda choices: max(choices, key=len), "longest"),
        ("constant-answer", lambda choices: "Yes", "'Yes'"),
    ],
)
def test_a_shortcut_is_found_unless_the_set_is_too_small_to_tell(tmp_path, check, key_of, evidence):
    items = list(fair(80))
    assert not found(check, tmp_path, items)
    items[::2] = [each.replace(answer=key_of(each.choices)) for each in items[::2]]
    (finding,) = found(check, tmp_path, items)
    assert evidence in finding.message
    assert finding.task == "sounds"
    assert not found(check, tmp_path, items[:8])


@pytest.mark.slow
def test_fair_sets_rarely_raise_an_alarm(tmp_path):
    sets = [list(fair(count, seed)) for seed in range(50) for count in (12, 100)]
    alarms = sum(bool(found(check, tmp_path, items)) for items in sets for check in CHECKS)
    assert alarms <= 0.01 * len(sets) * len(CHECKS)


def test_items_of_one_group_count_as_one():
    apart, together = HitCount(), HitCount()
    for number in range(100):
        apart.add(number < 75, 0.5, f"{number}")
        together.add(number < 75, 0.5, f"{number // 25}")
    assert apart.p_value == pytest.approx(2.818e-7, rel=0.001)  # the binomial tail
    assert together.p_value == pytest.approx(5 / 16)  # three heads or more in four tosses


def test_an_option_that_is_never_right_does_not_lower_chance(tmp_path):
    choices = ("Same", "Different", "Unable to determine")
    items = [item(f"q{n}", choices=choices, answer=choices[n % 2]) for n in range(400)]
    assert not found("constant-answer", tmp_path, items)


@pytest.mark.slow
@pytest.mark.parametrize("feature", ["length", "loudness", "format"])
def test_a_property_of_the_file_that_predicts_the_answer(tmp_path, feature):
    def planted(is_odd, **fields):
        for number in range(24):
            odd = feature if is_odd(number) else None
            wave = melody(number, 1 if odd == "length" else 0.5) / (10 if odd == "loudness" else 1)
            save(tmp_path / f"q{number}.wav", wave, RATE_HZ + (odd == "format"))
        items = [item(f"q{n}", answer=("Rain", "Wind")[n % 2], **fields) for n in range(24)]
        return found("audio-shortcut", tmp_path, items)

    (finding,) = planted(lambda number: number % 2)
    assert f"{feature} predicts" in finding.message
    assert not planted(lambda number: number < 12)
    asked = planted(lambda number: number % 2, question="Which is longer and louder?")
    assert bool(asked) == (feature == "format")


@pytest.mark.parametrize("cue", CUES)
def test_a_planted_cue_is_named_with_its_score_at_30_items(tmp_path, cue):
    finding = cues_found(tmp_path, simulated(tmp_path, 30, 0, cue))[cue]
    assert finding.details["score"] > 0.8 > 0.5 > finding.details["chance"]
    assert f"scores {finding.details['score']:.1%}" in finding.message


@pytest.mark.slow
def test_clean_benchmarks_with_groups_and_several_tasks_rarely_raise_an_alarm(tmp_path):
    sets = (simulated(tmp_path, 40, n, tasks=2, group_size=1 + 3 * (n % 2)) for n in range(20))
    assert sum(bool(cues_found(tmp_path, items)) for items in sets) <= 1


@pytest.mark.parametrize(
    "numbers",
    [
        lambda n: [f"{n + step} beats" for step in (0, 3, 80, 1000)],
        lambda n: [f"{n}:05", f"{n}:59", f"{n + 1}:02", f"{n + 10}:00"],
        lambda n: [f"-{n + 5} dB", f"-{n}.5 dB", f"{n} dB", f"1,{n:03} dB"],
        lambda n: [f"{word} of kind {'x' * n}" for word in ("One", "Twice", "Nine", "Twelve")],
    ],
)
def test_the_second_smallest_number_in_27_of_30_rows(tmp_path, numbers):
    items = []
    for n in range(30):
        choices = numbers(n + 1)
        answer = choices[1 if n % 10 else 3]
        random.Random(n).shuffle(choices)
        items.append(item(f"q{n}", choices=tuple(choices), answer=answer))
    messages = [finding.message for finding in found("text-shortcut", tmp_path, items)]
    assert any("the second smallest number is right 27 times out of 30" in m for m in messages)


def test_a_few_large_groups_are_not_evidence_but_a_cue_within_them_is(tmp_path):
    save(tmp_path / "0.wav", melody(0, 0.5))
    save(tmp_path / "1.wav", melody(1, 1))

    def speakers(kind_of):
        kinds = [(n, kind_of(n)) for n in range(60)]
        return [
            item(f"q{n}", f"{kind}.wav", answer=("Rain", "Wind")[kind], group=f"s{n // 15}")
            for n, kind in kinds
        ]

    assert not found("audio-shortcut", tmp_path, speakers(lambda n: n // 30))
    within = found("audio-shortcut", tmp_path, speakers(lambda n: n % 2))
    assert "length" in {finding.details["cue"] for finding in within}


def test_unbalanced_answers_are_not_blamed_on_the_audio(tmp_path):
    items = simulated(tmp_path, 60, 2)
    items[:50] = [each.replace(answer="Rain") for each in items[:50]]
    assert set(cues_found(tmp_path, items)) == {"option text"}


@pytest.mark.slow
def test_the_shortcuts_of_the_published_mmau_are_found():
    checks = ["answer-position", "longest-option"]
    report = earmark.check_benchmark(shared_data("mmau/mmau-test-mini.json"), only=checks)
    assert {finding.details["cue"] for finding in report.findings} == {"position", "option length"}
