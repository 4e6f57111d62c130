"""The `qa:` section of a manifest: the checks' thresholds, and the findings that are accepted."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, JsonValue, create_model, field_validator

from earmark.core.plugins import check_plugin_name, load_plugin, plugin_names
from earmark.core.records import Grid, Settings, reject_unknown_keys

CheckName = Annotated[str, AfterValidator(lambda name: check_plugin_name("checks", name, "check"))]


class Waiver(Settings):
    #: The check whose findings are accepted.
    check: CheckName
    #: Why they are acceptable.
    reason: str
    #: The ids of the items. Without items or tasks, the waiver covers all findings of the check.
    items: Grid[str] | None = None
    #: The names of the tasks.
    tasks: Grid[str] | None = None

    @field_validator("reason")
    @classmethod
    def _is_not_blank(cls, reason: str) -> str:
        if not reason.strip():
            raise ValueError("a waiver needs a reason; say why the finding is acceptable")
        return reason.strip()


class QaSettings(Settings):
    #: For each check, the thresholds that differ from its defaults.
    thresholds: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    #: A list of waivers.
    waive: tuple[Waiver, ...] = ()

    @field_validator("thresholds", mode="before")
    @classmethod
    def _match_the_checks_options(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given or {}
        reject_unknown_keys(given, plugin_names("checks"), noun="check")
        fields: dict[str, Any] = {
            name: (load_plugin("checks", name, "check").Options, ...) for name in given
        }
        section: Any = create_model("Thresholds", **fields)
        return section.model_validate(given).model_dump(mode="json", exclude_unset=True)

    @field_validator("waive", mode="before")
    @classmethod
    def _may_be_blank(cls, given: Any) -> Any:
        return given or ()

    def extended(self, other: Self) -> Self:
        """The merged settings: the other's thresholds take priority, and all waivers are kept."""
        thresholds = {
            name: self.thresholds.get(name, {}) | other.thresholds.get(name, {})
            for name in self.thresholds | other.thresholds
        }
        return self.replace(
            thresholds=thresholds, waive=tuple(dict.fromkeys(self.waive + other.waive))
        )
