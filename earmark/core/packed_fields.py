"""Long tuples that a record holds in compressed form, because they are large and seldom read."""

import zlib
from collections.abc import Iterator
from typing import Any

from pydantic import GetCoreSchemaHandler, TypeAdapter
from pydantic_core import core_schema

from earmark.core.records import CompactRecord

_FEWEST_PACKED = 4


class Packed:
    """Marks a field of a `PackingRecord`, as in `Annotated[tuple[str, ...], Packed(str)]`."""

    def __init__(self, entry_type: Any) -> None:
        self._adapter = TypeAdapter(tuple[entry_type, ...])

    def pack(self, entries: Any) -> Any:
        if entries is None or len(entries) < _FEWEST_PACKED:
            return entries
        return zlib.compress(self._adapter.dump_json(entries), level=1)

    def unpack(self, held: Any) -> Any:
        is_packed = isinstance(held, bytes)
        return self._adapter.validate_json(zlib.decompress(held)) if is_packed else held

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        schema = handler(source)
        serialization = core_schema.wrap_serializer_function_ser_schema(
            lambda held, serialize: serialize(self.unpack(held)), schema=schema
        )
        return core_schema.no_info_after_validator_function(
            self.pack, schema, serialization=serialization
        )


class PackingRecord(CompactRecord):
    """Reading a packed field gives an ordinary tuple, so no caller needs to know about packing."""

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        for name, field in cls.model_fields.items():
            for packed in (each for each in field.metadata if isinstance(each, Packed)):
                setattr(cls, name, _Unpacking(name, packed))

    def __iter__(self) -> Iterator[tuple[str, Any]]:  # type: ignore[override]
        return ((name, getattr(self, name)) for name, _ in super().__iter__())

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        return ((name, getattr(self, name or "")) for name, _ in super().__repr_args__())


class _Unpacking:
    def __init__(self, name: str, packed: Packed) -> None:
        self._name = name
        self._packed = packed

    def __get__(self, record: PackingRecord | None, _: type) -> Any:
        if record is None:  # Otherwise, pydantic would take this for a subclass's default value.
            raise AttributeError(self._name)
        return self._packed.unpack(record.__dict__[self._name])

    def __set__(self, record: PackingRecord, _: object) -> None:
        """Only a descriptor that has this method comes before the record's own dictionary."""
        raise AttributeError(self._name)
