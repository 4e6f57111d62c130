"""Typing a page's commands as its reader would, and a server that plays every model in them."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from earmark.core.digests import digest_of
from tests.support.listeners import listener
from tests.support.mmar import asked_fields, scripted_drafts

ROOT = Path(__file__).parents[2]


_COMMAND = re.compile(
    r"""
    ^[ ]*earmark[ ](?P<plain>.*)$
    | ^[ ]*\$[ ]earmark[ ](?P<prompted>.*)\n(?P<output>(?:(?![ ]*(?:\$[ ]|```)).+\n)*)
    """,
    re.MULTILINE | re.VERBOSE,
)


class Step(NamedTuple):
    """The words after `earmark`, and the lines that the page shows as their output."""

    words: list[str]
    shown: list[str]


def steps_in(page):
    """Each `earmark` line of a code block. Output is shown only below one that begins with `$`."""
    text = page.read_text(encoding="utf-8").replace("\\\n", " ")
    steps = []
    for match in _COMMAND.finditer(text):
        line = re.sub(r" > .*", "", match["plain"] or match["prompted"])
        steps.append(Step(shlex.split(line, comments=True), (match["output"] or "").splitlines()))
    return steps


def commands_in(page):
    return [step.words for step in steps_in(page)]


def block_in(page, language):
    """The page's first code block in that language, which is the input of its worked example."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.search(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)[1]


def is_shown_by(shown, printed):
    """Whether the lines are the whole output, but for spacing. `...` stands for any lines."""

    def tidy(lines):
        return [" ".join(line.split()) + "\n" for line in lines if line.strip()]

    pattern = "".join(r"(?:.*\n)*" if line == "...\n" else re.escape(line) for line in tidy(shown))
    return re.fullmatch(pattern, "".join(tidy(printed.splitlines()))) is not None


class Transcript(list):
    """The words of each command that ran, as the page has them, with what it printed."""

    def of(self, *words):
        """The output of the one command that has all these words."""
        (printed,) = [printed for command, printed in self if set(words) <= set(command)]
        return printed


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

    `words` replaces placeholders, and `before` maps one of a command's first two words to what the
    reader does first. Each command must print what the page shows below it, and exit with 0 unless
    `statuses` says otherwise for one of its words. The result is a `Transcript`.
    """
    url = serve(any_model).url
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    addresses = dict.fromkeys(["URL", "http://127.0.0.1:8000/v1", "http://127.0.0.1:8001/v1"], url)

    def run(page, words=None, before=None, statuses=None):
        words, before, statuses = addresses | (words or {}), dict(before or {}), statuses or {}
        transcript = Transcript()
        for command, shown in steps_in(ROOT / page):
            for name in before.keys() & command[:2]:
                before.pop(name)()
            finished = cli(*(words.get(word, word) for word in command))
            expected = max(statuses.get(word, 0) for word in command)
            assert finished.status == expected, (command, finished.out, finished.err)
            assert not shown or is_shown_by(shown, finished.out), (
                f"{page} shows other output for `{shlex.join(command)}`:\n{finished.out}"
            )
            transcript.append((command, finished.out))
        assert not before
        return transcript

    return run
