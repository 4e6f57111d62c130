"""What all recipe steps share. The steps themselves are in the modules beside it."""

import importlib
from abc import abstractmethod
from collections.abc import Hashable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
from pydantic import BeforeValidator, SerializeAsAny, computed_field

from earmark.audio.samples import Block, Shape, as_float
from earmark.core.plugins import load_plugin, plugin_names
from earmark.core.records import Record

#: Where each source is on this machine, by its digest. Recipes hold no paths.
Locations = Mapping[str, Path]

StepT = TypeVar("StepT", bound="Recipe")

_STEPS: dict[str, type["Recipe"]] = {}
_BUILT_IN_STEP_MODULES = (
    "edits",
    "synthesis",
    "ambisonics",
    "motion",
    "rooms",
    "everyday_sounds",
    "instruments",
    "tempo_pitch",
    "degradations",
    "codecs",
    "loudness",
    "notes",
)


class Recipe(Record):
    """A description of audio, whose shape is known without rendering it.

    A subclass is a step. It sets `STEP` to a name and a version, such as "gain/1", and raises the
    version whenever its samples change: that retires its cached clips. A step is a pure function
    of its fields, so any noise carries its own seed.
    """

    STEP: ClassVar[str]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "STEP" in vars(cls):
            _STEPS[cls.STEP.partition("/")[0]] = cls

    @computed_field  # type: ignore[prop-decorator]
    @property
    def step(self) -> str:
        return self.STEP

    @property
    @abstractmethod
    def shape(self) -> Shape: ...

    @abstractmethod
    def blocks(self, locations: Locations) -> Iterator[Block]:
        """Stream exactly `shape.frames` frames."""

    @property
    def inputs(self) -> tuple["Recipe", ...]:
        """The recipes that this one is made of, in playing order."""
        return ()

    @property
    def files(self) -> tuple[str, ...]:
        """The digests of the files that this step itself looks up in `locations`."""
        return ()

    @property
    def shared_work(self) -> Hashable:
        """Clips with the same value, unless None, go to one worker, which can reuse its work."""
        return None

    def walk(self) -> Iterator["Recipe"]:
        """Every step, this one included, in playing order."""
        yield self
        for recipe in self.inputs:
            yield from recipe.walk()

    def find(self, kind: type[StepT]) -> Iterator[StepT]:
        return (step for step in self.walk() if isinstance(step, kind))

    def samples(self, locations: Locations | None = None) -> Block:
        """The whole clip in memory, as floats. For steps and checks that cannot stream."""
        return np.concatenate([as_float(block) for block in self.blocks(locations or {})])


def _from_stored(stored: Any) -> Any:
    if not isinstance(stored, dict):
        return stored
    fields = dict(stored)
    name = str(fields.pop("step", "")).partition("/")[0]
    if name not in _STEPS:
        for module in _BUILT_IN_STEP_MODULES:
            importlib.import_module(f"earmark.audio.{module}")
    if name not in _STEPS and name in plugin_names("steps"):
        load_plugin("steps", name, "recipe step")  # defining a step registers it
    if name not in _STEPS:
        raise ValueError(f"unknown recipe step '{name}'; install the package that provides it")
    return _STEPS[name].model_validate(fields)


#: The type of a field that holds a recipe: it is stored with, and restored by, its step's name.
AnyRecipe = SerializeAsAny[Annotated[Recipe, BeforeValidator(_from_stored)]]


class Effect(Recipe):
    """A step with one input, whose shape it keeps unless it says otherwise."""

    of: AnyRecipe

    @property
    def shape(self) -> Shape:
        return self.of.shape

    @property
    def inputs(self) -> tuple[Recipe, ...]:
        return (self.of,)
