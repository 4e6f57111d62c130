"""Delivering clips to the annotator's browser, in a playable format and under neutral names."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import soundfile

from earmark.annotation.label_studio.client import LabelStudio, Project
from earmark.annotation.verdicts.verdict_log import ReviewFolder
from earmark.audio.decode import measure
from earmark.audio.errors import UnreadableAudio
from earmark.audio.render import render
from earmark.audio.transcode import file_recipe
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Clip
from earmark.core.progress import progress
from earmark.core.storage.files import copy_file

# The formats that Label Studio can draw and play. With any other format, the page is blank or lets
# people submit without hearing the clip.
_WAV_SUBTYPES = ("PCM_16", "PCM_24", "FLOAT")
_PLAYABLE = {
    **{(kind, subtype): ".wav" for kind in ("WAV", "WAVEX") for subtype in _WAV_SUBTYPES},
    ("FLAC", "PCM_16"): ".flac",
    ("FLAC", "PCM_24"): ".flac",
    ("MP3", "MPEG_LAYER_III"): ".mp3",
}
_COPIES = "playable"


@dataclass(frozen=True)
class Playable:
    name: str
    path: Path


class Playables:
    """Checks each clip once, and makes a WAV copy of each clip that a browser cannot play."""

    def __init__(self, benchmark: Benchmark, folder: ReviewFolder) -> None:
        self._benchmark = benchmark
        self._folder = folder
        self._checked: dict[str, Playable] = {}
        self.converted = 0

    def of(self, clip: Clip) -> Playable:
        """Raises UnreadableAudio."""
        if clip.path not in self._checked:
            self._checked[clip.path] = self._check(clip)
        return self._checked[clip.path]

    def _check(self, clip: Clip) -> Playable:
        path = self._benchmark.audio_path(clip)
        frames = measure(path).frames
        if clip.frames and frames != clip.frames:
            raise UnreadableAudio(path, f"it has {frames:,} frames instead of {clip.frames:,}")
        stem = _stem(self._folder, clip)
        if suffix := playable_suffix(path, frames):
            return Playable(stem + suffix, path)
        copy = self._folder.path / _COPIES / f"{stem}.wav"
        if not copy.exists():
            recipe, locations = file_recipe(path)
            render(recipe, copy, "pcm24", locations)
            self.converted += 1
        return Playable(copy.name, copy)


def _stem(folder: ReviewFolder, clip: Clip) -> str:
    return folder.opaque(clip.sha256 or clip.path)


def playable_suffix(path: Path, frames: int) -> str | None:
    with suppress(soundfile.LibsndfileError, TypeError), soundfile.SoundFile(path) as sound:
        if sound.format != "FLAC" or sound.frames == frames:  # a piped FLAC file states no length
            return _PLAYABLE.get((sound.format, sound.subtype))
    return None


class ClipDelivery:
    """Links clips into the folder that the server serves, or uploads them if there is none."""

    def __init__(self, client: LabelStudio, folder: ReviewFolder, benchmark_name: str) -> None:
        self._client = client
        self._folder = folder
        self._name = benchmark_name
        self.uploaded = 0

    def addresses(self, clips: Mapping[str, Path], project: Project) -> dict[str, str]:
        """The URL of each clip for the project's pages, by the clip's name."""
        return (self._linked(clips, project) or self._uploaded(clips)) if clips else {}

    def remove_others(self, clips: Iterable[Clip]) -> None:
        """Take back every other clip, such as those of a withdrawn recording."""
        kept = {_stem(self._folder, clip) for clip in clips}
        for folder in filter(None, (self._served_folder, self._folder.path / _COPIES)):
            for path in folder.glob("*"):
                if path.stem not in kept:
                    path.unlink()
        if store := self._upload_project():
            names = self._client.uploads(store)
            self._client.delete_uploads(store, {n for n in names if Path(n).stem not in kept})

    @property
    def _served_folder(self) -> Path | None:
        root = self._client.audio_root
        return root and root / self._folder.opaque("audio")

    @property
    def _upload_mark(self) -> str:
        return f"earmark:{self._folder.opaque('uploads')}"

    def _upload_project(self) -> Project | None:
        mark = self._upload_mark
        return next((p for p in self._client.projects() if mark in p.description), None)

    def _linked(self, clips: Mapping[str, Path], project: Project) -> dict[str, str] | None:
        if (folder := self._served_folder) is None:
            return None
        folder.mkdir(parents=True, exist_ok=True)
        for name, path in clips.items():
            _link(folder / name, path)
        urls = {name: f"/data/local-files/?d={folder.name}/{name}" for name in clips}
        is_shared = self._client.share_folder(project, folder)
        return urls if is_shared and self._client.serves(next(iter(urls.values()))) else None

    def _uploaded(self, clips: Mapping[str, Path]) -> dict[str, str]:
        """Upload to a separate project, because a project with a multi-part page refuses files."""
        client, mark = self._client, self._upload_mark
        store = self._upload_project() or client.create_project(
            f"{self._name[:30]}: audio files",
            f"The review queues play these files, so do not delete this project. {mark}",
        )
        missing = sorted(clips.keys() - client.uploads(store).keys())
        with progress("Uploading clips", len(missing)) as advance:
            for name in missing:
                client.upload(store, name, clips[name])
                self.uploaded += 1
                advance()
        return client.uploads(store)


def _link(link: Path, target: Path) -> None:
    """Create the link, or replace it if the benchmark has moved."""
    if link.exists() and (not link.is_symlink() or link.readlink() == target.absolute()):
        return
    link.unlink(missing_ok=True)
    try:
        link.symlink_to(target.absolute())
    except OSError:  # most Windows accounts may not create links
        copy_file(target, link)
