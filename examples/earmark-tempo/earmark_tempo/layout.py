"""The published files: `tempi.csv`, with the clips beside it."""

from collections.abc import Iterable
from pathlib import Path

from earmark import plugin
from earmark_tempo.builder import QUESTION, TempoDetails

_FILE_NAME = "tempi.csv"


class TempoLayout(plugin.Format):
    @classmethod
    def recognises(cls, path: Path) -> bool:
        return _sheet_at(path).name == _FILE_NAME and _sheet_at(path).is_file()

    def read(self, path: Path) -> plugin.Benchmark:
        sheet = _sheet_at(path)
        table = plugin.read_table(sheet, required=["id", "file", "tempo_bpm", "options"])
        items = table.convert(
            lambda row: plugin.Item(
                id=row.required("id"),
                task="clicks",
                question=QUESTION,
                choices=row.texts("options") or (),
                answer=row["tempo_bpm"],
                audio=[plugin.Clip(path=row.required("file"))],
                group=row["id"],
                details=TempoDetails(tempo_bpm=int(row.required("tempo_bpm"))),
            )
        )
        header = plugin.Header(name="tempo", protocol="tempo")
        return plugin.Benchmark(sheet.parent, header, tuple(items))

    def write(self, export: plugin.Export) -> Iterable[str]:
        rows = []
        for item in export.benchmark.items:
            (clip,) = item.audio
            export.copy_audio(clip, clip.path)
            rows.append(
                {
                    "id": item.id,
                    "file": clip.path,
                    "tempo_bpm": item.answer,
                    "options": list(item.choices),
                }
            )
        plugin.write_sheet(export.path(_FILE_NAME), rows)
        return ()


def _sheet_at(path: Path) -> Path:
    return path / _FILE_NAME if path.is_dir() else path
