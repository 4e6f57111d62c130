"""All that a package needs to add tasks, corpus readers and checks. These names are stable."""

from earmark.audio.edits import Fade, Gain, Join, Layer, Mix, converted, excerpt
from earmark.audio.recipe import Recipe
from earmark.audio.store import ClipPlan
from earmark.benchmark.item import Item, item_id
from earmark.benchmark.planned import PlannedItem
from earmark.builders.builder import Builder, PlanContext, Task
from earmark.builders.manifest import load_builder
from earmark.builders.options import OptionDealer
from earmark.builders.pieces import Piece, corpus_pieces
from earmark.core.errors import InputError
from earmark.core.records import ManifestPath
from earmark.corpora.corpus import Corpus, CorpusName, Recording, audio_files, name_within
from earmark.corpora.credits import Credit
from earmark.qa.check import Check

__all__ = [
    "Builder",
    "Check",
    "ClipPlan",
    "Corpus",
    "CorpusName",
    "Credit",
    "Fade",
    "Gain",
    "InputError",
    "Item",
    "Join",
    "Layer",
    "ManifestPath",
    "Mix",
    "OptionDealer",
    "Piece",
    "PlanContext",
    "PlannedItem",
    "Recipe",
    "Recording",
    "Task",
    "audio_files",
    "converted",
    "corpus_pieces",
    "excerpt",
    "item_id",
    "load_builder",
    "name_within",
]
