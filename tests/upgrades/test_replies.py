"""Replies that were stored before models were pinned are found under their former keys."""

import json

import pytest

import earmark
from earmark.api.runs.arguments import model_of
from earmark.core.digests import digest_of
from earmark.core.storage.cache import Cache
from earmark.models.model import ModelSettings, load_model
from earmark.models.replies.log import LOG_NAME
from earmark.models.replies.store import ReplyStore
from earmark.upgrades.replies import ReplyUpgrader, former_identity
from tests.support.corpora import build, label_manifest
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

    def run(reuse=None):
        options = {"answers": "open"}
        return earmark.evaluate_model(
            table, model, tmp_path / "run", judge=judge, options=options, reuse=reuse
        )

    folder = run().path
    former = former_identity(model_of(judge, None))
    with Cache() as cache:
        for prompt in asked:
            cache.put("reply/1", digest_of([former, prompt.content(), 1]), {"text": "correct"})
    (folder / LOG_NAME).unlink()
    if not has_pins:
        (folder / "pins.json").unlink()
    asked.clear()
    assert run(reuse=folder).is_complete
    assert len(asked) == requests


@pytest.mark.parametrize(("record", "count"), [({}, 1), ({"pin": None}, 0)])
def test_mmaes_votes_come_from_the_cache_only_if_the_record_has_no_pin(tmp_path, record, count):
    (tmp_path / "judge.json").write_text(json.dumps({"judge": "openai:m", **record}))
    judge, upgrader = load_model("openai:m", ModelSettings(base_urls=[URL])), ReplyUpgrader()
    logged = [entry.model for entry in upgrader.entries(tmp_path)]
    assert sum(bool(f.find) for each in logged for f in upgrader.identities(judge, each)) == count


def test_a_benchmarks_drafts_move_to_its_log_at_the_next_build(tmp_path):
    manifest = label_manifest(tmp_path)
    folder = build(manifest, limit=2).root
    lines = [
        {"request": "outdated", "reply": {"text": "a"}},
        {"starts_afresh": True},
        {"request": "current", "reply": {"text": "b"}},
    ]
    (folder / "intermediate-replies.jsonl").write_text("\n".join(map(json.dumps, lines)))
    build(manifest, limit=2)
    assert list(ReplyStore(Cache(), folder).own.replies) == ["current"]
    assert "outdated" in (folder / LOG_NAME).read_text()
