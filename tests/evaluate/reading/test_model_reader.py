import pytest

from earmark.core.storage.cache import Cache
from earmark.evaluate.asking.protocol import choice_prompt, load_protocol
from earmark.evaluate.reading.model_reader import read_by_model, reader_metrics, reader_notes
from earmark.evaluate.scoring.results import Trial
from earmark.models.prompt import Reply
from earmark.models.structured import ModelSection
from tests.support.endpoint import failure

CHOICES = ("Beep", "Hiss")
REPLIES = [
    Reply(text="B"),
    Reply(text="<think>secret</think>Like escaping steam."),
    Reply(text="An electronic pip."),
    Reply(text="No idea."),
    Reply(text="Like escaping", cut_short=True),
    None,
]


def paraphrase_reader(request):
    return "2" if "steam" in request.text else "1." if "pip" in request.text else "0"


@pytest.fixture
def read(sounds):
    def graded_and_read(endpoint, answer="Hiss"):
        protocol = load_protocol(sounds)
        results = [
            protocol.grade(Trial(item, choice_prompt([], item.question, CHOICES), answer), reply)
            for item, reply in zip(sounds.items, REPLIES, strict=False)
        ]
        with Cache() as cache:
            runner = ModelSection(model="openai:m", base_urls=(endpoint.url,)).runner(cache)
            return protocol, read_by_model(results, runner)

    return graded_and_read


def test_a_model_reads_what_is_left_as_a_third_score(read, serve):
    protocol, results = read(endpoint := serve(paraphrase_reader))
    assert len(endpoint.requests) == 3
    assert [result.rule for result in results] == ["whole reply", "model", "model", *[None] * 3]
    strict, reader = next(protocol.metrics(results)), next(reader_metrics(results, protocol))
    assert (strict.scorer, strict.value) == ("strict", pytest.approx(1 / 6))
    assert (reader.name, reader.scorer, reader.value) == (
        "accuracy",
        "reader",
        pytest.approx(2 / 6),
    )
    assert "left 3 replies unread. m found a choice in 2" in next(reader_notes(results, "m"))


def test_the_model_sees_neither_the_answer_nor_the_thinking(read, serve):
    read(other := serve(paraphrase_reader), "Hiss")
    _, results = read(endpoint := serve(paraphrase_reader), "Beep")
    prompts = [sorted(request.text for request in each.requests) for each in (endpoint, other)]
    assert len(prompts[0]) == 3
    assert prompts[0] == prompts[1]
    assert [result.further_scores["reader"] for result in results] == [0, 0, 1, 0, 0, 0]
    assert not any("secret" in request.text or request.clips for request in endpoint.requests)


@pytest.mark.parametrize("response", ["7", "1 or 2", failure(400, "too long")])
def test_an_unusable_reading_scores_nothing_and_is_recorded(read, serve, response):
    _, results = read(serve(lambda _: response))
    assert [bool(result.judge_error) for result in results] == [0, 1, 1, 1, 0, 0]
    assert sum(result.further_scores["reader"] for result in results) == 1


def test_a_note_on_stored_replies_names_the_reader(ask):
    def reader(_):
        return "1"

    def model(_):
        return "No idea."

    ask(model, reader=reader)
    notes = " ".join(ask(model, reader=reader).header.notes)
    assert f"stored replies of python:{__name__}:reader were used" in notes
    assert "judge" not in notes
