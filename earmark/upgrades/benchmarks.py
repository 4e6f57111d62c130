"""Benchmark folders of format 1 to 3.

Reading one changes nothing on disk. The first command that writes to it stores today's form.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.applying import Decisions
from earmark.benchmark.decisions.approvals import inherited_log
from earmark.benchmark.decisions.corrections import REVIEW_FOLDER, Correction, corrections_log
from earmark.benchmark.decisions.recordings import Recordings
from earmark.benchmark.item import Item
from earmark.benchmark.settings.inherited import as_inherited
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.history import SETTINGS_FILES
from earmark.benchmark.stored.item_files import ITEMS, UNCORRECTED, ItemFiles
from earmark.core.errors import InputError
from earmark.core.storage.files import write_text
from earmark.core.storage.jsonl import stream_records, write_records
from earmark.core.text import read_text
from earmark.upgrades.corrections import has_earlier_lines, upgraded_log

_VERDICTS = f"{REVIEW_FOLDER}/verdicts.jsonl"


def benchmark_folder(path: Path) -> BenchmarkFolder:
    """The folder at that path, of any format. It may not exist yet."""
    return _UpgradingFolder(path)


class _UpgradingFolder(BenchmarkFolder):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.items = _UpgradingItemFiles(path, self._newest)

    def stage_upgrade(self) -> None:
        is_earlier = _has_earlier_format(self)
        if (self.path / "intermediate-replies.jsonl").exists():
            from earmark.upgrades.replies import upgrade_drafts  # slow to import

            upgrade_drafts(self.path)
        if self.is_finished and not (self.path / UNCORRECTED).exists():
            write_records(self.staging.new(UNCORRECTED), self.items.uncorrected())
        log = corrections_log(self.path)
        if self.is_finished and (lines := self.items.log()) != log.read():
            write_records(self.staging.new(log.path.relative_to(self.path).as_posix()), lines)
        if is_earlier:
            self.stage_header(header := self.read_header())
            if len(header.parents) > 1:
                self._mark_merged_settings()
            if (self.path / _VERDICTS).exists():
                from earmark.upgrades.verdicts import name_mishaps  # slow to import

                name_mishaps(self.path / _VERDICTS, self.staging.new(_VERDICTS))

    def _mark_merged_settings(self) -> None:
        """`merge` left its files unmarked. It wrote no section, no comment, and sorted keys."""
        for name in (name for name in SETTINGS_FILES if (self.path / name).is_file()):
            text = read_text(self.path / name)
            with suppress(yaml.YAMLError):
                content = yaml.safe_load(text)
                is_bare = isinstance(content, dict) and not content.keys() & {"review", "qa"}
                if is_bare and text == yaml.safe_dump(content, allow_unicode=True):
                    write_text(self.staging.new(name), as_inherited(text))


class _UpgradingItemFiles(ItemFiles):
    def uncorrected(self) -> Iterator[Item]:
        """Format 1 had only `items.jsonl`. The plan, if there is one, has the uncorrected texts."""
        if self.locate(UNCORRECTED).exists():
            yield from super().uncorrected()
            return
        planned = {item.id: item for item in BenchmarkFolder(self.root).read_plan()}
        for item in stream_records(self.locate(ITEMS), Item):
            files = {clip.recipe_sha256 or "": clip for clip in item.clips}
            original = planned.get(item.id)
            has_clips = original and all(clip.recipe_sha256 in files for clip in original.clips)
            yield original.with_files(files) if original and has_clips else item

    def log(self) -> list[Correction]:
        log, folder = super().log(), BenchmarkFolder(self.root)
        is_earlier = _has_earlier_format(folder) and (self.root / REVIEW_FOLDER).is_dir()
        if not (is_earlier or (has_earlier_lines(log) and folder.is_finished)):
            return log
        from earmark.annotation.workflow.rejections import rejection_lines  # slow to import

        items, recordings = list(self.uncorrected()), Recordings(self.plan_lines)
        log = upgraded_log(log, inherited_log(self.root).read(), items, recordings)
        # Rejections were not logged. A faulty policy must not stop the build that corrects it,
        # and the next pull, fix or release then finds them.
        with suppress(InputError):
            decisions = Decisions(items, log, recordings)
            live = tuple(decisions.live.values())
            benchmark = Benchmark(self.root, folder.read_header(), live, decisions=decisions)
            log = [*log, *rejection_lines(benchmark)]
        return log


def _has_earlier_format(folder: BenchmarkFolder) -> bool:
    """Format 4 added the definition, which is much quicker to read than a header."""
    return folder.is_finished and not folder.read_definitions()
