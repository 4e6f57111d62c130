"""All that a package needs to add a suite, or one component of one. These names are stable."""

from earmark.annotation.queues.collecting import CollectingForm, FormField
from earmark.audio.codecs import Coded
from earmark.audio.degradations import LowPass, PinkNoise, Reverberated, WithNoise
from earmark.audio.edits import Fade, Gain, Join, Layer, Mix, converted, excerpt
from earmark.audio.recipe import Effect, Locations, Recipe
from earmark.audio.samples import Block, Shape, as_float
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Noise, Silence, Tone
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.details import Details
from earmark.benchmark.item import Clip, Item, item_id
from earmark.benchmark.planned import Assignment, PlannedItem
from earmark.benchmark.settings.policy import Stage
from earmark.benchmark.stored.header import Header
from earmark.benchmark.suite import MetricDescription, Suite
from earmark.benchmark.suite_lookup import load_suite
from earmark.benchmark.traits import Traits
from earmark.benchmark.witness import Hearing, Sound, Witness
from earmark.builders.builder import Builder, Demo, PlanContext, Task
from earmark.builders.manifest import load_builder
from earmark.builders.options import OptionDealer
from earmark.builders.pieces import Piece, corpus_pieces
from earmark.core.errors import InputError
from earmark.core.records import ManifestPath, Settings
from earmark.corpora.corpus import Corpus, CorpusName, Recording, audio_files, name_within
from earmark.corpora.credits import Credit
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.comparing.suite_table import SuiteTable
from earmark.evaluate.scoring.metrics import Metric, sliced_means
from earmark.evaluate.scoring.own_metrics import metric
from earmark.evaluate.scoring.results import Result, Trial
from earmark.formats.format import Export, Format
from earmark.models.judge import Judge, JudgeError
from earmark.models.model import BlockingModel, Model, ModelSettings, RequestError
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Runner
from earmark.qa.check import Check
from earmark.tables.rows import read_table
from earmark.tables.sheet_writing import write_sheet

__all__ = [
    "Assignment",
    "Benchmark",
    "Block",
    "BlockingModel",
    "Builder",
    "Check",
    "Clip",
    "ClipPlan",
    "Coded",
    "CollectingForm",
    "Corpus",
    "CorpusName",
    "Credit",
    "Demo",
    "Details",
    "Effect",
    "Export",
    "Fade",
    "FormField",
    "Format",
    "Gain",
    "Header",
    "Hearing",
    "InputError",
    "Item",
    "Join",
    "Judge",
    "JudgeError",
    "Layer",
    "Locations",
    "LowPass",
    "ManifestPath",
    "Metric",
    "MetricDescription",
    "Mix",
    "Model",
    "ModelSettings",
    "Noise",
    "OptionDealer",
    "Piece",
    "PinkNoise",
    "PlanContext",
    "PlannedItem",
    "Playback",
    "Prompt",
    "Protocol",
    "Recipe",
    "Recording",
    "Reply",
    "RequestError",
    "Result",
    "Reverberated",
    "Runner",
    "Settings",
    "Shape",
    "Silence",
    "Sound",
    "Stage",
    "Suite",
    "SuiteTable",
    "Task",
    "Tone",
    "Traits",
    "Trial",
    "WithNoise",
    "Witness",
    "as_float",
    "audio_files",
    "converted",
    "corpus_pieces",
    "excerpt",
    "item_id",
    "load_builder",
    "load_suite",
    "metric",
    "name_within",
    "read_table",
    "sliced_means",
    "write_sheet",
]
