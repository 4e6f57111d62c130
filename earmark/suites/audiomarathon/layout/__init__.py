"""AudioMarathon's released layout: one JSON file for each task, and LibriSpeech-Long's folders."""

from collections.abc import Iterable
from pathlib import Path

from earmark.benchmark.benchmark import Benchmark
from earmark.core.records import Settings
from earmark.formats.format import Export, Format
from earmark.suites.audiomarathon.layout.reading import read_release
from earmark.suites.audiomarathon.layout.task_files import (
    LAYOUTS,
    TRANSCRIPTS,
    task_files,
    transcripts_folder,
)
from earmark.suites.audiomarathon.layout.writing import write_release


class ImportOptions(Settings):
    #: The release gives every metro station clip the wrong answer `metro`.
    repair_metro_station: bool = False
    #: The release lists some audio files that it does not contain.
    leave_out_missing_audio: bool = False


class AudioMarathonLayout(Format):
    OPTIONS = ImportOptions
    METADATA = (f"{TRANSCRIPTS}/*/*/*.txt", *(layout.file for layout in LAYOUTS))
    options: ImportOptions

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return bool(transcripts_folder(path) or task_files(path))

    def read(self, path: Path) -> Benchmark:
        return read_release(
            path, self.options.repair_metro_station, self.options.leave_out_missing_audio
        )

    def write(self, export: Export) -> Iterable[str]:
        return write_release(export)
