"""Lists and mappings in one cell, as JSON has them or as Python, pandas and NumPy print them."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

_TEXT = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_ENTRY = re.compile(rf"(?P<entry>{_TEXT}|[\w.+-]+)(?P<gap>\s+(?=['\"\w.+-])|(?=['\"]))?")
_NUMPY_ARRAY = re.compile(r"(?:np\.)?array\((\[.*\])(?:,\s*dtype=[^()]*)?\)", re.DOTALL)
_NUMPY_VALUE = re.compile(rf"({_TEXT})|np\.\w+\(({_TEXT}|[^()]*)\)")
_STARTS_A_LIST = re.compile(r"""\[|(?:np\.)?array\(\[|\((?=\s*['"].*['"],?\s*\)$)""", re.DOTALL)


def looks_like_a_list(text: str) -> bool:
    return bool(_STARTS_A_LIST.match(text))


def parse_nested(text: str) -> Any:
    """Raises ValueError if the text is in none of the forms."""
    straightened = text.translate(str.maketrans("“”", '""'))
    for parse, spelling in ((json.loads, text), (_from_python, text), (json.loads, straightened)):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(spelling)
    raise ValueError("not a list or mapping")


def _from_python(text: str) -> Any:
    if array := _NUMPY_ARRAY.fullmatch(text):
        text = array[1]
    text = _NUMPY_VALUE.sub(lambda value: value[1] or value[2], text)
    value = ast.literal_eval(_ENTRY.sub(_with_comma, text))
    return list(value) if isinstance(value, tuple) else value


def _with_comma(match: re.Match[str]) -> str:
    """NumPy prints no commas, and Python would join two texts that have none between them."""
    if match["entry"] == "..." or (match["gap"] == "" and match["entry"][0] in "'\""):
        raise ValueError("the list is shortened, or a quotation mark is misplaced")
    return f"{match['entry']}, " if match["gap"] else match[0]
