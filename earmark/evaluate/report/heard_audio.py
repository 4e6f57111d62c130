"""The audio that each request really played, for the players of a report."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from earmark.audio.edits import Span, converted
from earmark.audio.recipe import Recipe
from earmark.audio.samples import Encoding, to_frames
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import copy_file
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.scoring.results import Result, Trial
from earmark.evaluate.studies.controls import control_trials
from earmark.models.prompt import AudioPart, Prompt, Sent
from earmark.report.item_cards import clip_path

HEARD_FOLDER = "heard"
_MOST_BYTES_COPIED = 500_000_000


class _ReportPlayback(Playback):
    """Derives clips even if the model did not listen, but never downloads or hashes an original."""

    def __init__(self, benchmark: Benchmark, cache: Cache, workers: Workers) -> None:
        super().__init__(benchmark, cache, workers, listens=True)
        self.derived_paths: set[Path] = set()

    def original(self, clip: Clip) -> AudioPart:
        return AudioPart(clip_path(self._benchmark, clip), clip.sha256 or clip.path)

    def derived(
        self, part: AudioPart, change: Callable[[Span], Recipe], encoding: Encoding = "float32"
    ) -> AudioPart:
        if (changed := super().derived(part, change, encoding)) is not part:
            self.derived_paths.add(changed.path)
        return changed


def heard_audio(
    results: Sequence[Result], protocol: Protocol, run_folder: Path, cache: Cache, workers: Workers
) -> list[list[Path]]:
    """For each result, its clips in the order played.

    A clip that is not the benchmark's own, such as a fragment or one with swapped ears, is kept in
    the run folder. So the report still plays when the cache is gone.
    """
    playback = _ReportPlayback(protocol.benchmark, cache, workers)
    trials: Iterable[Trial] = (
        trial for item in protocol.benchmark.items for trial in protocol.trials(item, playback)
    )
    if controls := list(dict.fromkeys(filter(None, (r.trial.control for r in results)))):
        ordinary = list(trials)
        trials = chain(ordinary, control_trials(controls, ordinary, protocol, playback))
    played = {(id(trial.item), trial.variant): trial.prompt.audio for trial in trials}
    heard = [
        _as_sent(played.get((id(result.item), result.trial.first_variant), ()), result, playback)
        for result in results
    ]
    derived = {p.path: p for parts in heard for p in parts if p.path in playback.derived_paths}
    playback.prepare([Prompt(tuple(derived.values()))])
    kept = _copied(derived, run_folder.absolute() / HEARD_FOLDER)
    return [[kept.get(part.path, part.path) for part in parts] for parts in heard]


def _copied(paths: Iterable[Path], folder: Path) -> dict[Path, Path]:
    """Each file's copy in `folder`. Those beyond the limit stay only in the cache."""
    copies, total_bytes = {}, 0
    for path in filter(Path.is_file, paths):
        total_bytes += path.stat().st_size
        if total_bytes > _MOST_BYTES_COPIED:
            break
        copies[path] = folder / f"{path.stem[:32]}{path.suffix}"
        if not copies[path].is_file():
            copy_file(path, copies[path])
    for outdated in set(folder.glob("*.wav")) - set(copies.values()):
        outdated.unlink()
    return copies


def _as_sent(parts: Sequence[AudioPart], result: Result, playback: Playback) -> Sequence[AudioPart]:
    """Repeats a cut, a downmix or a resampling. Joined or chunked clips have the same samples."""
    sent = (result.reply and result.reply.sent) or ()
    if len(sent) != len(parts):
        return parts
    return [
        playback.derived(part, partial(_fitted, form)) if form.changes else part
        for part, form in zip(parts, sent, strict=True)
    ]


def _fitted(sent: Sent, whole: Span) -> Recipe:
    frames = to_frames(sent.duration_s, whole.rate_hz)
    is_cut = whole.frames - frames > whole.rate_hz // 100  # the recorded length is rounded
    return converted(whole.cut(0, max(1, frames)) if is_cut else whole, sent.rate_hz, sent.channels)
