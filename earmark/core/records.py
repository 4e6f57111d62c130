"""Immutable, typed records, and readable messages for their validation errors."""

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

_MAX_PROBLEMS_PER_LINE = 5


class Record(BaseModel):
    """Immutable data that rejects unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        """Return a changed copy. Unlike `model_copy`, it validates and drops cached properties."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**fields | changes)


def added_field(default: Any) -> Any:
    """A field that is stored only when it is used, so that it changes no other record's digest."""
    return Field(default, exclude_if=lambda value: value == default)


class CompactRecord(Record):
    """A record of which there may be millions.

    Pydantic gives each record a set of the fields that were given, and that set is larger than the
    rest of the record. Here, records that were given the same fields share one.
    """

    def model_post_init(self, _: Any) -> None:
        given = _shared_set(frozenset(self.__pydantic_fields_set__))
        object.__setattr__(self, "__pydantic_fields_set__", given)


@cache
def _shared_set(names: frozenset[str]) -> set[str]:
    return set(names)


class Settings(Record):
    """A record that users write by hand. For an unknown setting, it suggests the closest name."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _explain_unknown_keys(cls, given: Any) -> Any:
        if given is None:  # An empty section in a YAML file selects the defaults.
            return {}
        if isinstance(given, dict):
            reject_unknown_keys(given, list(cls.model_fields))
        return given


def reject_unknown_keys(given: dict[Any, Any], known: list[str], noun: str = "setting") -> None:
    """Inside a validator, report every name in `given` that is not in `known`."""
    unknown = {
        str(key): f"unknown {noun} '{key}'. {suggestion(str(key), known)}"
        for key in given
        if key not in known
    }
    if unknown:
        raise PydanticCustomError("unknown_keys", "unknown keys", {"unknown": unknown})


def problems_in(error: ValidationError, noun: str = "key") -> Iterator[tuple[KeyPath, str]]:
    """Yield the location and a sentence for each problem. `noun` is what a field is called.

    With the default noun, these sentences are also sent to a model that must correct its reply.
    Changing them changes that prompt, so its cached replies would no longer be used.
    """
    for fault in error.errors():
        place = fault["loc"]
        if fault["type"] == "unknown_keys":
            for key, message in fault["ctx"]["unknown"].items():
                yield (*place, key), message
        elif fault["type"] == "missing":
            yield place, f"this {noun} is required; add it"
        elif fault["type"] == "value_error":
            yield place, str(fault["ctx"]["error"])
        elif fault["type"] in {"model_type", "dict_type"}:
            yield (
                place,
                f"expected {noun}s and values, like {{{noun}: value}}, not {fault['input']!r}",
            )
        else:
            expectation = fault["msg"][0].lower() + fault["msg"][1:]
            yield place, f"{expectation}, not {fault['input']!r:.80}"


def dotted(place: KeyPath) -> str:
    return ".".join(map(str, place))


def explain(error: ValidationError, noun: str = "key") -> str:
    """Describe a validation error in one line."""
    problems = problems_in(error, noun)
    faults = [f"{dotted(place)}: {text}" if place else text for place, text in problems]
    if len(faults) > _MAX_PROBLEMS_PER_LINE:
        faults[_MAX_PROBLEMS_PER_LINE:] = [f"and {len(faults) - _MAX_PROBLEMS_PER_LINE:,} more"]
    return "; ".join(faults)


def parse_options(
    kind: type[SettingsT], given: Mapping[str, object], flag: str = "--option"
) -> SettingsT:
    """Parse settings that were given as `--option NAME=VALUE`, or with a similar flag."""
    if given and not kind.model_fields:
        raise InputError(f"There is no option '{next(iter(given))}' here. No options can be set.")
    try:
        return kind.model_validate(dict(given))
    except ValidationError as error:
        raise InputError(f"{flag} {explain(error, 'setting')}") from error


def _relative_to_manifest(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return (folder / path.expanduser()).resolve()


#: A path in a manifest, which is relative to the manifest's folder.
ManifestPath = Annotated[Path, AfterValidator(_relative_to_manifest)]


def _distinct(values: tuple[T, ...]) -> tuple[T, ...]:
    if len(set(values)) < len(values):
        raise ValueError("a value is listed twice; remove one")
    return values


#: A list of values for one setting. It has at least one value and no duplicates.
Grid = Annotated[tuple[T, ...], Field(min_length=1), AfterValidator(_distinct)]
