"""What a run finds in its folder before it sends a request, and what it keeps of the run before."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.evaluate.runs.folder import RunFolder
from earmark.models.replies.log import SET_ASIDE
from earmark.models.replies.lookup import Found, Request, shown
from earmark.models.replies.recheck import MAX_CHECKS
from earmark.models.runner import Runner


@dataclass(frozen=True)
class Survey:
    """The key and the stored reply of each of a run's requests."""

    runner: Runner
    requests: Sequence[Request]
    keys: Sequence[str]
    found: Sequence[Found | None]

    @classmethod
    def of(cls, requests: Sequence[Request], runner: Runner) -> "Survey":
        keys = list(map(runner.stored.key, requests))
        return cls(runner, requests, keys, list(map(runner.stored.find, requests, keys)))

    @property
    def most_checks(self) -> int:
        """How many stored requests are asked again if the model repeats its replies."""
        pairs = zip(self.keys, self.found, strict=True)
        return min(MAX_CHECKS, len({key for key, found in pairs if found and found.needs_check}))

    def notes(self) -> list[str]:
        """Where the stored replies come from, and what the user should know about them."""
        found = list(filter(None, self.found))
        notes = [
            f"{count:,} of {len(self.keys):,} replies were reused from "
            f"{shown(origin) if origin else 'this folder'}."
            for origin, count in Counter(each.origin for each in found).items()
        ]
        return [*notes, *{each.caveat: None for each in found if each.caveat}]

    def hints(self) -> list[str]:
        """How to get the replies that exist but are not used."""
        stored, spec = self.runner.stored, self.runner.model.spec
        used = {found.origin for found in self.found if found}
        hints = [
            f"--reuse {path} gave no reply of {spec}. That run had other weights, other settings "
            "or other questions."
            for path, log in self.runner.store.reused.items()
            if path not in used
            and not (all(self.found) or self.runner.model.IS_FREE)
            # A run of another model may have been named for the replies of its judge.
            and (len(log.models) < 2 or spec in {model.spec for model in log.models})
        ]
        missing = zip(self.requests, self.keys, self.found, strict=True)
        holders = Counter(stored.unused_holder(r, key) for r, key, found in missing if not found)
        unused = [(folder, count) for folder, count in holders.most_common() if folder]
        return [*hints, *(stored.reuse_hint(*each) for each in unused[:1])]

    def set_aside(self, folder: RunFolder) -> str | None:
        """If this run does not use all of the earlier run's replies, keep that run, and say so."""
        if self.runner.model.IS_FREE:
            return None
        used = {found.stored_key for found in self.found if found}
        if all(line.request in used for line in folder.answered_lines()):
            return None
        name = Path(SET_ASIDE, str(self.runner.store.set_aside(folder.as_set_aside())))
        return (
            "The earlier run had replies that this one does not use, so it was set aside in the "
            f"folder's log. `score` and --reuse take it as {shown(folder.path / name)}."
        )
