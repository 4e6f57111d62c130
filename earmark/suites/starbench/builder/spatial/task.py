"""The task `spatial`: localisation, relation and trajectory questions on two-channel audio."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pydantic import Field, field_validator

from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import PlanContext, PositiveItemCount
from earmark.builders.pieces import usable_pieces
from earmark.builders.scenes.composer import OverlapGrades, SnrGrades
from earmark.core.records import ManifestPath
from earmark.corpora.corpus import read_corpus
from earmark.corpora.downloader import Fetching
from earmark.language.wording import Phrasebook, WordingSettings
from earmark.suites.starbench.builder.answer_balance import capped_per_answer
from earmark.suites.starbench.builder.corpus_task import ReasoningCorpusTask
from earmark.suites.starbench.builder.perception.binaural_setup import (
    BinauralSettings,
    BinauralSetup,
)
from earmark.suites.starbench.builder.spatial.sheet import sheet_items
from earmark.suites.starbench.builder.spatial.simulated_scenes import SimulatedScenes
from earmark.suites.starbench.builder.spatial.starss23_items import labelled_items
from earmark.suites.starbench.taxonomy import SPATIAL_CATEGORIES

_UNBALANCED_SHARE = 0.6


class Spatial(WordingSettings, ReasoningCorpusTask):
    DESIGN = 3
    PHRASEBOOK = Phrasebook(Path(__file__).parents[2] / "wording")
    SIMULATED_BY_DEFAULT = 90

    #: Questions that people wrote about stereo recordings or videos.
    sheet: ManifestPath | None = None
    #: How the sheet's videos are downloaded.
    fetch: Fetching = Field(default_factory=Fetching)
    #: The least angle between a sound and a direction that would make another option true.
    margin_deg: float = Field(30, ge=5, le=60)
    #: The length of the clips that are cut from the corpus.
    clip_s: float = Field(10, ge=2, le=60)
    #: For each kind of question from the corpus, the most items that may share an answer.
    max_per_key: PositiveItemCount = 60
    #: The simulated head, rooms and sounds.
    binaural: BinauralSettings = Field(default_factory=BinauralSettings)
    #: Recordings for the background of simulated scenes, as a folder or a table. The default is
    #: noise without a direction.
    background: ManifestPath | None = None
    #: How far the sounds of a simulated scene lie above its background. Each scene gets one grade.
    snr_db: SnrGrades = (5, 15, 25)
    #: How much of the asked sound other sounds should cover: 0, 50 or 100.
    overlap_percent: OverlapGrades = (0, 50)

    @field_validator("corpus")
    @classmethod
    def _has_directions(cls, corpus: str | None) -> str | None:
        if corpus not in (None, "starss23"):
            raise ValueError(
                f"{corpus} has no labelled directions. Use starss23, or write questions about "
                "your own recordings in a `sheet`"
            )
        return corpus

    def plan(self, context: PlanContext) -> Iterator[PlannedItem]:
        count = self.simulated_count(has_input=bool(self.corpus or self.sheet))
        if self.sheet:
            yield from sheet_items(self.sheet, self.fetch, context)
        if self.path or count:
            setup = BinauralSetup(self.binaural, context)
            if self.path:
                yield from self._from_corpus(self.path, setup, context)
            if count:
                grades = (self.snr_db, self.overlap_percent)
                yield from SimulatedScenes(
                    setup, self.margin_deg, *grades, self.background, self.wording, context
                ).items(count)

    def design_of(self, item: PlannedItem) -> int:
        return self.DESIGN if item.tags.get("origin") in ("simulated", "starss23") else 1

    def _from_corpus(
        self, path: Path, setup: BinauralSetup, context: PlanContext
    ) -> Iterator[PlannedItem]:
        items = [
            item
            for piece in usable_pieces(read_corpus("starss23", path, "direction"), None, context)
            for item in labelled_items(
                piece, self.clip_s, self.margin_deg, setup.head_digest, self.wording, context
            )
        ]
        reason = f"max_per_key ({self.max_per_key}) was reached"
        for kind, category in SPATIAL_CATEGORIES.items():
            of_kind = [item for item in items if item.tags["category"] == category]
            kept = list(capped_per_answer(of_kind, self.max_per_key, reason, context))
            for answer, count in Counter(item.answer for item in kept).most_common(1):
                if count > max(1, _UNBALANCED_SHARE * len(kept)):
                    context.note(
                        f"'{answer}' is the answer of {count} of {len(kept)} {kind} items; "
                        "lower max_per_key to even them out"
                    )
            yield from kept
