"""Sending each part of each recording to the queue once, and withdrawing outdated tasks."""

import html
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.annotation.label_studio.client import LabelStudio, Project
from earmark.annotation.label_studio.clip_delivery import ClipDelivery, playable_suffix
from earmark.annotation.label_studio.projects import MODEL_VERSION
from earmark.annotation.label_studio.pulling import project_mark
from earmark.annotation.label_studio.pushing import PushSummary, QueueSummary
from earmark.annotation.label_studio.verdict_parser import TICKET_FIELD
from earmark.annotation.labelling import page
from earmark.annotation.labelling.folder import (
    LabelKinds,
    LabellingFolder,
    Offer,
    Part,
    is_done,
    parts_of,
)
from earmark.annotation.labelling.pulling import Pulled, labelling_fault, pull_labels
from earmark.annotation.labelling.regions import UNSURE, Region
from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.render import render
from earmark.audio.samples import to_frames
from earmark.audio.sources import Sources
from earmark.benchmark.decisions.withdrawals import WatchedSources
from earmark.core.errors import InputError, counted, suggestion
from earmark.corpora.corpus import Recording

_TASKS_PER_REQUEST = 200
_FILTERS = ("recording", "folder")


@dataclass(frozen=True)
class Progress:
    """Each part that is not finished, with what its task would show."""

    open_parts: list[tuple[Part, Offer]]
    finished: int
    #: The recordings that cannot be sent, each with the reason.
    unplayable: list[str]
    mislabelled: list[str]
    #: The recordings for which no label can be offered.
    without_labels: list[str]


def progress_of(folder: LabellingFolder, sources: WatchedSources) -> Progress:
    recordings = list(folder.recordings().values())
    kinds, finished = LabelKinds(recordings, folder.settings().offered), folder.finished()
    probed = sources.probe(recording.path for recording in recordings)
    open_parts, done, unplayable, mislabelled, without_labels = [], 0, [], [], []
    for recording in recordings:
        whole, own = probed[recording.path], kinds.of(recording)
        if not isinstance(whole, Span):
            unplayable.append(f"{recording.name}: {whole.reason}")
        elif whole.digest in sources.withdrawn:
            continue
        elif fault := labelling_fault(recording, whole):
            mislabelled.append(f"{recording.name}: {fault}")
        elif not own:
            without_labels.append(recording.name)
        else:
            for part in parts_of(recording, whole):
                earlier = finished.get((recording.name, whole.digest, part.times_s), [])
                if is_done(part, earlier):
                    done += 1
                else:
                    open_parts.append((part, _offer(folder, part, own, len(earlier))))
    return Progress(open_parts, done, unplayable, mislabelled, without_labels)


def push_labels(
    folder: LabellingFolder,
    client: LabelStudio,
    sources: WatchedSources,
    filters: Mapping[str, Sequence[str]],
    count: int | None,
) -> PushSummary:
    """`count` is the greatest number of tasks that should be open."""
    pulled = pull_labels(folder, client, sources)
    progress, notes = progress_of(folder, sources), list[str]()
    needed = {offer.key for _, offer in progress.open_parts}
    outdated = [task for task, offer in pulled.tasks if task.is_open and offer.key not in needed]
    if outdated:
        client.protect_ids()
        client.delete_tasks(outdated[0].project, outdated)
    on_server = _still_offered(folder, pulled) & needed
    wanted = [each for each in progress.open_parts if _matches(each[0].recording, filters)]
    new = [each for each in wanted if each[1].key not in on_server]
    if count is not None:
        new = new[: max(0, count - len(on_server))]
    if filters and not wanted:
        notes.append("no recording that is still to be labelled matches --filter")
    if names := progress.without_labels:
        notes.append(
            f"{counted(len(names), 'recording')} not sent, such as {names[0]}: there is no label "
            "to offer. Name the labels with --label"
        )
    queues, faults = [], list(progress.unplayable)
    if new or on_server:
        project = pulled.projects[0] if pulled.projects else _new_project(folder, client)
        sent = _send(folder, new, project, client, sources, faults)
        queues.append(QueueSummary(project.title, client.link(project), sent, len(on_server)))
    return PushSummary(
        pulled.summary,
        tuple(queues),
        withdrawn=len(outdated),
        unplayable=tuple(faults),
        notes=tuple(notes),
        link=client.next_work_link,
        mislabelled=tuple(progress.mislabelled),
    )


def check_filters(filters: Mapping[str, Sequence[str]]) -> None:
    for key in (key for key in filters if key not in _FILTERS):
        raise InputError(f"--filter: a recording has no '{key}'. {suggestion(key, _FILTERS)}")


def _matches(recording: Recording, filters: Mapping[str, Sequence[str]]) -> bool:
    names = {recording.name, recording.path.name, recording.path.stem}
    facts = dict(zip(_FILTERS, (names, {recording.tags.get("folder", "")}), strict=True))
    return all(not facts[key].isdisjoint(values) for key, values in filters.items())


