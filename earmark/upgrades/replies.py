"""Replies from before the reply log.

Release 0.2.0 kept them in `replies.jsonl`, `intermediate-replies.jsonl` and `set-aside/`. Release
0.1.0 had only the first of these, made other keys, and kept a judge's replies in the cache.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.plugins import load_plugin, plugin_names
from earmark.core.records import Record
from earmark.core.storage.cache import Cache
from earmark.core.storage.jsonl import Log
from earmark.core.text import read_own_text
from earmark.evaluate.runs.folder import RunFolder
from earmark.evaluate.runs.predictions import Predictions
from earmark.models.cascade import Cascade
from earmark.models.model import ADDRESSES, Model
from earmark.models.prompt import Reply
from earmark.models.replies.log import SET_ASIDE, Entry, LoggedModel, SetAsideRun, log_in
from earmark.models.replies.store import FormerIdentity, Upgrader

_FIRST_RELEASE, _ITS_JUDGE = "0.1.0", "0.1.0, in the cache"
_CAVEAT = (
    "An earlier version of Earmark stored some of these replies. It did not record a model's "
    "commit, send a seed to a server, or switch off a repetition penalty. If that matters, add "
    "--fresh."
)
_NOT_HEARD = "rounded to silence in 16 bits"


class _IntermediateReply(Record):
    request: str | None = None
    reply: Reply | None = None
    starts_afresh: bool | None = None


class ReplyUpgrader(Upgrader):
    def entries(self, folder: Path) -> list[Entry]:
        """The oldest replies come first, and those from before a --fresh are in a generation."""
        numbered = (path for path in (folder / SET_ASIDE).glob("*") if path.name.isdecimal())
        earlier = map(RunFolder, sorted(numbered, key=lambda path: int(path.name)))
        outdated: list[Entry] = []
        current: list[Entry] = []
        for run in (run for run in earlier if run.header_path.is_file()):
            kept = SetAsideRun(number=int(run.path.name), content=run.as_set_aside())
            entries = outdated if (run.path / "superseded").exists() else current
            entries += [*_of_run(run, folder), Entry(set_aside=kept)]
        before_fresh, since = _intermediate_replies(folder)
        if outdated := outdated + before_fresh:
            outdated.append(Entry(starts_generation=True))
        own = RunFolder(folder)
        latest = _of_run(own, folder) if own.header_path.is_file() else _mmae_judge(folder)
        found = [*outdated, *current, *since, *latest]
        return found if any(e.reply or (e.model and e.model.release) for e in found) else []

    def identities(self, model: Model, logged: LoggedModel) -> Iterator[FormerIdentity]:
        if logged.release == _ITS_JUDGE:
            yield FormerIdentity(former_identity(model), find=_in_the_cache)
        # Servers got no seed then, so only the header shows which seed the user had asked for.
        elif logged.release and logged.settings.get("seed", 0) == model.settings.seed:
            yield FormerIdentity(former_identity(model), _CAVEAT)


def upgrade_drafts(benchmark: Path) -> None:
    """Give a benchmark folder a log with the replies that its drafting models have given."""
    if not (log := log_in(benchmark)).path.exists():
        log.extend(ReplyUpgrader().entries(benchmark))


def _was_not_heard(reply: Reply) -> bool:
    """Earlier releases sent a clip even if nothing was left of it."""
    return any(_NOT_HEARD in sent.changes for sent in reply.sent or ())


def without_unheard(predictions: Predictions) -> Predictions:
    """For scoring an earlier release's run again. A reply to such a clip becomes a failure."""
    if predictions.lines is None:
        return predictions
    failure = Reply(error=f"the clip did not reach the model, because it was {_NOT_HEARD}")
    lines = [
        line.replace(reply=failure) if line.reply and _was_not_heard(line.reply) else line
        for line in predictions.lines
    ]
    return replace(predictions, lines=lines)


def former_identity(model: Model) -> list[object]:
    """Today's identity, without what was added to it when models were pinned."""
    identity = model.identity()
    if isinstance(model, Cascade):
        return [identity[0], former_identity(model.listener), former_identity(model.answerer)]
    match model.spec.partition(":")[0]:
        case "openai":  # without the seed, which is last if there is one
            return identity if model.settings.given_seed is None else identity[:-1]
        case "python":  # without the digest of the code
            return identity[:-1]
        case "hf":
            spec, revision, _, *others = identity
            return [spec, revision, _file_stamps(Path(model.argument)) or None, *others]
    return identity


def _of_run(run: RunFolder, folder: Path) -> Iterator[Entry]:
    header, is_first = run.read_header(), not run.pins_path.is_file()
    for spec, settings in ((header.judge, header.judging), (header.reader, header.reader_settings)):
        if spec:
            yield _model(spec, settings, _ITS_JUDGE if is_first else None)
    if not header.asked or _is_free(header.model):
        return
    yield _model(header.model, header.settings, _FIRST_RELEASE if is_first else None)
    for line in run.answered_lines():
        if (reply := line.reply) and not _was_not_heard(reply):
            if reply.audio:
                path = Path(os.path.relpath(reply.audio, folder))
                reply = reply.replace(audio=path.as_posix())
            yield Entry(request=line.request, reply=reply, session=f"upgraded {run.path.name}")


def _is_free(spec: str) -> bool:
    kind = spec.partition(":")[0]
    return kind in plugin_names("models") and load_plugin("models", kind, "model").IS_FREE


def _mmae_judge(folder: Path) -> Iterator[Entry]:
    """`mmae-score` describes its judge in a file of its own."""
    with suppress(InputError, OSError, ValueError, TypeError, KeyError):
        record = dict(json.loads(read_own_text(folder / "judge.json")))
        yield _model(record["judge"], record, None if "pin" in record else _ITS_JUDGE)


def _model(spec: str, settings: Mapping[str, object], release: str | None) -> Entry:
    wanted = (*ADDRESSES, "seed") if release else ADDRESSES
    kept = {name: value for name, value in settings.items() if name in wanted}
    return Entry(model=LoggedModel(spec=spec, settings=kept, release=release))


def _intermediate_replies(folder: Path) -> tuple[list[Entry], list[Entry]]:
    """Those before the last --fresh, and those since."""
    before: list[Entry] = []
    since: list[Entry] = []
    for line in Log(folder / "intermediate-replies.jsonl", _IntermediateReply).read():
        if line.starts_afresh:
            before, since = before + since, []
        else:
            since.append(Entry(request=line.request, reply=line.reply, session="upgraded"))
    return before, since


def _file_stamps(weights: Path) -> list[tuple[str, int, int]]:
    """A folder was known by the sizes and dates of its files, and a repository by its name."""
    files = sorted(path for path in weights.glob("*") if path.is_file())
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]


def _in_the_cache(cache: Cache, key: str) -> Reply | None:
    stored = cache.get("reply/1", key)
    return None if stored is None else Reply.model_validate(stored)
