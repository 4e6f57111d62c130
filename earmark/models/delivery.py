"""Audio on its way to a model, and the record of what became of it."""

from earmark.audio.samples import Shape, as_float, encode
from earmark.audio.transcode import file_recipe
from earmark.audio.wav import wav_header
from earmark.models.prompt import AudioPart, Sent

ROUNDED_TO_SILENCE = "rounded to silence in 16 bits"


def describe_conversion(before: Shape, after: Shape, codec: str, *more_changes: str) -> Sent:
    changes = [
        *([f"resampled to {after.rate_hz} Hz"] if after.rate_hz != before.rate_hz else []),
        *(["mixed down to mono"] if after.channels < before.channels else []),
        *more_changes,
    ]
    return Sent(
        duration_s=round(after.duration_s, 3),
        rate_hz=after.rate_hz,
        channels=after.channels,
        codec=codec,
        changes=tuple(changes),
    )


def as_wav16(part: AudioPart) -> tuple[bytes, Sent]:
    """The clip as 16-bit WAV, the one form that every endpoint takes."""
    recipe, locations = file_recipe(part.path)
    chunks, had_sound, has_sound = [wav_header(recipe.shape, "pcm16")], False, False
    for block in recipe.blocks(locations):
        chunks.append(encode(block, "pcm16")[0])
        had_sound = had_sound or bool(block.any())
        has_sound = has_sound or bool(abs(as_float(block)).max() > 0.5 / 2**15)
    changes = [ROUNDED_TO_SILENCE] if had_sound and not has_sound else []
    return b"".join(chunks), describe_conversion(recipe.shape, recipe.shape, "pcm16", *changes)
