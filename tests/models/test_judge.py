import pytest

from earmark.core.storage.cache import Cache
from earmark.models.judge import InvalidRepliesError, Judge, JudgeError
from earmark.models.prompt import Prompt
from earmark.models.replies.store import ReplyStore
from earmark.models.structured import ModelSection
from tests.support.endpoint import failure


def rate(endpoint, prompt, attempts=(1, 2, 3), folder=None):
    with Cache() as cache:
        runner = ModelSection(model="openai:m", base_urls=(endpoint.url,), revision="1").runner(
            cache, ReplyStore(cache, folder)
        )

        async def job(_):
            return await Judge(runner).ask(prompt, lambda reply: int(reply.text), attempts)

        return runner.run(job, [None], "Rating")[0]


def test_the_next_prompt_can_show_the_rejected_reply(serve):
    endpoint = serve(lambda request: "7" if "seven" in request.text else "seven")

    def prompt_for(attempt):
        return Prompt((f"Not {attempt.rejected.text}." if attempt.rejected else "Rate it.",))

    assert rate(endpoint, prompt_for) == 7
    assert [request.text for request in endpoint.requests] == ["Rate it.", "Not seven."]


def test_each_attempt_number_is_asked_only_once(serve, tmp_path):
    endpoint = serve(lambda _: "seven")
    for attempts in ([1, 2], [1, 2, 5]):
        with pytest.raises(InvalidRepliesError, match="seven"):
            rate(endpoint, Prompt(("Rate it.",)), attempts, tmp_path)
    assert len(endpoint.requests) == 3


def test_a_failed_request_is_not_repeated(serve):
    endpoint = serve(lambda _: failure(400, "too long"))
    with pytest.raises(JudgeError, match="too long"):
        rate(endpoint, Prompt(("Rate it.",)))
    assert len(endpoint.requests) == 1
