"""Read settings from YAML, and report each error with its line number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from earmark.core.errors import InputError, counted, listing
from earmark.core.limits import DEEPEST_YAML, LARGEST_YAML_BYTES, MOST_YAML_VALUES
from earmark.core.records import KeyPath, dotted, problems_in
from earmark.core.text import read_text

ModelT = TypeVar("ModelT", bound=BaseModel)

# Text copied from a web page or a chat has these where YAML needs a plain space.
_PASTED_SPACES = re.compile(r"^[ \xa0]+|(?<=[:,-])\xa0", re.MULTILINE)


@dataclass(frozen=True)
class YamlFile:
    path: Path
    content: Any
    lines: dict[KeyPath, int]

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_text(path, LARGEST_YAML_BYTES)
        text = _PASTED_SPACES.sub(lambda spaces: " " * len(spaces[0]), text)
        try:
            lines = _lines_of(yaml.compose(text, yaml.SafeLoader), path)
            return cls(path, yaml.safe_load(text), lines)
        except RecursionError:
            raise _too_deep(path) from None
        except (yaml.YAMLError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            where = f"{path}, line {mark.line + 1}" if mark else path
            raise InputError(
                f"{where}: not valid YAML ({getattr(error, 'problem', error)}). Indent with "
                "spaces, and put 'single quotes' around text that holds a colon or a backslash."
            ) from error

    def section(self, key: str) -> Self:
        lines = {place[1:]: line for place, line in self.lines.items() if place[0] == key}
        return type(self)(self.path, self.content.get(key), lines)

    def validated(self, kind: type[ModelT]) -> ModelT:
        """Validate the content. Relative paths in it start from the file's folder."""
        try:
            return kind.model_validate(
                self.content, context={"folder": self.path.absolute().parent}
            )
        except ValidationError as error:
            problems = [
                f"line {self._nearest_line(place)}: {dotted(place)}: {message}"
                for place, message in problems_in(error, "setting")
            ]
            headline = f"{self.path} has {counted(len(problems), 'problem')}"
            raise InputError(listing(headline, problems)) from error

    def _nearest_line(self, place: KeyPath) -> int:
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place, 1)


def _lines_of(root: yaml.Node | None, path: Path) -> dict[KeyPath, int]:
    lines: dict[KeyPath, int] = {}
    for place, line in islice(_places(root, ()), MOST_YAML_VALUES + 1):
        if len(place) > DEEPEST_YAML:
            raise _too_deep(path)
        if place in lines:  # YAML would silently use the last value.
            raise InputError(
                f"{path}, line {line}: {dotted(place)} is already set on line {lines[place]}. "
                "Remove one of the two."
            )
        lines[place] = line
    if len(lines) > MOST_YAML_VALUES:
        raise InputError(f"{path} holds over {MOST_YAML_VALUES:,} values. Check its aliases.")
    return lines


def _places(node: yaml.Node | None, place: KeyPath) -> Iterator[tuple[KeyPath, int]]:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            name = key.value if isinstance(key, yaml.ScalarNode) else "?"
            yield (*place, name), key.start_mark.line + 1
            yield from _places(value, (*place, name))
    elif isinstance(node, yaml.SequenceNode):
        for position, value in enumerate(node.value):
            yield (*place, position), value.start_mark.line + 1
            yield from _places(value, (*place, position))


def _too_deep(path: Path) -> InputError:
    return InputError(f"{path} nests more than {DEEPEST_YAML} levels deep. Check its brackets.")
