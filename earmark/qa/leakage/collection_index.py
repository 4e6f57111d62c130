"""The fingerprint indexes of a training set or another benchmark, which the cache keeps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.audio.decode import DECODER_VERSION
from earmark.core.digests import digest_of
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import replacing
from earmark.qa.files import AudioFile
from earmark.qa.leakage.fingerprint_index import (
    INDEX_VERSION,
    FingerprintIndex,
    IndexLayout,
    write_index,
)
from earmark.qa.leakage.fingerprints import FINGERPRINTS, Fingerprint, Peaks

#: Yields the digest and the fingerprint of each of these files that can be decoded.
Fingerprinter = Callable[[Sequence[AudioFile]], Iterable[tuple[str, Fingerprint]]]

_KIND = "indexes"
#: In a larger index, too many hashes would be so common that the search caps their hits.
_LONGEST_SHARD_S = 400 * 3600


@dataclass(frozen=True)
class Shard:
    """The index of a batch of a collection."""

    index: FingerprintIndex
    #: For each recording in the index, the digest of its file and the digest of its samples.
    digests: Sequence[Sequence[str]]


def shards_of(
    files: Iterable[AudioFile], fingerprints_of: Fingerprinter, cache: Cache
) -> Iterator[Shard]:
    """Yield one shard at a time. Its index can be used until the next one is asked for."""
    for batch in _divided(files):
        versions = [INDEX_VERSION, FINGERPRINTS, DECODER_VERSION]
        cache_key = digest_of([versions, [file.sha256 for file in batch]])
        path, known = cache.path(_KIND, cache_key, ".index"), cache.get(_KIND, cache_key)
        is_intact = known and cache.holds(path, known["sha256"])
        if not is_intact or any(fingerprints_of(_not_indexed(batch, known["digests"]))):
            with replacing(path) as scratch:
                layout, digests = _write(batch, fingerprints_of, scratch)
            known = {"sha256": cache.file_digest(path), "layout": layout, "digests": digests}
            cache.put(_KIND, cache_key, known)
        with path.open("rb") as file:
            yield Shard(FingerprintIndex(file, IndexLayout(*known["layout"])), known["digests"])


def _divided(files: Iterable[AudioFile]) -> Iterator[list[AudioFile]]:
    batch, duration_s = [], 0.0
    for _, file in sorted({file.sha256: file for file in files}.items()):
        batch.append(file)
        duration_s += file.shape.duration_s
        if duration_s >= _LONGEST_SHARD_S:
            yield batch
            batch, duration_s = [], 0.0
    if batch:
        yield batch


def _not_indexed(files: Sequence[AudioFile], digests: Sequence[Sequence[str]]) -> list[AudioFile]:
    """The files that could not be decoded last time. The cause may have passed."""
    indexed = {sha256 for sha256, _ in digests}
    return [file for file in files if file.sha256 not in indexed]


def _write(
    files: Sequence[AudioFile], fingerprints_of: Fingerprinter, path: Path
) -> tuple[IndexLayout, list[list[str]]]:
    # New fingerprints arrive in any order. Once they are cached, they come in the files' order.
    decodable = {sha256 for sha256, _ in fingerprints_of(files)}
    digests = []

    def recordings() -> Iterator[Peaks]:
        for sha256, fingerprint in fingerprints_of([f for f in files if f.sha256 in decodable]):
            digests.append([sha256, fingerprint.samples_sha256])
            yield fingerprint.peaks

    with path.open("wb") as file:
        return write_index(recordings(), file, path.parent), digests
