"""A reply's schema is part of the request, so renaming a class must not change its title."""

import pytest

from earmark.builders.planning.captioning import Caption
from earmark.suites.mmae.builder import prompts as mmae
from earmark.suites.mmar.builder import prompts as mmar


@pytest.mark.parametrize(
    ("kind", "title"),
    [
        (mmar.ReasoningDraft, "Reasoning"),
        (mmar.ReasoningRubricsDraft, "Rubrics"),
        (mmar.IDEAS.kind, "_Idea"),
        (mmae.IDEAS.kind, "_Idea"),
        (Caption, "Caption"),
    ],
)
def test_the_title_is_the_one_that_cached_replies_were_asked_with(kind, title):
    schema = kind.model_json_schema()
    assert (schema["title"], schema["additionalProperties"]) == (title, False)
