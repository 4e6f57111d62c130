"""The tasks that a manifest can ask for."""

from earmark.builders.builder import Builder
from earmark.builders.manifest import shipped_manifest
from earmark.suites.audiomarathon.builder import label_tasks
from earmark.suites.audiomarathon.builder.comprehension import Comprehension
from earmark.suites.audiomarathon.builder.planting import long_context
from earmark.suites.audiomarathon.builder.speech_tasks import EntityCount, Transcription

BUILDER = Builder(
    tasks={
        "asr": Transcription,
        "scr": Comprehension,
        "ser": EntityCount,
        "asc": label_tasks.AcousticScene,
        "mc": label_tasks.Genre,
        "sed": label_tasks.SoundEvent,
        "er": label_tasks.Emotion,
        "sd": label_tasks.Authenticity,
        "sar": label_tasks.Age,
        "sgr": label_tasks.Gender,
        "needle": long_context.NeedleTask,
        "count": long_context.CountTask,
        "order": long_context.OrderTask,
    },
    template=shipped_manifest("audiomarathon.yaml"),
    protocol="audiomarathon",
)
