"""What a benchmark needs besides its items in order to be continued in another folder."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from earmark.benchmark.decisions.approvals import InheritedReview, inherited_log
from earmark.benchmark.decisions.corrections import Correction, corrections_log, latest
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.settings.files import QA_SETTINGS, REVIEW_SETTINGS
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.core.text import read_text

SETTINGS_FILES = (QA_SETTINGS, REVIEW_SETTINGS)


@dataclass(frozen=True)
class History:
    #: Empty for a benchmark that was imported.
    plan: Sequence[PlannedItem] = ()
    corrections: Sequence[Correction] = ()
    reviews: Sequence[InheritedReview] = ()
    #: The text of `qa.yaml` and `review.yaml`, by file name.
    settings: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, root: Path) -> Self:
        """From a benchmark folder, or from the `history` folder of a release."""
        return cls(
            BenchmarkFolder(root).read_plan(),
            corrections_log(root).read(),
            inherited_log(root).read(),
            {name: read_text(root / name) for name in SETTINGS_FILES if (root / name).is_file()},
        )

    def without(self, ids: Collection[str]) -> Self:
        """Without all that concerns only these items. What was taken out must stay out."""
        edits = (each for each in latest(self.corrections) if not each.takes_out)
        unneeded = {each.ids[0] for each in edits if each.item in ids}
        return replace(
            self,
            corrections=[each for each in self.corrections if each.ids[0] not in unneeded],
            reviews=[each for each in self.reviews if each.item not in ids],
        )
