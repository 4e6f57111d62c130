"""Fetching the annotators' regions, and writing them to the recordings' label files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.annotation.label_studio.client import LabelStudio, Project, ServerTask
from earmark.annotation.label_studio.pulling import PullSummary, project_mark
from earmark.annotation.label_studio.verdict_parser import TICKET_FIELD
from earmark.annotation.labelling import page
from earmark.annotation.labelling.folder import LabellingFolder, Offer, Work, duration_of
from earmark.annotation.labelling.regions import changed, regions_of, write_regions
from earmark.annotation.queues import markup
from earmark.annotation.queues.submission import Submission
from earmark.audio.edits import Span
from earmark.audio.sources import Sources
from earmark.core.digests import digest_of
from earmark.corpora.corpus import Recording
from earmark.corpora.timed.length_check import overrun


@dataclass(frozen=True)
class Pulled:
    projects: list[Project]
    tasks: list[tuple[ServerTask, Offer]]
    summary: PullSummary


def pull_labels(folder: LabellingFolder, client: LabelStudio, sources: Sources) -> Pulled:
    """Work is logged only once its label file is written, so an interrupted pull loses nothing."""
    if client.home:
        client.home.register(folder.review.opaque("project"), folder.root)
    projects = [p for p in client.projects() if project_mark(folder.review) in p.description]
    offers = {offer.key: offer for offer in folder.offers.read()}
    listed = [task for project in projects for task in client.tasks(project)]
    tasks = [(t, offer) for t in listed if (offer := offers.get(str(t.data.get(TICKET_FIELD))))]
    log, accounts = folder.work.read(), client.accounts()
    known = {work.id for work in log}
    new: dict[str, list[Work]] = defaultdict(list)
    for task, offer in tasks:
        for annotation in sorted(task.annotations, key=lambda each: each["updated_at"]):
            # A skip without a time only hides the task from somebody who left it to others.
            is_hiding = annotation["was_cancelled"] and annotation.get("lead_time") is None
            if not is_hiding and (work := _work(annotation, offer, accounts)).id not in known:
                new[offer.recording].append(work)
    recordings = folder.recordings() if new else {}
    written, notes = list[Path](), list[str]()
    for name, works in new.items():
        if labelled := [work for work in works if work.decision == "labelled"]:
            try:
                pairs = [(work, offers[work.offer]) for work in labelled]
                written.append(_apply(pairs, recordings.get(name), log, sources))
            except (ValueError, PermissionError) as error:  # Windows locks a file that is open.
                notes.append(f"the new labels of {name} wait on the server, because {error}")
                continue
        folder.work.extend(works)
        notes += _notes(name, works)
    return Pulled(projects, tasks, PullSummary((), 0, (), tuple(notes), tuple(written)))


def labelling_fault(recording: Recording, whole: Span) -> str | None:
    """Labels with impossible times can be neither drawn nor merged with an annotator's."""
    if recording.fault and recording.listed_at:
        return f"{recording.fault} ({recording.listed_at})"
    late = overrun(recording.marks, whole.shape)
    return f"{late[1]} ({late[0].place})" if late else None


def _work(annotation: Mapping[str, Any], offer: Offer, accounts: Mapping[int, str]) -> Work:
    identity = [offer.key, annotation["id"], annotation["created_at"]]
    work = Work(
        id=digest_of([identity, annotation["updated_at"]])[:16],
        annotation=digest_of(identity)[:16],
        offer=offer.key,
        annotator=accounts.get(annotation["completed_by"], "a deleted account"),
        decision="skipped",
    )
    if annotation["was_cancelled"]:
        return work
    try:
        form = Submission(annotation["result"])
        chosen = form.chosen("decision", [page.DONE, markup.BROKEN, markup.LEAVE])
        work = work.replace(note=form.text("note"))
        if chosen == page.DONE:
            return work.replace(decision="labelled", regions=sorted(page.read_regions(form, offer)))
    except ValueError as error:
        return work.replace(decision="invalid", note=str(error))
    return work.replace(decision="broken") if chosen == markup.BROKEN else work


def _apply(
    works: Sequence[tuple[Work, Offer]],
    recording: Recording | None,
    log: Sequence[Work],
    sources: Sources,
) -> Path:
    """Raises ValueError if the recording can no longer take the work."""
    whole = sources.probe([recording.path])[recording.path] if recording else None
    if not (recording and isinstance(whole, Span)):
        raise ValueError("the recording is gone or cannot be read; restore it")
    if fault := labelling_fault(recording, whole):
        raise ValueError(fault)
    regions = regions_of(recording, duration_of(whole))
    applied = {work.annotation: work.regions for work in log if work.decision == "labelled"}
    for work, offer in works:
        if offer.audio_digest != whole.digest:
            raise ValueError("the recording has changed since it was labelled; restore it")
        before = applied.get(work.annotation, offer.regions)
        regions = changed(regions, offer.part, before, work.regions)
    return write_regions(recording.path, regions)


def _notes(name: str, works: Sequence[Work]) -> Iterator[str]:
    for work in works:
        if work.decision == "invalid":
            yield f"{name}: the page of {work.annotator} was not used, because {work.note}"
        elif work.decision == "broken":
            yield f"{name}: {work.annotator} reports that the audio is broken. {work.note}".strip()
        elif work.note:
            yield f"{name}: {work.annotator} notes: {work.note}"
