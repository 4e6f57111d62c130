"""An item's `details` as a typed record. Each suite declares the records of its own tasks."""

from typing import Any, Protocol, Self

from pydantic import ConfigDict, JsonValue, ValidationError

from earmark.core.errors import InputError
from earmark.core.records import Record, explain

#: An integer stays an integer, because `90` and `90.0` would give the item different digests.
Number = int | float


class _HasDetails(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def details(self) -> dict[str, JsonValue] | None: ...


class Details(Record):
    """Facts that only one task has. Give a subclass's instance as an item's `details`.

    Only the fields that were set are stored, and reading ignores the fields of other records.
    """

    model_config = ConfigDict(extra="ignore")

    @classmethod
    def of(cls, item: _HasDetails) -> Self:
        try:
            return cls.model_validate(item.details or {})
        except ValidationError as error:
            raise InputError(
                f"the details of {item.id} cannot be read: {explain(error)}. Build or import "
                "the benchmark again."
            ) from error

    def replace(self, **changes: Any) -> Self:
        return self.model_validate(self.model_dump(exclude_unset=True) | changes)

    def stored(self) -> dict[str, JsonValue]:
        return self.model_dump(mode="json", exclude_unset=True)


class VideoDetails(Details):
    """Where the clips were cut from, for items that come from a sheet of links."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    url: str | None = None
    #: Such as "1:05,1:23". A semicolon divides the spans of one clip, and a line break the clips.
    timestamp: str | None = None
