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

    @property
    def is_pattern(self) -> bool:
        return bool(_PLACEHOLDER.search(self.name))

    @property
    def columns(self) -> list[str]:
        return list(map(column_key, _PLACEHOLDER.findall(self.name) or [self.name]))

    def text(self, row: Row) -> str:
        """A pattern gives no text if one of its cells is empty."""
        if not self.is_pattern:
            return row[self.columns[0]]
        if not all(row[column] for column in self.columns):
            return ""
        return _PLACEHOLDER.sub(lambda match: row[column_key(match[1])], self.name)


def named_source(table: Table, option: str, given: str) -> Source:
    """What `--option OPTION=GIVEN` names."""
    source = Source(given.strip())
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
