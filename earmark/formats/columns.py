"""Finding which column of a table holds what. Benchmarks and predictions follow the same rule."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from earmark.core.errors import InputError, suggestion
from earmark.tables.rows import Row, Table, column_key

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


@dataclass(frozen=True)
class Source:
    """A column, or a pattern such as `{task}/{path}` that joins several."""

    name: str
    #: Whether the name is itself the text, which is then the same for all rows.
    is_constant: bool = False

    @property
    def is_pattern(self) -> bool:
        return self.is_constant or bool(_PLACEHOLDER.search(self.name))

    @property
    def columns(self) -> list[str]:
        names = _PLACEHOLDER.findall(self.name) or ([] if self.is_constant else [self.name])
        return list(map(column_key, names))

    def text(self, row: Row) -> str:
        """A pattern gives no text if one of its cells is empty."""
        if not self.is_pattern:
            return row[self.columns[0]]
        if not all(row[column] for column in self.columns):
            return ""
        return _PLACEHOLDER.sub(lambda match: row[column_key(match[1])], self.name)


def is_sentence(given: str) -> bool:
    """Whether an option's value reads like a question, and not like a mistyped column."""
    is_worded = given.rstrip().endswith(tuple("?.!:。？")) or len(given.split()) > 3
    return is_worded and not _PLACEHOLDER.search(given)


def named_source(table: Table, option: str, given: str) -> Source:
    """What `--option OPTION=GIVEN` names."""
    source = Source(given.strip())
    if option == "question" and is_sentence(given) and source.columns[0] not in table.columns:
        return Source(given.strip(), is_constant=True)
    for name in (name for name in source.columns if name not in table.columns):
        raise InputError(
            f"{table.path} has no column '{name}' for --option {option}. "
            f"{suggestion(name, table.columns)}"
        )
    return source


def only_candidate(table: Table, option: str, candidates: Sequence[str]) -> Source | None:
    """The one of these columns that the table has. An empty column or a copy does not count."""
    present = [name for name in candidates if name in table.columns]
    if len(present) > 1:
        by_content = {tuple(row[name] for row in table.rows): name for name in reversed(present)}
        filled = {name for cells, name in by_content.items() if any(cells)}
        present = [name for name in present if name in filled] or present[:1]
    if len(present) > 1:
        names = " and ".join(f"'{name}'" for name in present)
        raise InputError(
            f"{table.path} has the columns {names}, and each could hold the {option}. Choose one, "
            f"for example with --option {option}={present[0]}."
        )
    return Source(present[0]) if present else None
