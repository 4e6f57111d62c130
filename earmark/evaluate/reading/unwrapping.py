"""Removing JSON, tags, LaTeX boxes and Markdown from a reply, so that only its words remain."""

import json
import re
import unicodedata

_LONGEST_WRAPPED_ANSWER = 200
JSON_FIELDS = ("final_answer", "answer", "choice", "option", "prediction", "答案")
_JSON_ANSWER = re.compile(
    rf"""["'](?:{"|".join(JSON_FIELDS)})["']\s*:\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(\w+)\s*[,}}])""",
    re.IGNORECASE,
)
_ANSWER_TAG = re.compile(r"<(answer|final_answer)>(.*?)(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
#: Some models shorten <Conclusion> to its first letter, which is not the label C.
_LETTER_TAG = re.compile(r"<([A-Z])>([^<]*)</\1>")
_LONE_DOLLAR = re.compile(r"\$(?=[A-Z]\W*$)", re.MULTILINE)
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\{([^{}]*)\}\{([^{}]*)\}")
_LATEX_SIGNS = {r"\%": "%", r"\#": "#", r"\$": "$", r"^\circ": "°", r"^{\circ}": "°", "{,}": ","}
_LISTS_WRAPPERS = re.compile(r"[\s,$]*(?:(?:and|or|to|-)[\s$]*)?")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
_SPECIAL_BOX = re.compile(r"<\|begin_of_box\|>(.*?)<\|end_of_box\|>", re.DOTALL)
_LATEX_TEXT = re.compile(r"\\(?:text|math|bold)[a-z]*\s*\{([^{}]*)\}")
_LATEX_MATH = re.compile(
    r"\\\((.{0,200}?)\\\)|\\\[(.{0,200}?)\\\]|\$\$([^$]*)\$\$|\$([^$\s]+)\$(?!\d)", re.DOTALL
)
_LATEX_SPACE = re.compile(r"\\[ ,;!]|\\q?quad\b")
_STRAY_TAG = re.compile(r"</?(?:answer|final_answer|response|summary|conclusion)>", re.IGNORECASE)
_HTML_EMPHASIS = re.compile(r"<(b|i|em|strong)>([^<]*)</\1>")
_EMPHASISED_LABEL = re.compile(r"(?<![\w(*])(\*{1,3}|_{1,2}|`|\$)([A-Z])\1(?![\w)*])")
_DECORATION = re.compile(
    r"```\w*|[*`]|(?<!\w)_+|_+(?!\w)|^[ \t]*(?:#+|>|-)[ \t]+|<\|\w+\|>|</s>", re.M
)
_PLAIN_PUNCTUATION = str.maketrans("‘’“”「」【】、–—−", '\'\'""""[],---')


def unwrap(reply: str) -> str:
    """The reply with each wrapped answer rewritten as the line `Final answer: ...`."""
    if json_answers := _JSON_ANSWER.findall(reply):
        return _stated(_unescaped("".join(json_answers[-1])))
    reply = _HTML_EMPHASIS.sub(r"**\2**", _LATEX_TEXT.sub(r"\1", reply))
    reply = _BOX.sub(lambda box: _stated(box[1]), reply)
    reply = _SPECIAL_BOX.sub(lambda box: _stated(box[1]), reply)
    reply = _ANSWER_TAG.sub(lambda tag: _stated(tag[2]), reply)
    reply = _LETTER_TAG.sub(r"\n\2\n", reply)
    reply = _LATEX_MATH.sub(_without_math_marks, _LATEX_SPACE.sub(" ", reply))
    return _STRAY_TAG.sub("\n", _LONE_DOLLAR.sub("", reply))


def wrapped_answers(reply: str) -> str | None:
    """The content of the last wrapper, or of the last few if they form a list."""
    if json_answers := _JSON_ANSWER.findall(reply):
        return _unescaped("".join(json_answers[-1]))
    reply = _LATEX_TEXT.sub(r"\1", reply)
    found = [each for p in (_BOX, _SPECIAL_BOX, _ANSWER_TAG) for each in p.finditer(reply)]
    found.sort(key=re.Match.start)
    content, start = None, len(reply)
    for wrapper in reversed(found):
        between = reply[wrapper.end() : start]
        if content is not None and (
            wrapper.end() > start or not _LISTS_WRAPPERS.fullmatch(between)
        ):
            break
        rest = "" if content is None else f"{between.replace('$', '') or ' '}{content}"
        content, start = wrapper.groups()[-1] + rest, wrapper.start()
    return content


def without_latex(text: str) -> str:
    """Without LaTeX and tags, but with every sign and fraction that they hold."""
    text = _LATEX_FRACTION.sub(r" \1/\2", _LATEX_TEXT.sub(r"\1", _HTML_EMPHASIS.sub(r"\2", text)))
    text = _LATEX_MATH.sub(_without_math_marks, _LATEX_SPACE.sub(" ", text.replace("\\!", "")))
    for latex, sign in _LATEX_SIGNS.items():
        text = text.replace(latex, sign)
    text = re.sub(r"(?<=-) (?=\d+/)|(?<= ) +", "", text)
    return _STRAY_TAG.sub("\n", _LETTER_TAG.sub(r"\2", text))


def plain(text: str) -> str:
    """Without markdown, full-width forms or odd spacing. Replies and options are treated alike."""
    text = unicodedata.normalize("NFKC", text).replace("。", ". ").replace("→", "->")
    text = text.translate(_PLAIN_PUNCTUATION)
    text = _DECORATION.sub("", _EMPHASISED_LABEL.sub(r"(\2)", text))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(filter(None, lines))


def _without_math_marks(math: re.Match[str]) -> str:
    content = "".join(filter(None, math.groups())).strip()
    return f"({content})" if re.fullmatch("[A-Z]", content) else content


def _stated(answer: str) -> str:
    """Some models put their whole discussion between the tags, and that states nothing."""
    if len(answer) > _LONGEST_WRAPPED_ANSWER:
        return f"\n{answer}\n"
    return f"\nFinal answer: {answer.strip()}\n"


def _unescaped(text: str) -> str:
    try:
        return str(json.loads(f'"{text}"'))
    except ValueError:
        return text