def _offer(folder: LabellingFolder, part: Part, kinds: Sequence[Region], round_: int) -> Offer:
    offer = Offer(
        recording=part.recording.name,
        audio_digest=part.whole.digest,
        part=part.times_s,
        regions=sorted(part.regions),
        kinds=[*kinds, Region(0, 0, UNSURE)],
        round=round_,
    )
    # Work on other parts may change the order of the labels, which is no reason for a new task.
    content = offer.model_dump(mode="json", exclude={"kinds"})
    return offer.replace(key=folder.review.opaque(content, sorted(kind.label for kind in kinds)))


def _still_offered(folder: LabellingFolder, pulled: Pulled) -> set[str]:
    """The tasks that need not be sent again. One that was left to others is sent again."""
    last = {work.offer: work for work in folder.work.read()}
    offered = set()
    for task, offer in pulled.tasks:
        work = last.get(offer.key)
        if task.is_open or not work or work.decision not in ("skipped", "invalid"):
            offered.add(offer.key)
    return offered


def _new_project(folder: LabellingFolder, client: LabelStudio) -> Project:
    return client.create_project(
        f"{folder.root.resolve().name[:40]}: label",
        f"{page.GUIDE} Do not change this mark: {project_mark(folder.review)}",
        label_config=page.CONFIG,
        maximum_annotations=1,
        expert_instruction="".join(f"<p>{html.escape(text)}</p>" for text in page.INSTRUCTIONS),
        show_instruction=False,
    )


def _send(
    folder: LabellingFolder,
    new: Sequence[tuple[Part, Offer]],
    project: Project,
    client: LabelStudio,
    sources: Sources,
    faults: list[str],
) -> int:
    files = {}
    for part, offer in new:
        try:
            files[offer.key] = _playable(folder, part, sources)
        except UnreadableAudio as error:
            faults.append(f"{part.title}: {error.reason}")
    delivery = ClipDelivery(client, folder.review, folder.root.resolve().name)
    urls = delivery.addresses(dict(files.values()), project)
    earlier, known = _EarlierWork(folder, client), {offer.key for offer in folder.offers.read()}
    new = [(part, offer) for part, offer in new if offer.key in files]
    # The offers are written first. Otherwise an interruption could leave a task without one.
    folder.offers.extend([offer for _, offer in new if offer.key not in known])
    tasks = [_task(part, offer, urls[files[offer.key][0]], earlier) for part, offer in new]
    for start in range(0, len(tasks), _TASKS_PER_REQUEST):
        client.add_tasks(project, tasks[start : start + _TASKS_PER_REQUEST])
    if any(task["annotations"] for task in tasks):
        client.recount(project)
    return len(tasks)


class _EarlierWork:
    """What happened to the earlier tasks of each part."""

    def __init__(self, folder: LabellingFolder, client: LabelStudio) -> None:
        self._offers, self._accounts = folder.offers.read(), client.accounts()
        self._left = {(w.offer, w.annotator) for w in folder.work.read() if w.decision == "skipped"}

    def keys_replaced_by(self, offer: Offer) -> list[str]:
        same = (o for o in self._offers if (o.recording, o.part) == (offer.recording, offer.part))
        return [each.key for each in same if each.key != offer.key]

    def skips(self, offer: Offer) -> Iterator[dict[str, Any]]:
        """The server never offers a task to somebody who skipped it."""
        for id_, annotator in self._accounts.items():
            if (offer.key, annotator) in self._left:
                yield {
                    "completed_by": id_,
                    "was_cancelled": True,
                    "ground_truth": False,
                    "result": [],
                }


def _task(part: Part, offer: Offer, url: str, earlier: _EarlierWork) -> dict[str, Any]:
    labels = page.label_buttons([kind.label for kind in offer.kinds if kind.label != UNSURE])
    data = {"number": part.title, "url": url, "labels": labels, "context": []}
    task: dict[str, Any] = {
        "data": data | {TICKET_FIELD: offer.key},
        "annotations": list(earlier.skips(offer)),
        "meta": {"replaces": earlier.keys_replaced_by(offer)},
    }
    if regions := page.drawn_regions(offer):
        task["predictions"] = [{"model_version": MODEL_VERSION, "result": regions}]
    return task


def _playable(folder: LabellingFolder, part: Part, sources: Sources) -> tuple[str, Path]:
    """A neutral name and a file. A part, or a format that browsers cannot draw, gets a copy."""
    whole, path = part.whole, part.recording.path
    stem = folder.review.opaque(whole.digest, part.times_s)
    start, end = (min(to_frames(time_s, whole.rate_hz), whole.frames) for time_s in part.times_s)
    is_whole = part.title == part.recording.name
    # A browser may place the start of an MP3 elsewhere than Earmark's decoder does.
    if is_whole and (suffix := playable_suffix(path, whole.frames)) in (".wav", ".flac"):
        return f"{stem}{suffix}", path
    if not (copy := folder.state / "parts" / f"{stem}.wav").exists():
        render(whole.cut(start, end - start), copy, "pcm16", sources.locations)
    return copy.name, copy
