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
