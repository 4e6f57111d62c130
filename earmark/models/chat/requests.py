"""The body of a chat request."""

import base64
import json
import uuid
from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from earmark.models.audio_fitting import AudioFitter
from earmark.models.chat.profiles import Profile
from earmark.models.prompt import Prompt, Sent

_SCHEMA_REQUEST = "Reply with only a JSON object that follows this JSON Schema:"


class EncodedAudio(NamedTuple):
    delivery: AudioFitter
    base64_files: list[bytes]
    sent: tuple[Sent, ...]


def parameters_for(
    prompt: Prompt, profile: Profile, fields: Mapping[str, object]
) -> dict[str, object]:
    """Return the body without its messages. `fields` has the model's name and sampling settings."""
    parameters = dict(fields)
    if prompt.schema:
        schema = {"name": "reply", "schema": prompt.schema}
        parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
    if profile.asks_for_text:
        parameters["modalities"] = ["text"]
    if profile.stream:
        parameters |= {"stream": True, "stream_options": {"include_usage": True}}
    parameters |= profile.extra_body
    return {name: value for name, value in parameters.items() if value is not None}


def encoded_audio(delivery: AudioFitter) -> EncodedAudio:
    files = [(base64.b64encode(file), sent) for file, sent in delivery.encoded()]
    return EncodedAudio(delivery, [file for file, _ in files], tuple(sent for _, sent in files))


def request_body(
    prompt: Prompt, audio: EncodedAudio, profile: Profile, parameters: Mapping[str, object]
) -> list[bytes]:
    """Return the JSON body in pieces.

    The audio is inserted as bytes, because passing it through the JSON encoder would copy it three
    times.
    """
    placeholder = uuid.uuid4().hex
    content = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else _audio_part(placeholder, part.format, profile)
        for part in audio.delivery.parts
    ]
    if prompt.schema and "response_format" not in parameters:
        content.append({"type": "text", "text": f"{_SCHEMA_REQUEST}\n{json.dumps(prompt.schema)}"})
    system = [{"role": "system", "content": prompt.system}] if prompt.system else []
    body = {"messages": [*system, {"role": "user", "content": content}], **parameters}
    first, *rest = json.dumps(body).encode().split(placeholder.encode())
    return [first, *chain.from_iterable(zip(audio.base64_files, rest, strict=True))]


def _audio_part(data: str, audio_format: str, profile: Profile) -> dict[str, object]:
    if profile.audio_part == "url":
        media_type = "audio/mpeg" if audio_format == "mp3" else "audio/wav"
        return {"type": "audio_url", "audio_url": {"url": f"data:{media_type};base64,{data}"}}
    prefix = "data:;base64," if profile.audio_part == "prefixed" else ""
    return {"type": "input_audio", "input_audio": {"data": prefix + data, "format": audio_format}}
