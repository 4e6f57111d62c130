"""Finding the stored replies that a run may use. docs/researcher/resuming.md states the rule."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from earmark.core.errors import InputError, counted
from earmark.evaluate.runs.folder import RunFolder
from earmark.evaluate.runs.set_aside import with_set_aside_runs
from earmark.models.model import Model, at_recorded_address
from earmark.models.prompt import Prompt, Reply
from earmark.models.runner import Alias, Runner, reuse_hint


class Aliases:
    """Says under which other identities a run folder may hold replies. By default, under none."""

    def of_model(self, model: Model, run: RunFolder) -> Iterable[Alias]:
        return ()

    def of_grader(self, grader: Model, run: RunFolder) -> Iterable[Alias]:
        return ()


class _Match(NamedTuple):
    stored_key: str
    key: str
    reply: Reply
    caveat: str | None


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
    aliases: Aliases,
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
            for match in _matches(run, runner, wanted, aliases, at_its_address=not is_own)
        ]
        for run, (stored_key, key, reply, caveat) in matches:
            if key not in origins:
                runner.remember(key, reply)
                origins[key] = "this folder" if is_own else str(source.path)
            if run is folder:
                found.still_valid[stored_key] = key
                if caveat and caveat not in found.notes:
                    found.notes.append(caveat)
        if not (matches or is_own or _has_judge(source)):
            found.hints.append(
                f"--reuse {source.path} gave no reply. That run had another model, other "
                "weights, other settings or other questions."
            )
    origins = {
        key: origins.get(key, "the cache")
        for key, prompt in wanted.items()
        if runner.cached(prompt)
    }
    counts = Counter(origins[key] for key in found.requests if key in origins)
    found.notes[:0] = _reuse_notes(counts, len(prompts), runner.model)
    if missing := {key: prompt for key, prompt in wanted.items() if key not in origins}:
        found.hints += _hints(missing, runner, folder, reuse, aliases)
    return found


def grader_aliases(
    grader: Model, folder: RunFolder, reuse: Sequence[RunFolder], aliases: Aliases
) -> Iterator[Alias]:
    """What lets a judge or reader find the replies that these runs have from another address."""
    for run in (run for run in (folder, *reuse) if run.header_path.is_file()):
        header = run.read_header()
        roles = ((header.judge, header.judging), (header.reader, header.reader_settings))
        for settings in (settings for spec, settings in roles if spec == grader.spec):
            model = grader
            if run is not folder:
                model = at_recorded_address(grader, settings)
                yield Alias(model.identity())
            yield from aliases.of_grader(model, run)


def _has_judge(run: RunFolder) -> bool:
    """Such a run may have been named only for the replies of its judge or reader."""
    header = run.read_header()
    return bool(header.judge or header.reader)


def _matches(
    run: RunFolder,
    runner: Runner,
    wanted: dict[str, Prompt],
    aliases: Aliases,
    at_its_address: bool,
) -> Iterator[_Match]:
    """The wanted prompts to which `run` has a reply."""
    header, model = run.read_header(), runner.model
    if header.model != model.spec:
        return
    replies = {line.request: line.reply for line in run.answered_lines() if line.reply}
    others = []
    if at_its_address:
        model = at_recorded_address(model, header.settings)
        others += [] if model is runner.model else [Alias(model.identity())]
    others += aliases.of_model(model, run)
    for key, prompt in wanted.items():
        if key in replies:
            yield _Match(key, key, replies[key], None)
            continue
        for alias in others:
            if (stored_key := runner.request_key(prompt, identity=alias.identity)) in replies:
                yield _Match(stored_key, key, replies[stored_key], alias.caveat)
                break


def _reuse_notes(counts: Counter[str], total: int, model: Model) -> Iterator[str]:
    for origin, count in counts.items():
        note = f"{count:,} of {total:,} replies were reused from {origin}, not asked for again."
        yield note if model.pin() else f"{note} If the model has changed since then, add --fresh."


def _hints(
    missing: dict[str, Prompt],
    runner: Runner,
    folder: RunFolder,
    reuse: Sequence[RunFolder],
    aliases: Aliases,
) -> Iterator[str]:
    moved = {
        match.key
        for run in with_set_aside_runs(folder)
        for match in _matches(run, runner, missing, aliases, at_its_address=True)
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
