"""AudioMarathon (arXiv 2510.07293): short recordings joined into clips of 90 to 300 s."""

from earmark.builders.audiomarathon import labels, probes
from earmark.builders.audiomarathon.reading import Comprehension
from earmark.builders.audiomarathon.speech import EntityCount, Transcription
from earmark.builders.builder import Builder
from earmark.builders.manifest import shipped_manifest

BUILDER = Builder(
    tasks={
        "asr": Transcription,
        "scr": Comprehension,
        "ser": EntityCount,
        "asc": labels.Scene,
        "mc": labels.Genre,
        "sed": labels.SoundEvent,
        "er": labels.Emotion,
        "sd": labels.Authenticity,
        "sar": labels.Age,
        "sgr": labels.Gender,
        "needle": probes.Needle,
        "count": probes.Count,
        "order": probes.Order,
    },
    template=shipped_manifest("audiomarathon.yaml"),
    protocol="audiomarathon",
)
