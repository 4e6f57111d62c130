"""Asking a few stored requests again, to see whether the model is still the one that answered."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice

from earmark.core.errors import EarmarkError, InputError, counted
from earmark.models.model import Model
from earmark.models.prompt import Prompt, Reply
from earmark.models.replies.evidence import Reader, Utterance, is_beyond_sampling
from earmark.models.replies.lookup import Found

MAX_CHECKS = 20
_MAX_CHECKS_OF_ONE_REQUEST = 10
#: With no more differences than these, the requests that differ get all the checks that are left.
_FEW_DIFFERENCES = 2
_MAX_CHARACTERS_QUOTED = 40
_REPORTED = {"served_model": "model", "system_fingerprint": "system_fingerprint"}


class ModelChangedError(InputError):
    """Stored replies came from another model than the one that answers now."""


class UncheckedError(EarmarkError):
    """The model does not answer, so nothing shows that its stored replies are its own."""


@dataclass
class Doubt:
    """A stored reply that needs evidence."""

    prompt: Prompt
    found: Found
    read: Reader | None = None
    #: The new replies, and the stored one followed by those as they are compared.
    replies: list[Reply] = field(default_factory=list)
    said: list[Utterance] = field(default_factory=list)

    @property
    def differs(self) -> bool:
        return len(set(self.said)) > 1

    @property
    def varies(self) -> bool:
        return len(set(self.said[1:])) > 1


#: Asks each of these prompts, and neither reads nor writes a log.
AskAgain = Callable[[Sequence[Prompt]], Awaitable[Sequence[Reply]]]


class Recheck:
    """The check of one model in one command. It sends at most MAX_CHECKS requests in all."""

    def __init__(self, model: Model, ask: AskAgain, reuse_flag: str) -> None:
        self._model, self._ask, self._reuse_flag = model, ask, reuse_flag
        self._keys: set[str] = set()
        # Each command and each version of a server gets its share of the checks, so that a folder
        # with the replies of two models is noticed even if one of them gave few.
        self._waiting: dict[object, dict[str, Doubt]] = defaultdict(dict)
        self._checks_by_source: Counter[object] = Counter()
        self._checked: list[Doubt] = []
        self._stored_reports: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        self._failure: EarmarkError | None = None
        self._last_error: str | None = None
        self.lock = asyncio.Lock()
        #: How many requests were sent.
        self.count = 0

    def doubt(self, key: str, doubt: Doubt) -> None:
        if key not in self._keys:
            self._keys.add(key)
            reply, session = doubt.found.reply, doubt.found.session
            self._waiting[session, reply.served_model, reply.system_fingerprint][key] = doubt
            for name in _REPORTED:
                if report := getattr(reply, name):
                    self._stored_reports[name, session].add(report)

    async def confirm(self) -> None:
        """Check the replies that are in doubt so far. Raises if they must not be used."""
        async with self.lock:
            if self._failure is None and self._left and any(self._waiting.values()):
                await self._gather_evidence()
                self._failure = self._verdict()
            if self._failure:
                raise self._failure

    def changed(self, evidence: str) -> ModelChangedError:
        return ModelChangedError(
            f"{self._model.spec} seems to have changed since this folder's replies were stored: "
            f"{evidence}. Nothing was scored. Add --fresh to ask for every reply again, or "
            f"{self._reuse_flag} if the model is the same."
        )

    @property
    def _left(self) -> int:
        return MAX_CHECKS - self.count

    async def _gather_evidence(self) -> None:
        """Each round spends half of what is left, so that a difference can still be looked into."""
        differing: list[Doubt] = []
        while not differing and (doubts := self._next(self._left // 2 or self._left)):
            await self._ask_about(doubts)
            self._checked += [doubt for doubt in doubts if doubt.replies]
            differing = [doubt for doubt in doubts if doubt.differs]
            if not self._checked:
                return
        if differing:
            is_rare = len(differing) <= _FEW_DIFFERENCES and not self._samples
            again = differing if is_rare else self._checked
            most = min(self._left, len(again) * (_MAX_CHECKS_OF_ONE_REQUEST - 1))
            first_the_differing = sorted(again, key=lambda doubt: not doubt.differs)
            await self._ask_about(list(islice(cycle(first_the_differing), most)))

    def _next(self, count: int) -> list[Doubt]:
        doubts: list[Doubt] = []
        while len(doubts) < count and (sources := [s for s in self._waiting if self._waiting[s]]):
            source = min(sources, key=self._checks_by_source.__getitem__)
            self._checks_by_source[source] += 1
            # A key is a digest, so the smallest keys are a random sample.
            doubts.append(self._waiting[source].pop(min(self._waiting[source])))
        return doubts

    async def _ask_about(self, doubts: Sequence[Doubt]) -> None:
        self.count += len(doubts)
        for doubt, reply in zip(doubts, await self._ask([d.prompt for d in doubts]), strict=True):
            if reply.error is not None:
                self._last_error = reply.error
                continue
            doubt.said = doubt.said or [Utterance.of(doubt.found.reply, doubt.read)]
            doubt.said.append(Utterance.of(reply, doubt.read))
            doubt.replies.append(reply)

    @property
    def _samples(self) -> bool:
        """Whether a temperature says that the model samples. A function may sample without one."""
        own = self._model.settings.temperature
        return any(d.prompt.temperature if own is None else own for d in self._checked)

    def _verdict(self) -> EarmarkError | None:
        if evidence := self._changed_report() or self._changed_replies():
            return self.changed(evidence)
        if 2 * sum(len(doubt.replies) for doubt in self._checked) < self.count:
            return UncheckedError(
                f"The stored replies of {self._model.spec} could not be checked, so nothing was "
                f"scored: {(self._last_error or '').rstrip('.')}. Run the command again when the "
                f"model answers, or add {self._reuse_flag} to use them without a check."
            )
        return None

    def _changed_report(self) -> str | None:
        """A service may have several versions at once, so any one of a command's will do."""
        replies = [reply for doubt in self._checked for reply in doubt.replies]
        for (name, _), stored in self._stored_reports.items():
            now = {getattr(reply, name) for reply in replies} - {None}
            if now and now.isdisjoint(stored):
                return other_report(_REPORTED[name], min(now), min(stored))
        return None

    def _changed_replies(self) -> str | None:
        if not (differing := [doubt for doubt in self._checked if doubt.differs]):
            return None
        is_sampled = self._samples or any(doubt.varies for doubt in self._checked)
        if is_sampled and not is_beyond_sampling([doubt.said for doubt in self._checked]):
            return None
        stored = differing[0].found.reply
        new = next((r for r in differing[0].replies if r.text != stored.text), None)
        return (
            f"of {counted(len(self._checked), 'request')} asked again, {len(differing)} got "
            "another reply"
            + (f", such as {_quoted(new.text)} for {_quoted(stored.text)}" if new else "")
            + (", which is more than sampling explains" if is_sampled else "")
        )


def other_report(field_name: str, now: str, before: str) -> str:
    return f"its server reports the {field_name} {now!r} instead of {before!r}"


def _quoted(text: str) -> str:
    is_long = len(text) > _MAX_CHARACTERS_QUOTED
    return repr(f"{text[:_MAX_CHARACTERS_QUOTED]}..." if is_long else text)
