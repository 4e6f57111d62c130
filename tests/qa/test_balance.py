import random

import pytest

from earmark.qa.chance import HitCount
from tests.support.qa import RATE_HZ, found, item, melody, save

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
