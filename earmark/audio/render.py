"""Render a recipe to a WAV file, and compute the file's digest."""

import hashlib
from pathlib import Path

from earmark.audio.recipe import Locations, Recipe
from earmark.audio.samples import Encoding, encode
from earmark.audio.wav import wav_header, wav_padding
from earmark.core.digests import digest_of
from earmark.core.records import Record
from earmark.core.storage.files import replacing

_RENDERER_VERSION = 1


class Rendered(Record):
    sha256: str
    clipped_samples: int = 0


def recipe_digest(recipe: Recipe, encoding: Encoding) -> str:
    """Return the digest of a clip's steps, their versions and its source files."""
    return digest_of([_RENDERER_VERSION, encoding, recipe.model_dump(mode="json")])


def render(
    recipe: Recipe, path: Path, encoding: Encoding = "pcm16", locations: Locations | None = None
) -> Rendered:
    shape = recipe.shape
    header, padding = wav_header(shape, encoding), wav_padding(shape, encoding)
    file_hash = hashlib.sha256(header)
    samples = clipped_samples = 0
    # We do not sync the file to disk, which would take a fifth of the time. Its stamp is not
    # trusted until it has settled, so a file that a power cut left incomplete is noticed.
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(header)
        for block in recipe.blocks(locations or {}):
            content, clipped = encode(block, encoding)
            file.write(content)
            file_hash.update(content)
            samples += block.size
            clipped_samples += clipped
        if samples != shape.frames * shape.channels:
            raise RuntimeError(
                f"the step {recipe.step} declared {shape} but produced {samples} samples"
            )
        file.write(padding)
        file_hash.update(padding)
    return Rendered(sha256=file_hash.hexdigest(), clipped_samples=clipped_samples)
