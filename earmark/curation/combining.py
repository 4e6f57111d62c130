"""New benchmarks made from the items of existing ones, with their corrections and approvals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import yaml

from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.annotation.workflow.policies import policy_of
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.decisions.withdrawals import without_withdrawn
from earmark.benchmark.item import Item
from earmark.benchmark.planned import PlannedItem
from earmark.benchmark.settings.files import QA_SETTINGS, REVIEW_SETTINGS, qa_settings_of
from earmark.benchmark.settings.qa import QaSettings
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.benchmark.stored.header import PARENT_TAG, Header, Parent, tool_versions
from earmark.benchmark.stored.history import History
from earmark.benchmark.stored.origins import Derived
from earmark.benchmark.stored.writing import FolderWriter, writing
from earmark.core.digests import digest_of
from earmark.core.errors import InputError, counted, listing
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.formats.importing import copy_clips, with_clips
from earmark.release.folder import Release


@dataclass(frozen=True)
class Contribution:
    """The items that one existing benchmark gives to a new one."""

    parent: Benchmark
    history: History
    items: Sequence[Item]
    #: How the items were chosen, if not all were taken.
    selection: str | None = None

    def records(self) -> list[Parent]:
        """One record, or for a parent that was itself merged, one for each of its own parents."""
        release = Release.at(self.parent.root)
        digest = digest_of([(item.id, item.digest) for item in self.parent.items])
        counts = Counter(self.parent.parent_of(item).name for item in self.items)
        return [
            Parent(
                name=origin.name,
                version=release.header.version if release else None,
                digest=digest,
                items=counts[origin.name],
                selection=self.selection,
                protocol=origin.header.protocol,
                manifest=origin.header.manifest,
            )
            for origin in self.parent.by_parent
            if counts[origin.name]
        ]


def write_selection(name: str, chosen: Contribution, folder: BenchmarkFolder) -> Benchmark:
    return _write(
        "select", header_of(name, chosen.records()), [chosen], chosen.history.settings, folder
    )


def write_merge(
    name: str, contributions: Sequence[Contribution], folder: BenchmarkFolder
) -> Benchmark:
    """An item that several parents have unchanged is kept once."""
    parents: list[Parent] = []
    tagged = []
    for contribution in _without_repeats(contributions):
        new_names = {}
        for record in contribution.records():
            new_names[record.name] = _unused_name(record.name, [each.name for each in parents])
            parents.append(record.replace(name=new_names[record.name]))
        items = [
            item.replace(
                tags=item.tags | {PARENT_TAG: new_names[contribution.parent.parent_of(item).name]}
            )
            for item in contribution.items
        ]
        tagged.append(replace(contribution, items=items))
    return _write(
        "merge", header_of(name, parents), tagged, _merged_settings(contributions), folder
    )


def _without_repeats(contributions: Sequence[Contribution]) -> list[Contribution]:
    digests: dict[str, str] = {}
    distinct, conflicts = [], []
    for contribution in contributions:
        conflicts += [
            f"{item.id} in {contribution.parent.root}"
            for item in contribution.items
            if digests.get(item.id, item.digest) != item.digest
        ]
        distinct.append(
            replace(contribution, items=[i for i in contribution.items if i.id not in digests])
        )
        digests |= {item.id: item.digest for item in contribution.items}
    if conflicts:
        headline = (
            "Different items have the same id, so nothing was written. Give them other ids in "
            "their source, or leave one of each pair out with `earmark select`"
        )
        raise InputError(listing(headline, conflicts, most=20))
    return distinct


def _unused_name(name: str, taken: Sequence[str]) -> str:
    candidates = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def header_of(name: str, parents: Sequence[Parent]) -> Header:
    protocols = {parent.protocol for parent in parents}
    return Header(
        name=name,
        protocol=protocols.pop() if len(protocols) == 1 else "merged",
        manifest=parents[0].manifest if len(parents) == 1 else None,
        tools=tool_versions(),
        parents=parents,
    )


def _merged_settings(contributions: Sequence[Contribution]) -> dict[str, str]:
    """All the parents' QA waivers, and their review policy if they share one."""
    qa, policies = QaSettings(), []
    for each in contributions:
        qa = qa.extended(qa_settings_of(each.parent))
        policies.append(policy_of(each.parent))
    settings = {}
    if qa != QaSettings():
        settings[QA_SETTINGS] = qa.model_dump(mode="json", exclude_defaults=True)
    if all(policy == policies[0] for policy in policies):
        settings[REVIEW_SETTINGS] = policies[0].model_dump(mode="json", exclude_defaults=True)
    return {name: yaml.safe_dump(content, allow_unicode=True) for name, content in settings.items()}


def origin_of(command: str, name: str, contributions: Sequence[Contribution]) -> Derived:
    parents = [each.parent for each in contributions]
    return Derived(name, [parent.root for parent in parents], command, parents)


def _write(
    command: str,
    header: Header,
    contributions: Sequence[Contribution],
    settings: Mapping[str, str],
    folder: BenchmarkFolder,
) -> Benchmark:
    """Writing again brings the folder up to date, and keeps its own corrections and verdicts."""
    origin = origin_of(command, header.name, contributions)
    with Cache() as cache, Workers() as workers, writing(folder, origin) as writer:
        taken = [take_over(each, writer, cache, workers) for each in contributions]
        if missing := sum(each.missing_clips for each in taken):
            header = header.replace(
                notes=[f"the audio of {counted(missing, 'clip')} is missing or damaged"]
            )
        plan = [item for each in taken for item in each.plan]
        items = [item for each in taken for item in each.items]
        items = without_withdrawn(items, folder.path, writer.prepared.items.log(), cache, workers)
        writer.inherit_settings(settings)
        writer.set_items(header, items, plan or None)
        writer.switch()
    return folder.read()


class TakenOver(NamedTuple):
    items: Sequence[Item]
    plan: Sequence[PlannedItem]
    missing_clips: int


def take_over(
    source: Contribution, writer: FolderWriter, cache: Cache, workers: Workers
) -> TakenOver:
    """Copy the items' audio, and prepare their corrections and verdicts."""
    chosen = replace(source.parent, items=tuple(source.items))
    files, kept, failures = copy_clips(chosen, writer.folder, cache, workers)
    ids = {item.id for item in source.items}
    writer.add_history(source.history.without({item.id for item in source.parent} - ids))
    verdicts = [v for v in ReviewFolder(source.parent.root).verdicts.read() if v.step.item in ids]
    writer.add_missing(ReviewFolder(writer.path).verdicts, verdicts)
    plan = [item for item in source.history.plan if item.id in ids]
    files |= kept
    return TakenOver([with_clips(item, files) for item in source.items], plan, len(failures))
