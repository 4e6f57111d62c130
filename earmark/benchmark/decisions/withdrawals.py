"""Recognising a withdrawn recording, also in a copy that has other tags or another format."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from earmark.audio.decode import decode, measure
from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.samples import as_float
from earmark.audio.sources import Sources
from earmark.benchmark.decisions.corrections import Correction, Withdrawal, in_force
from earmark.benchmark.item import Item
from earmark.benchmark.variants import variation_of
from earmark.core.digests import SOURCE_ALGORITHM, Algorithm, file_digest, new_hasher
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.cached_map import cached_map
from earmark.core.storage.stamps import file_stamp


def withdrawal_of(path: Path, name: str) -> Withdrawal:
    """A plan knows a recording by one digest, and an import by another."""
    files = (file_digest(path, SOURCE_ALGORITHM), file_digest(path, "sha256"))
    return Withdrawal(name=name, files=files, shape=measure(path), samples=_samples_digest(path))


def withdrawals_in(log: Iterable[Correction]) -> list[Withdrawal]:
    return [each.withdraws for each in in_force(log) if each.withdraws]


class WatchedSources(Sources):
    """Sources that note which of the files that they meet hold a withdrawn recording."""

    def __init__(
        self,
        withdrawals: Iterable[Withdrawal],
        cache: Cache,
        workers: Workers,
        algorithm: Algorithm = SOURCE_ALGORITHM,
    ) -> None:
        super().__init__(cache, workers, algorithm)
        self._withdrawals = list(withdrawals)
        #: The digests of those files.
        self.withdrawn = {digest for each in self._withdrawals for digest in each.files}

    def probe(self, paths: Iterable[Path]) -> dict[Path, Span | UnreadableAudio]:
        found = super().probe(paths)
        shapes = {each.shape for each in self._withdrawals}
        suspects = {
            path: span.digest
            for path, span in (found.items() if shapes else ())
            if isinstance(span, Span) and span.shape in shapes
        }
        banned = {each.samples for each in self._withdrawals}
        for path, samples in cached_map(
            _samples_digest,
            list(suspects),
            key_of=file_stamp,
            kind="samples/1",
            cache=self._cache,
            workers=self._workers,
            activity="Looking for withdrawn recordings",
            catch=UnreadableAudio,
        ):
            if isinstance(samples, str) and samples in banned:
                self.withdrawn.add(suspects[path])
        return found


def without_withdrawn(
    items: Sequence[Item], root: Path, log: Iterable[Correction], cache: Cache, workers: Workers
) -> list[Item]:
    """The items, whose clips lie in `root`, that play no withdrawn recording or copy of one."""
    sources = WatchedSources(withdrawals := withdrawals_in(log), cache, workers, "sha256")
    clips = (clip for item in (items if withdrawals else ()) for clip in item.clips)
    sources.probe(root / clip.path for clip in clips if clip.sha256)
    using = {i.id for i in items if any(clip.sha256 in sources.withdrawn for clip in i.clips)}
    return [i for i in items if (v.original if (v := variation_of(i)) else i.id) not in using]


def _samples_digest(path: Path) -> str:
    hasher = new_hasher(SOURCE_ALGORITHM)
    for block in decode(path, 0, measure(path).frames):
        hasher.update(as_float(block).astype("<f4").tobytes())
    return str(hasher.hexdigest())
