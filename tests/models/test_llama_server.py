"""`openai:` against a real server. The model is far too small to be right, only real."""

import pytest

import earmark
from tests.support.corpora import build, label_manifest

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def benchmark(tmp_path_factory):
    return build(label_manifest(tmp_path_factory.mktemp("scenes")), limit=3)


def evaluate(benchmark, url, folder, **options):
    settings = earmark.ModelSettings(base_urls=[url], max_tokens=12)
    return earmark.evaluate_model(benchmark, "openai:smollm2", folder, settings=settings, **options)


def test_answers_questions_with_audio(benchmark, llama_audio_url, tmp_path):
    run = evaluate(benchmark, llama_audio_url, tmp_path)
    assert run.is_complete
    for item, line in zip(benchmark.items, run.replies(), strict=True):
        assert line.reply.text
        assert 0 < line.reply.output_tokens <= 12
        assert line.reply.sent[0].duration_s == pytest.approx(item.audio[0].duration_s)


def test_streams_and_times_the_first_token(benchmark, llama_audio_url, tmp_path):
    settings = earmark.ModelSettings(
        base_urls=[llama_audio_url], max_tokens=6, profile="llama-server"
    )
    run = earmark.evaluate_model(benchmark, "openai:smollm2", tmp_path, settings=settings)
    for reply in (line.reply for line in run.replies()):
        assert 0 < reply.first_token_s <= reply.latency_s
        assert reply.input_tokens > reply.output_tokens > 0


def test_a_server_without_a_projector_says_so(benchmark, llama_url, tmp_path):
    run = evaluate(benchmark, llama_url, tmp_path)
    assert run.scores.outcomes["failed"] == 3
    assert "--mmproj" in run.header.notes[0]
