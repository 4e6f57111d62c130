"""Replies that were stored before models were pinned are found under their former keys."""

import pytest

import earmark
from earmark.api.run_arguments import model_of
from earmark.core.digests import digest_of
from earmark.core.storage.cache import Cache
from earmark.models.model import ModelSettings, load_model
from earmark.models.reply_store import LOG_NAME
from earmark.upgrades.replies import former_identity, former_vote_aliases
from tests.support.question_tables import tone_rows, write_csv

URL = "http://127.0.0.1:9/v1"


@pytest.mark.parametrize("seed", [{}, {"seed": 5}])
@pytest.mark.parametrize(
    ("spec", "digest"),
    [
        ("openai:m", "58eec7bed4e8"),
        ("python:builtins:str", "81ddcf81c8e6"),
        ("cascade:python:builtins:str+openai:m", "8f0e61aae2f2"),
        ("first", "1f378d8ca4c1"),
    ],
)
def test_the_former_identity_is_the_one_that_was_stored(spec, digest, seed):
    model = load_model(spec, ModelSettings(base_urls=[URL], **seed))
    assert digest_of(former_identity(model))[:12] == digest


@pytest.mark.parametrize(("has_pins", "requests"), [(False, 0), (True, 8)])
def test_a_judges_replies_come_from_the_cache_only_without_pins(tmp_path, has_pins, requests):
    table, asked = write_csv(tmp_path / "tones.csv", tone_rows(tmp_path)), []
    replies = (f"reply {number}" for number in range(8))

    def model(_):
        return next(replies)

    def judge(prompt):
        asked.append(prompt)
        return "correct"

    def run():
        options = {"answers": "open"}
        return earmark.evaluate_model(table, model, tmp_path / "run", judge=judge, options=options)

    folder = run().path
    former = former_identity(model_of(judge, None))
    with Cache() as cache:
        for prompt in asked:
            cache.put("reply/1", digest_of([former, prompt.content(), 1]), {"text": "correct"})
    (folder / LOG_NAME).unlink()
    if not has_pins:
        (folder / "pins.json").unlink()
    asked.clear()
    assert run().is_complete
    assert len(asked) == requests


def test_mmaes_votes_come_from_the_cache_only_if_the_record_has_no_pin():
    judge = load_model("openai:m", ModelSettings(base_urls=[URL]))
    assert [alias.is_in_cache for alias in former_vote_aliases(judge, {})] == [True]
    assert not list(former_vote_aliases(judge, {"pin": None}))
