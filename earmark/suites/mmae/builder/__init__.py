"""The tasks that a manifest can ask for."""

from earmark.builders.builder import Builder
from earmark.builders.manifest import shipped_manifest
from earmark.suites.mmae.builder.collected import Collected
from earmark.suites.mmae.builder.music.task import MusicEdits
from earmark.suites.mmae.builder.sounds.task import Procedural
from earmark.suites.mmae.builder.speech.task import SpeechEdits

BUILDER = Builder(
    tasks={
        "collected": Collected,
        "procedural": Procedural,
        "music": MusicEdits,
        "speech": SpeechEdits,
    },
    template=shipped_manifest("mmae.yaml"),
    protocol="mmae",
)
