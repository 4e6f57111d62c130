"""Taking the tags out of the clips that a release packs. They may name a person or the answer."""

import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from earmark.audio.errors import UnreadableAudio
from earmark.audio.tags.copying import has_tags, untagged_copies
from earmark.benchmark.item import Clip
from earmark.benchmark.stored.folder import audio_file_name
from earmark.benchmark.withholding import is_withheld
from earmark.core.digests import file_digest
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.formats.importing import with_clips
from earmark.release.contents import Contents
from earmark.release.lock import decoded_digest


def without_tags(contents: Contents, scratch: Path, workers: Workers) -> Contents:
    """Put a copy in `scratch` in place of each clip that has tags."""
    clips = {clip.path: clip for item in contents.items for clip in item.clips}
    paths = [contents.files[name] for name in clips]
    copies = dict(workers.run(partial(_untagged, scratch=scratch), paths, "Removing tags", 32))
    hidden = {clip.path for item in contents.items if is_withheld(item) for clip in item.clips}
    files, moved, untagged = dict(contents.files), {}, {}
    for name, clip in clips.items():
        if found := copies[contents.files[name]]:
            copy, file = found
            files[copy.path] = file
            untagged[copy.path] = name in hidden
            # With the old file's digest, anybody could test a guess at a withheld item's tags.
            old = {} if name in hidden else {"tagged_sha256": clip.sha256}
            moved[name] = copy.model_copy(update=old)
    items = [with_clips(item, moved) for item in contents.items]
    return replace(contents, items=items, files=files, untagged=untagged)


def _untagged(path: Path, scratch: Path) -> tuple[Clip, Path] | None:
    if not has_tags(path):
        return None
    samples = decoded_digest(path)
    for copy in untagged_copies(path, Path(tempfile.mkdtemp(dir=scratch))):
        with suppress(UnreadableAudio):
            if decoded_digest(copy) == samples:
                sha256 = file_digest(copy)
                name = audio_file_name(sha256, copy.suffix or ".wav")
                return Clip(path=name, sha256=sha256, samples_sha256=samples), copy
        copy.unlink()
    raise InputError(
        f"The tags of {path} cannot be removed without changing its samples. Convert it to WAV or "
        "FLAC, and import the benchmark again."
    )
