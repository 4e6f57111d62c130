"""All that a package needs to add a suite, or one component of one. These names are stable."""

from earmark.annotation.queues.collecting import CollectingForm, FormField
from earmark.audio.codecs import Coded
from earmark.audio.degradations import LowPass, PinkNoise, Reverberated, WithNoise
from earmark.audio.edits import Fade, Gain, Join, Layer, Mix, converted, excerpt
from earmark.audio.geometry import Position
from earmark.audio.recipe import Effect, Locations, Recipe
from earmark.audio.render import render
from earmark.audio.rooms import Room
from earmark.audio.samples import Block, Shape, as_float
from earmark.audio.store import ClipPlan
from earmark.audio.synthesis import Noise, Silence, Tone
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.details import Details
from earmark.benchmark.item import Clip, Event, Item, item_id
from earmark.benchmark.planned import Assignment, PlannedItem
from earmark.benchmark.settings.policy import Stage
from earmark.benchmark.stored.header import Header
from earmark.benchmark.suite import MetricDescription, Suite
from earmark.benchmark.suite_lookup import load_suite
from earmark.benchmark.traits import Traits
from earmark.benchmark.witness import Hearing, Sound, Witness
from earmark.builders.builder import Builder, Demo, PlanContext, PositiveItemCount, Task
from earmark.builders.manifest import load_builder, shipped_manifest
from earmark.builders.options import OptionDealer
from earmark.builders.pieces import Piece, corpus_pieces
from earmark.builders.scenes.composer import Composer, Entry
from earmark.builders.scenes.places import Direction, Pan
from earmark.builders.scenes.scene import Element, Scene, Treatment
from earmark.builders.scenes.stems import RawSound, Stem, continuous, make_stems
from earmark.builders.timed_pieces import timed_recordings
from earmark.core.errors import InputError
from earmark.core.records import ManifestPath, Settings
from earmark.corpora.corpus import (
    Corpus,
    CorpusName,
    LabelSettings,
    Mark,
    OneOrMore,
    Recording,
    audio_files,
    load_corpus,
    name_within,
)
from earmark.corpora.credits import Credit
from earmark.corpora.timed.meanings import SPEECH
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.comparing.suite_table import SuiteTable
from earmark.evaluate.scoring.metrics import Metric, sliced_means
from earmark.evaluate.scoring.own_metrics import metric
from earmark.evaluate.scoring.results import Result, Trial
from earmark.formats.format import Export, Format
from earmark.language.wording import Phrasebook, QuestionSettings, Wording, WordingSettings
from earmark.models.judge import Judge, JudgeError
from earmark.models.model import BlockingModel, Model, ModelSettings, RequestError
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Runner
from earmark.qa.check import Check
from earmark.tables.rows import read_table
from earmark.tables.sheet_writing import write_sheet

__all__ = [
    "SPEECH",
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
    "Composer",
    "Corpus",
    "CorpusName",
    "Credit",
    "Demo",
    "Details",
    "Direction",
    "Effect",
    "Element",
    "Entry",
    "Event",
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
    "LabelSettings",
    "Layer",
    "Locations",
    "LowPass",
    "ManifestPath",
    "Mark",
    "Metric",
    "MetricDescription",
    "Mix",
    "Model",
    "ModelSettings",
    "Noise",
    "OneOrMore",
    "OptionDealer",
    "Pan",
    "Phrasebook",
    "Piece",
    "PinkNoise",
    "PlanContext",
    "PlannedItem",
    "Playback",
    "Position",
    "PositiveItemCount",
    "Prompt",
    "Protocol",
    "QuestionSettings",
    "RawSound",
    "Recipe",
    "Recording",
    "Reply",
    "RequestError",
    "Result",
    "Reverberated",
    "Room",
    "Runner",
    "Scene",
    "Settings",
    "Shape",
    "Silence",
    "Sound",
    "Stage",
    "Stem",
    "Suite",
    "SuiteTable",
    "Task",
    "Tone",
    "Traits",
    "Treatment",
    "Trial",
    "WithNoise",
    "Witness",
    "Wording",
    "WordingSettings",
    "as_float",
    "audio_files",
    "continuous",
    "converted",
    "corpus_pieces",
    "excerpt",
    "item_id",
    "load_builder",
    "load_corpus",
    "load_suite",
    "make_stems",
    "metric",
    "name_within",
    "read_table",
    "render",
    "shipped_manifest",
    "sliced_means",
    "timed_recordings",
    "write_sheet",
]
