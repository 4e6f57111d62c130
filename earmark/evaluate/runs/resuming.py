"""Finding the stored replies that a run may use. docs/researcher/resuming.md states the rule."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from earmark.core.errors import InputError, counted
from earmark.evaluate.runs.folder import RunFolder
from earmark.evaluate.runs.set_aside import with_set_aside_runs
from earmark.models.model import Model, at_recorded_address
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Runner, reuse_hint

_FROM_AN_EARLIER_VERSION = (
    "An earlier version of Earmark stored some of these replies. It did not record a model's "
    "commit, send a seed to a server, or switch off a repetition penalty. If that matters, add "
    "--fresh."
)


@dataclass
class StoredReplies:
    """What was found for a run's prompts before any request is sent."""

    #: The cache key of each prompt.
    requests: list[str]
    #: For each cache key in the run's own `replies.jsonl` that still applies, its current form.
    still_valid: dict[str, str] = field(default_factory=dict)
    #: Where the replies came from, and what the user should know about them.
    notes: list[str] = field(default_factory=list)
    #: How to get the replies that exist but are not used.
    hints: list[str] = field(default_factory=list)


def checked_runs(paths: Sequence[Path]) -> list[RunFolder]:
    """Return the folders that were given with --reuse. They may be unfinished."""
    folders = list(map(RunFolder, paths))
    for folder in folders:
        if not folder.header_path.is_file():
            raise InputError(
                f"{folder.path} is not a run. Give --reuse a folder that `earmark eval` or "
                "`earmark score` wrote."
            )
    return folders


def gather_replies(
    prompts: Sequence[Prompt],
    runner: Runner,
    folder: RunFolder,
    reuse: Sequence[RunFolder],
    fresh: bool,
) -> StoredReplies:
    """Give the runner the replies of its own folder, and then those of the runs in `reuse`."""
    found = StoredReplies([runner.request_key(prompt) for prompt in prompts])
    if fresh or runner.model.IS_FREE:
        return found
    wanted = dict(zip(found.requests, prompts, strict=True))
    origins: dict[str, str] = {}
    for source in (folder, *reuse):
        is_own = source is folder
        matches = [
            (run, match)
            for run in with_set_aside_runs(source)
            for match in _matches(run, runner, wanted, at_its_address=not is_own)
        ]
        for run, (stored_key, key, reply) in matches:
            if key not in origins:
                runner.remember(key, reply)
                origins[key] = "this folder" if is_own else str(source.path)
            if run is folder:
                found.still_valid[stored_key] = key
        if not (matches or is_own or _has_judge(source)):
            found.hints.append(
                f"--reuse {source.path} gave no reply. That run had another model, other "
                "weights, other settings or other questions."
            )
    if any(stored_key != key for stored_key, key in found.still_valid.items()):
        found.notes.append(_FROM_AN_EARLIER_VERSION)
    origins = {
        key: origins.get(key, "the cache")
        for key, prompt in wanted.items()
        if runner.cached(prompt)
    }
    counts = Counter(origins[key] for key in found.requests if key in origins)
    found.notes[:0] = _reuse_notes(counts, len(prompts), runner.model)
    if missing := {key: prompt for key, prompt in wanted.items() if key not in origins}:
        found.hints += _hints(missing, runner, folder, reuse)
    return found


def accept_judges_replies(judge: Runner, folder: RunFolder, reuse: Sequence[RunFolder]) -> None:
    """Let a judge or reader find the replies that these runs have from another address."""
    for run in (run for run in (folder, *reuse) if run.header_path.is_file()):
        header = run.read_header()
        roles = ((header.judge, header.judging), (header.reader, header.reader_settings))
        for settings in (settings for spec, settings in roles if spec == judge.model.spec):
            model = judge.model
            if run is not folder:
                model = at_recorded_address(model, settings)
                judge.also_accept(model.identity())
            if run.predates_pins:
                judge.also_accept(model.former_identity(), from_cache=True)


def _has_judge(run: RunFolder) -> bool:
    """Such a run may have been named only for the replies of its judge or reader."""
    header = run.read_header()
    return bool(header.judge or header.reader)


def _matches(
    run: RunFolder, runner: Runner, wanted: dict[str, Prompt], at_its_address: bool
) -> Iterator[tuple[str, str, Reply]]:
    """Yield the stored cache key, the current one and the reply, for each prompt that `run` has."""
    header, model = run.read_header(), runner.model
    if header.model != model.spec:
        return
    replies = {line.request: line.reply for line in run.answered_lines() if line.reply}
    identities = []
    if at_its_address:
        model = at_recorded_address(model, header.settings)
        identities += [] if model is runner.model else [model.identity()]
    # Servers got no seed then, so only the header shows which seed the user had asked for.
    if run.predates_pins and header.settings.get("seed", 0) == model.settings.seed:
        identities.append(model.former_identity())
    for key, prompt in wanted.items():
        other_keys = (runner.request_key(prompt, identity=each) for each in identities)
        if stored_key := next(filter(replies.__contains__, chain([key], other_keys)), None):
            yield stored_key, key, replies[stored_key]


def _reuse_notes(counts: Counter[str], total: int, model: Model) -> Iterator[str]:
    for origin, count in counts.items():
        note = f"{count:,} of {total:,} replies were reused from {origin}, not asked for again."
        yield note if model.pin() else f"{note} If the model has changed since then, add --fresh."


def _hints(
    missing: dict[str, Prompt], runner: Runner, folder: RunFolder, reuse: Sequence[RunFolder]
) -> Iterator[str]:
    moved = {
        key
        for run in with_set_aside_runs(folder)
        for _, key, _ in _matches(run, runner, missing, at_its_address=True)
    }
    if moved:
        yield (
            f"This folder has {counted(len(moved), 'reply', 'replies')} from another address. If "
            f"the same model has only moved, add --reuse {shlex.quote(str(folder.path))}."
        )
    named = {run.path.resolve() for run in reuse}
    holders = Counter(runner.store.other_folder_with(key) for key in missing.keys() - moved)
    for holder, count in holders.most_common():
        if holder and holder not in named:
            yield reuse_hint(runner.model, holder, count)
            break
