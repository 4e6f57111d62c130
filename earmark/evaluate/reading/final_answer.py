"""The part of a reply that gives its answer, for a question that is not multiple choice."""

import json
import re
from contextlib import suppress

from earmark.evaluate.reading.patterns import lazy_pattern
from earmark.evaluate.reading.unwrapping import JSON_FIELDS, without_latex, wrapped_answers
from earmark.evaluate.reading.words import WORDS
from earmark.models.thinking import split_thinking

_STATEMENT = lazy_pattern(
    rf"(?:{WORDS.states_answer.pattern}|\bthe (?:number|count|result|value) is\b)"
    r"(?:\s*(?:[:：]|(?:to )?be\b))*\s*",
    re.IGNORECASE,
)
_OPENING = lazy_pattern(r"(?:it(?:'s| is)|this is|that(?:'s| is)) ", re.IGNORECASE)
_MARKDOWN = lazy_pattern(r"```\w*|`|\*\*|(?<!\d)\*|\*(?! ?\d)|__|^#+ |<\|[a-z_]+\|>|</s>", re.M)
_SENTENCE_END = lazy_pattern(r"(?<=[.!?])(?<!\b[A-Z]\.)\s+(?=[A-Z])|\n\s*\n|(?<=[。！])")


def final_answers(reply: str) -> list[str]:
    """The texts that may be the answer, from the narrowest to the widest.

    The last wrapper or statement counts, as it does for the strict reader. Its first sentence is
    offered alone unless the rest has second thoughts.
    """
    said = split_thinking(reply)[0]
    wrapped = _from_json(said) or wrapped_answers(said)
    text = _MARKDOWN.sub("", without_latex(wrapped or said)).strip()
    statements = [each for each in _STATEMENT.finditer(text) if each.end() < len(text)]
    if not statements:
        opening = _OPENING.match(text)
        return [text[opening.end() :], text] if opening else [text]
    stated = text[statements[-1].end() :]
    first, *rest = _SENTENCE_END.split(stated)
    if any(WORDS.second_thoughts.match(each) or WORDS.hedges.search(each) for each in rest):
        return [stated, text]
    return [first, stated, text]


def concluding_sentence(text: str) -> str | None:
    """The last sentence, if it draws a conclusion, as "So there are 5" does."""
    last = _SENTENCE_END.split(text.strip())[-1]
    return last if WORDS.concludes.search(last) or "in total" in last.lower() else None


def _from_json(reply: str) -> str | None:
    """Unlike an option, the answer may be a number or a list."""
    with suppress(ValueError, RecursionError):
        fields = json.loads(reply[reply.index("{") : reply.rindex("}") + 1], parse_float=str)
        by_name = {name.lower(): value for name, value in fields.items()}
        for value in (by_name[name] for name in JSON_FIELDS if name in by_name):
            return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return None
