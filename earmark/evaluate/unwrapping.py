"""Removing JSON, tags, LaTeX boxes and Markdown from a reply, so that only its words remain."""

import json
import re
import unicodedata

_JSON_FIELDS = ("final_answer", "answer", "choice", "option", "prediction", "答案")
_JSON_ANSWER = re.compile(
    rf"""["'](?:{"|".join(_JSON_FIELDS)})["']\s*:\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(\w+)\s*[,}}])""",
    re.IGNORECASE,
)
_ANSWER_TAG = re.compile(r"<(answer|final_answer)>(.*?)(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_SPECIAL_BOX = re.compile(r"<\|begin_of_box\|>(.*?)<\|end_of_box\|>", re.DOTALL)
_LATEX_TEXT = re.compile(r"\\(?:text|math)[a-z]*\s*\{([^{}]*)\}")
_HTML_EMPHASIS = re.compile(r"<(b|i|em|strong)>([^<]*)</\1>")
_EMPHASISED_LABEL = re.compile(r"(?<![\w(*])(\*{1,3}|_{1,2}|`|\$)([A-Z])\1(?![\w)*])")
_DECORATION = re.compile(
    r"```\w*|[*`]|(?<!\w)_+|_+(?!\w)|^[ \t]*(?:#+|>|-)[ \t]+|<\|\w+\|>|</s>", re.M
)
_PLAIN_PUNCTUATION = str.maketrans("‘’“”「」【】。、–—−", '\'\'""""[].,---')


def unwrap(reply: str) -> str:
    """The reply with each wrapped answer rewritten as the line `Final answer: ...`."""
    if json_answers := _JSON_ANSWER.findall(reply):
        return _stated(_unescaped("".join(json_answers[-1])))
    reply = _HTML_EMPHASIS.sub(r"**\2**", _LATEX_TEXT.sub(r"\1", reply))
    reply = _BOX.sub(lambda box: _stated(box[1]), reply)
    reply = _SPECIAL_BOX.sub(lambda box: _stated(box[1]), reply)
    return _ANSWER_TAG.sub(lambda tag: _stated(tag[2]), reply)


def plain(text: str) -> str:
    """Without markdown, full-width forms or odd spacing. Replies and options are treated alike."""
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION).replace("→", "->")
    text = _DECORATION.sub("", _EMPHASISED_LABEL.sub(r"(\2)", text))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(filter(None, lines))


def _stated(answer: str) -> str:
    return f"\nFinal answer: {answer.strip()}\n"


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"'))
    except ValueError:
        return text
