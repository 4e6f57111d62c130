"""What a model is given, and what it gives back."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from earmark.audio.decode import measure, read_samples
from earmark.audio.samples import Block, Shape
from earmark.core.records import CompactRecord, Record


@dataclass(frozen=True)
class AudioPart:
    path: Path
    #: Changes whenever the sound does.
    digest: str
    #: The shape of a clip that may not have been rendered yet.
    planned_shape: Shape | None = field(default=None, compare=False)

    @cached_property
    def shape(self) -> Shape:
        """Its `rate_hz`, `channels`, `frames` and `duration_s`."""
        return self.planned_shape or measure(self.path)

    def read(self) -> tuple[Block, int]:
        """Return the samples as floats with the shape (frames, channels), and the rate in Hz."""
        return read_samples(self.path)


@dataclass(frozen=True)
class Prompt:
    """Text and audio, in order. A prompt never contains an item's answer, id or tags."""

    parts: tuple[str | AudioPart, ...]
    #: The options in the order shown. The text lists them too.
    choices: tuple[str, ...] = ()
    #: The labels that a reply should use for the options, such as "A" and "B". It is empty if a
    #: reply should give the option's text.
    labels: tuple[str, ...] = ()
    system: str | None = None
    #: A JSON Schema that the reply must follow.
    schema: dict[str, Any] | None = None
    #: Sampling settings that a protocol prescribes. The user's own settings override them.
    temperature: float | None = None
    max_tokens: int | None = None
    seed: int | None = None
    #: True if the reply is to be audio. Each text is then one turn, and follows that turn's clips.
    is_edit: bool | None = None
    #: With `--samples`, 1 when it is asked for the second time, and so on.
    sample: int | None = None

    @property
    def text(self) -> str:
        return "\n".join(part for part in self.parts if isinstance(part, str))

    @property
    def audio(self) -> tuple[AudioPart, ...]:
        return tuple(part for part in self.parts if isinstance(part, AudioPart))

    def seed_from(self, seed: int) -> int:
        """The seed for this sample. The samples of two runs with nearby seeds do not share one."""
        return seed + 10_007 * (self.sample or 0)

    def reply_choosing(self, choice: str) -> str:
        """The reply that picks an option, in the form that the prompt asks for."""
        return self.labels[self.choices.index(choice)] if self.labels else choice

    def content(self) -> dict[str, Any]:
        """Return everything in the prompt that can affect a reply, without local paths."""
        content = {each.name: getattr(self, each.name) for each in fields(self)}
        content["parts"] = [
            part if isinstance(part, str) else {"audio": part.digest} for part in self.parts
        ]
        return {name: value for name, value in content.items() if value is not None}


class Sent(CompactRecord):
    """A clip as it really reached the model."""

    duration_s: float
    rate_hz: int
    channels: int
    codec: str
    #: The changes that were made to the clip before it was sent.
    changes: tuple[str, ...] = ()


class Cost(Record):
    """What a reply cost a model that runs in this process."""

    audio_tokens: int
    #: The number of audio tokens that were left after pruning.
    kept_audio_tokens: int
    #: The size of the KV cache at the end of the reply.
    cache_bytes: int
    prefill_s: float
    decode_s: float
    peak_bytes: int | None = None
    memory: Literal["GPU", "process"]
    device: str


class Reply(CompactRecord):
    text: str = ""
    thinking: str | None = None
    #: The text before its thinking was taken out, if it had any. A published scorer gets this.
    whole_text: str | None = None
    #: An editor's clip. In a run's files, the path is relative to the run folder.
    audio: str | None = None
    audio_sha256: str | None = None
    #: Whether the reply was stopped by the token limit.
    cut_short: bool = False
    #: Why no reply came. A failed request is never logged.
    error: str | None = None
    #: True if the error is only that the run had stopped before this request's turn.
    not_asked: bool | None = None
    sent: tuple[Sent, ...] | None = None
    #: What a cascade's listener said of each clip.
    captions: tuple[str, ...] | None = None
    #: The optional parameters, such as "seed", that were left out because the server refuses them.
    omitted: tuple[str, ...] | None = None
    #: The `model` and the `system_fingerprint` that a server reported with this reply.
    served_model: str | None = None
    system_fingerprint: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    #: How many prompts were answered together. Such a reply has no timings or cost of its own.
    batch_size: int | None = None
    latency_s: float | None = None
    first_token_s: float | None = None
    cost: Cost | None = None
