"""How often the check of stored replies finds a change, for simulated models."""

import asyncio
import random

import pytest

from earmark.models.model import ModelSettings, load_model
from earmark.models.prompt import Prompt, Reply
from earmark.models.replies.evidence import Reading
from earmark.models.replies.lookup import Found
from earmark.models.replies.recheck import MAX_CHECKS, Doubt, ModelChangedError, Recheck

REPETITIONS = 100


def right_in(share):
    """A model that samples. A is the right answer."""
    return lambda _, dice: "A" if dice.random() < share else dice.choice("BCD")


def wordy(model):
    return lambda n, dice: f"{' '.join(map(str, dice.sample(range(99), 20)))} {model(n, dice)}"


def greedy(changed_share=0):
    return lambda number, _: "AB"[number % 100 < 100 * changed_share]


def read(reply):
    return Reading(reply.text[-1], float(reply.text.endswith("A")))


def is_found_changed(before, after, temperature, seed):
    dice, sent = random.Random(seed), []

    async def ask(prompts):
        sent.extend(prompts)
        return [Reply(text=after(int(prompt.text), dice)) for prompt in prompts]

    check = Recheck(load_model("first", ModelSettings(temperature=temperature)), ask, "")
    for number in range(100):
        found = Found(Reply(text=before(number, dice)), None, "", "one", needs_check=True)
        check.doubt(str(dice.random()), Doubt(Prompt((str(number),)), found, read))
    try:
        asyncio.run(check.confirm())
    except ModelChangedError:
        return True
    finally:
        assert 0 < len(sent) <= MAX_CHECKS
    return False


def share_found_changed(before, after, temperature):
    return sum(is_found_changed(before, after, temperature, s) for s in range(REPETITIONS)) / 100


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "temperature", "most"),
    [
        (greedy(), None, 0),
        (right_in(0.25), 1, 0.03),
        (right_in(0.9), 1, 0.03),
        (right_in(0.6), None, 0.03),
        (wordy(right_in(0.6)), None, 0.03),
    ],
)
def test_an_unchanged_model_passes(model, temperature, most):
    assert share_found_changed(model, model, temperature) <= most


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after", "temperature", "least"),
    [
        (greedy(), greedy(0.3), None, 1),
        (greedy(), greedy(0.1), None, 0.8),
        (greedy(), greedy(1), 0.7, 1),
        (wordy(greedy()), wordy(greedy(1)), 0.7, 1),
        (right_in(0.95), right_in(0.1), 1, 0.8),
        (right_in(0.5), wordy(right_in(0.5)), 1, 0.8),
    ],
)
def test_a_changed_model_is_found(before, after, temperature, least):
    assert share_found_changed(before, after, temperature) >= least
