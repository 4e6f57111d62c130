"""An item as a builder yields it, with recipes where the files will be."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import ConfigDict, JsonValue, ValidationError, field_validator

from earmark.audio.store import ClipPlan
from earmark.benchmark.item import Clip, Item, ItemOf
from earmark.core.digests import digest_of
from earmark.core.records import Record, added_field


def group_digest(group: str) -> str:
    """A release publishes the plan, and a group's name may be private."""
    return digest_of(group)[:16]


class Assignment(Record):
    """What a task decided for an item, as a typed record. Give it as the item's `assignment`.

    Several records may share one item. So only the fields that were set are stored, and reading
    ignores the fields of other records. Give every field a default.
    """

    model_config = ConfigDict(extra="ignore")

    @classmethod
    def of(cls, item: "PlannedItem") -> Self:
        """It has only the defaults if the item was planned by a task of another type."""
        try:
            return cls.model_validate(item.assignment or {})
        except ValidationError:
            return cls()

    def stored(self) -> dict[str, JsonValue]:
        return self.model_dump(mode="json", exclude_unset=True, by_alias=True)


class PlannedItem(ItemOf[ClipPlan]):
    """A line of `plan.jsonl`."""

    #: The name under `tasks` in the manifest, which may cover several tasks. The build fills it in.
    planned_by: str | None = None
    #: The builder's record of what it decided. The builder gets it back at the next build.
    assignment: dict[str, JsonValue] | None = None
    #: The version of its task's design that planned it. The build fills it in.
    design: int = added_field(1)
    #: The `group_digest` of each further speaker or location that is heard in it. They all stay in
    #: its split.
    source_groups: tuple[str, ...] = added_field(())

    @field_validator("assignment", mode="before")
    @classmethod
    def _store_typed_assignment(cls, given: Any) -> Any:
        return given.stored() if isinstance(given, Assignment) else given

    def assigned(self, *records: Assignment) -> Self:
        """A copy whose assignment also has these records."""
        added = {name: value for record in records for name, value in record.stored().items()}
        return self.replace(assignment=(self.assignment or {}) | added)

    @property
    def files(self) -> set[str]:
        """The digests of the files that its clips are rendered from."""
        return {digest for clip in self.clips for digest in clip.files}

    @staticmethod
    def _identity(clip: ClipPlan) -> str:
        return clip.recipe_sha256

    def unrendered(self) -> Item:
        """The item with clips that have all but their files. It is far smaller than the recipes."""
        return self.with_files(
            {
                c.recipe_sha256: Clip(
                    path="", recipe_sha256=c.recipe_sha256, **c.recipe.shape._asdict()
                )
                for c in self.clips
            }
        )

    def with_files(self, files: Mapping[str, Clip]) -> Item:
        """The finished item, given each recipe's file by the recipe's digest."""

        def file_of(clip: ClipPlan) -> Clip:
            return files[clip.recipe_sha256].replace(sources=clip.sources)

        fields = {name: getattr(self, name) for name in Item.model_fields}
        fields["audio"] = tuple(map(file_of, self.audio))
        if self.references:
            fields["references"] = {name: file_of(clip) for name, clip in self.references.items()}
        return Item(**fields)
