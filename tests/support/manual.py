"""Typing a page's commands as its reader would, and a server that plays every model in them."""

import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from earmark.core.digests import digest_of
from tests.support.listeners import listener
from tests.support.mmar import asked_fields, scripted_drafts

ROOT = Path(__file__).parents[2]


def commands_in(page):
    """The words after `earmark`, on each line of a code block that begins with it."""
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    lines = re.findall(r"^ *(?:\$ )?earmark (.*)$", text, re.MULTILINE)
    return [shlex.split(re.sub(r" > .*", "", line), comments=True) for line in lines]


def any_model(request):
    """Scripted: it answers, drafts, rewords and judges, just well enough to be accepted."""
    if "response_format" in request.body:
        fields = asked_fields(request)
        if "listen_for" in fields:
            return json.dumps(dict.fromkeys(fields, f"Why {digest_of(request.text)[:8]}?"))
        _, start, rubrics = request.text.rpartition('{"rubrics"')
        if "right_choice" in rubrics:
            return start + rubrics.replace("higher", "raised")
        return scripted_drafts(request)
    everything = json.dumps(request.body["messages"])
    if "justification" in everything:
        return json.dumps([{"name": "Step", "score": 1, "justification": "So it is."}] * 5)
    if '\\"choice\\"' in everything:
        return json.dumps({"reason": "So it sounds.", "choice": "A"})
    return listener(request) if re.search(r"beep|channel", request.text) else "A"


@pytest.fixture
def follow(tmp_path, monkeypatch, cli, serve):
    """`follow(page, words)` runs all the page's commands in `tmp_path`, in order.

    `words` replaces placeholders, and `before` maps a command's name to what the reader does first.
    Each command must exit with 0, unless `statuses` says otherwise for one of its words.
    """
    url = serve(any_model).url
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    addresses = dict.fromkeys(["URL", "http://127.0.0.1:8000/v1", "http://127.0.0.1:8001/v1"], url)

    def run(page, words=None, before=None, statuses=None):
        words, before, statuses = addresses | (words or {}), dict(before or {}), statuses or {}
        for command in commands_in(ROOT / page):
            for name in before.keys() & command[:2]:
                before.pop(name)()
            finished = cli(*(words.get(word, word) for word in command))
            expected = max(statuses.get(word, 0) for word in command)
            assert finished.status == expected, (command, finished.out, finished.err)
        assert not before

    return run
