"""Frozen, typed records, and plain words for what is wrong with one."""

from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import PydanticCustomError

from earmark.core.errors import InputError, suggestion

T = TypeVar("T")
SettingsT = TypeVar("SettingsT", bound="Settings")

KeyPath = tuple[str | int, ...]

_MOST_FAULTS_ON_A_LINE = 5


class Record(BaseModel):
    """Immutable data that rejects keys it does not know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        """A changed copy. Unlike `model_copy`, it is validated and keeps no cached property."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**fields | changes)


class CompactRecord(Record):
    """A record that is held by the million. They share their largest part, the field names."""

    def model_post_init(self, _: Any) -> None:
        object.__setattr__(self, "__pydantic_fields_set__", _field_names(type(self)))


@cache
def _field_names(kind: type[Record]) -> set[str]:
    return set(kind.model_fields)


class Settings(Record):
    """A record that people type: a wrong key is answered with the nearest right one."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _explain_unknown_keys(cls, given: Any) -> Any:
        if given is None:  # `perception:` with nothing after it asks for the defaults
            return {}
        if isinstance(given, dict):
            reject_unknown_keys(given, list(cls.model_fields))
        return given


def reject_unknown_keys(given: dict[Any, Any], known: list[str], noun: str = "key") -> None:
    """Inside a validator, report every key of `given` that is not in `known`."""
    unknown = {
        str(key): f"unknown {noun} '{key}'. {suggestion(str(key), known)}"
        for key in given
        if key not in known
    }
    if unknown:
        raise PydanticCustomError("unknown_keys", "unknown keys", {"unknown": unknown})


def problems_in(error: ValidationError) -> Iterator[tuple[KeyPath, str]]:
    """Each fault of a validation error, as its place and a sentence."""
    for fault in error.errors():
        place = fault["loc"]
        if fault["type"] == "unknown_keys":
            for key, message in fault["ctx"]["unknown"].items():
                yield (*place, key), message
        elif fault["type"] == "missing":
            yield place, "this key is required; add it"
        elif fault["type"] == "value_error":
            yield place, str(fault["ctx"]["error"])
        elif fault["type"] in {"model_type", "dict_type"}:
            yield place, f"expected keys and values, like {{key: value}}, not {fault['input']!r}"
        else:
            expectation = fault["msg"][0].lower() + fault["msg"][1:]
            yield place, f"{expectation}, not {fault['input']!r:.80}"


def dotted(place: KeyPath) -> str:
    return ".".join(map(str, place))


def explain(error: ValidationError) -> str:
    """A validation error on one line."""
    faults = [f"{dotted(place)}: {text}" if place else text for place, text in problems_in(error)]
    if len(faults) > _MOST_FAULTS_ON_A_LINE:
        faults[_MOST_FAULTS_ON_A_LINE:] = [f"and {len(faults) - _MOST_FAULTS_ON_A_LINE:,} more"]
    return "; ".join(faults)


def parse_options(
    kind: type[SettingsT], given: Mapping[str, object], flag: str = "--option"
) -> SettingsT:
    """Settings from `--option KEY=VALUE`, or from another such flag."""
    if given and not kind.model_fields:
        raise InputError(f"There is no option '{next(iter(given))}' here, nor any other.")
    try:
        return kind.model_validate(dict(given))
    except ValidationError as error:
        raise InputError(f"{flag} {explain(error)}") from error


def _beside_manifest(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).resolve()


#: A path in a manifest, which is relative to the manifest's folder.
ManifestPath = Annotated[Path, AfterValidator(_beside_manifest)]


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice; remove one")
    return values


#: A list of settings to step through: at least one, and none twice.
Grid = Annotated[tuple[T, ...], Field(min_length=1), AfterValidator(_distinct)]
