"""Sound that is heard twice: within a benchmark, in another, or in training data."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pydantic import Field, PositiveFloat

from earmark.audio.errors import UnreadableAudio
from earmark.benchmark.item import Clip, Item
from earmark.core.errors import counted
from earmark.core.records import Settings
from earmark.qa.check import Check
from earmark.qa.files import AudioCollection, AudioFile
from earmark.qa.findings import Finding, Moment
from earmark.qa.leakage.collection_index import Shard, shards_of
from earmark.qa.leakage.fingerprint_index import FingerprintIndex, Query, write_index
from earmark.qa.leakage.fingerprints import FINGERPRINTS, Fingerprint, Peaks, fingerprint_file
from earmark.qa.leakage.peak_matching import Match
from earmark.qa.shortcuts.topics import is_synthesised
from earmark.qa.subject import grouped
from earmark.qa.wording import quoted, some_of

#: Without this limit, a jingle in every clip would cause a finding for every pair of clips.
_MOST_FINDINGS_PER_CLIP = 3


class _Recording(NamedTuple):
    """All the clips that have the same samples."""

    file: AudioFile
    peaks: Peaks
    uses: list[tuple[Item, Clip]]

    @property
    def items(self) -> list[Item]:
        return [item for item, _ in self.uses]


class Leakage(Check):
    """Audio shared by unrelated items, or with another benchmark or a training set."""

    NEEDS_AUDIO = True

    class Options(Settings):
        #: The shortest shared stretch that counts. Exact copies count at any length.
        shortest_s: PositiveFloat = 2.5
        #: The share of the stretch's spectral peaks that must coincide.
        least_agreement: float = Field(0.5, gt=0, le=1)

    def findings(self) -> Iterator[Finding]:
        recordings = list(self._recordings.values())
        yield from self._within(recordings)
        for collection in self.subject.against:
            yield from self._against(collection, recordings)

    @cached_property
    def _recordings(self) -> dict[str, _Recording]:
        """The recordings by the digest of their samples, in the items' order."""
        audio = self.subject.audio
        heard = [(item, *pair) for item in self.subject.items for pair in audio.heard(item)]
        prints = {
            sha256: (fingerprint.samples_sha256, fingerprint.peaks)
            for sha256, fingerprint in self._fingerprints([file for *_, file in heard])
        }
        recordings: dict[str, _Recording] = {}
        for item, clip, file in heard:
            if file.sha256 in prints:
                samples_sha256, peaks = prints[file.sha256]
                recording = recordings.setdefault(samples_sha256, _Recording(file, peaks, []))
                recording.uses.append((item, clip))
        return recordings

    @property
    def _keep_together(self) -> str:
        if self.subject.benchmark.header.manifest:
            return "Give their recordings one group, and build with --replan."
        return "Move them into one split."

    def _fingerprints(self, files: Sequence[AudioFile]) -> Iterator[tuple[str, Fingerprint]]:
        jobs = {file.sha256: file for file in files}
        results = self.subject.audio.computed(
            FINGERPRINTS, fingerprint_file, jobs, "Fingerprinting"
        )
        return ((k, Fingerprint(*r)) for k, r in results if not isinstance(r, UnreadableAudio))

    def _search(self, index: FingerprintIndex, queries: Iterable[Query]) -> Iterator[list[Match]]:
        return index.search(queries, self.options.shortest_s, self.options.least_agreement)

    def _within(self, recordings: Sequence[_Recording]) -> Iterator[Finding]:
        if not recordings:
            return
        scratch_folder = self.subject.cache.root
        with tempfile.TemporaryFile(dir=scratch_folder) as file:
            layout = write_index((each.peaks for each in recordings), file, scratch_folder)
            queries = (Query(each.peaks, first=n + 1) for n, each in enumerate(recordings))
            results = self._search(FingerprintIndex(file, layout), queries)
            for recording, matches in zip(recordings, results, strict=True):
                yield from self._copies(recording)
                unintended = [m for m in matches if not self._is_intended(recording, recordings, m)]
                for match in unintended[:_MOST_FINDINGS_PER_CLIP]:
                    yield self._overlap(recording, recordings[match.recording], match)

    def _copies(self, recording: _Recording) -> Iterator[Finding]:
        items, clips = zip(*recording.uses, strict=True)
        if all(map(self._is_stimulus, items, clips)):
            return
        splits = sorted({item.split for item in items})
        # Several questions about one file are intended. One sound under several names is not.
        names = {clip.published_path or (clip.sources, clip.path) for clip in clips}
        if len(splits) > 1:
            fault, remedy = f"in the splits {some_of(splits)}", self._keep_together
        elif len(names) > 1 and len({item.group for item in items}) > 1:
            fault, remedy = f"under {len(names)} names", "Replace one, or put them in one group."
        elif len({(i.task, i.group) for i in items}) > len({item.task for item in items}):
            fault, remedy = "in several groups of one task", "Put them in one group."
        else:
            return
        yield self.finding(f"Exactly the same samples are heard {fault}. {remedy}", items)

    def _overlap(self, query: _Recording, other: _Recording, match: Match) -> Finding:
        first, second = query.items[0], other.items[0]
        splits = sorted({item.split for item in (*query.items, *other.items)})
        remedy = (
            f"They are in the splits {some_of(splits)}. {self._keep_together}"
            if len(splits) > 1
            else "Replace one, or put them in one group."
        )
        evidence = _evidence(match, match.start_s - match.query_start_s)
        return self.finding(
            f"{match.duration_s:.1f} s of {first.id} from {match.query_start_s:.2f} s are heard "
            f"again in {second.id} from {match.start_s:.2f} s ({evidence}). {remedy}",
            [*query.items, *other.items],
            moments=_moments(match, query.file, other.file),
        )

    def _against(
        self, collection: AudioCollection, recordings: Sequence[_Recording]
    ) -> Iterator[Finding]:
        probed = self.subject.audio.probe(collection.files)
        files = [file for path in collection.files if isinstance(file := probed[path], AudioFile)]
        by_digest = grouped(files, lambda file: file.sha256)
        found: dict[int, list[tuple[AudioFile, Match | None]]] = {}
        searched = 0
        for shard in shards_of(files, self._fingerprints, self.subject.cache):
            searched += sum(len(by_digest[sha256]) for sha256, _ in shard.digests)
            for number, sha256, match in self._shared_with(shard):
                found.setdefault(number, []).extend((file, match) for file in by_digest[sha256])
        for number in sorted(found):
            yield self._leak(recordings[number], collection, found[number])
        if unread := len(collection.files) - searched:
            reasons = (str(e) for e in probed.values() if isinstance(e, UnreadableAudio))
            yield self.finding(
                f"{counted(unread, 'file')} of {collection.name} could not be searched. "
                f"{next(reasons, 'Decoding failed before the end.')} Restore or remove them."
            )

    def _shared_with(self, shard: Shard) -> Iterator[tuple[int, str, Match | None]]:
        """Yield a recording's number, a file's digest, and their match or None for a copy."""
        files_with = grouped(shard.digests, lambda digests: digests[1])
        results = self._search(shard.index, (Query(r.peaks) for r in self._recordings.values()))
        for number, (samples_sha256, recording) in enumerate(self._recordings.items()):
            matches: dict[str, Match | None] = {
                shard.digests[match.recording][0]: match for match in next(results)
            }
            if len(recording.peaks):
                matches |= {sha256: None for sha256, _ in files_with.get(samples_sha256, ())}
            yield from ((number, sha256, match) for sha256, match in matches.items())

    def _leak(
        self,
        recording: _Recording,
        collection: AudioCollection,
        found: list[tuple[AudioFile, Match | None]],
    ) -> Finding:
        found.sort(key=lambda pair: (-pair[1].duration_s if pair[1] else -1e9, pair[0].path))
        places = [
            f"{match.duration_s:.1f} s from {match.query_start_s:.2f} s are in "
            f"{quoted(collection.files[file.path])} from {match.start_s:.2f} s "
            f"({_evidence(match, match.query_start_s - match.start_s)})"
            if match
            else f"exactly the same samples are in {quoted(collection.files[file.path])}"
            for file, match in found
        ]
        file, match = found[0]
        return self.finding(
            f"Its audio is also in {collection.name}: {some_of(places, _MOST_FINDINGS_PER_CLIP)}. "
            "Remove it from one of the two, or report the overlap.",
            recording.items,
            moments=_moments(match, recording.file, file) if match else (),
            matches=[
                {
                    "file": collection.files[file.path],
                    "start_s": round(match.query_start_s, 3) if match else 0,
                    "file_start_s": round(match.start_s, 3) if match else 0,
                    "duration_s": round((match or file.shape).duration_s, 3),
                }
                for file, match in found
            ],
        )

    def _is_stimulus(self, item: Item, clip: Clip) -> bool:
        """Tones, and sources placed in rooms, are reused on purpose."""
        return is_synthesised(clip) or self.subject.traits(item).is_stimulus

    def _is_intended(
        self, query: _Recording, recordings: Sequence[_Recording], match: Match
    ) -> bool:
        """Whether the benchmark says that the two share a source, and keeps them together."""
        other = recordings[match.recording]
        (first, first_clip), (second, second_clip) = query.uses[0], other.uses[0]
        if self._is_stimulus(first, first_clip) and self._is_stimulus(second, second_clip):
            return True
        if len({item.split for item in (*query.items, *other.items)}) > 1:
            return False
        shares_a_group = not {i.group for i in query.items}.isdisjoint(i.group for i in other.items)
        return shares_a_group or not set(first_clip.sources).isdisjoint(second_clip.sources)


def _evidence(match: Match, offset_s: float) -> str:
    return f"offset {offset_s:+.2f} s; {match.agreement:.0%} of the spectral peaks coincide"


def _moments(match: Match, query: AudioFile, indexed: AudioFile) -> list[Moment]:
    return [
        Moment(path=file.path, start_s=start_s, end_s=start_s + match.duration_s)
        for file, start_s in ((query, match.query_start_s), (indexed, match.start_s))
    ]
