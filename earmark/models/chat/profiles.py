"""Endpoint profiles, which say in what form a server accepts audio, and how much."""

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

import yaml
from pydantic import Field, JsonValue, PositiveFloat, PositiveInt

from earmark.core.errors import InputError, suggestion
from earmark.core.records import Settings
from earmark.core.yaml_files import YamlFile

#: The parameters without which a request still makes sense.
OptionalParameter = Literal[
    "seed", "response_format", "temperature", "stream_options", "modalities"
]


class Limits(Settings):
    #: The limit for all the audio in one request, measured as base64.
    max_bytes: PositiveInt | None = None
    #: The limit for the file of each clip, before it is encoded as base64.
    max_file_bytes: PositiveInt | None = None
    #: The limit for each clip.
    max_seconds: PositiveFloat | None = None
    max_clips: PositiveInt | None = None
    max_channels: PositiveInt | None = None


class Profile(Limits):
    name: str
    #: The address of a commercial service, which needs an API key. Profiles for self-hosted servers
    #: have none.
    base_url: str | None = None
    #: Other host names of the same service. `*` stands for any text, as in `*.api.openai.com`.
    hosts: tuple[str, ...] = ()
    api_key_env: str = "OPENAI_API_KEY"
    #: True if the user's own file sets `api_key_env`. That key may then go to any server.
    names_its_key: bool = False
    #: How audio is sent: "bare" is `input_audio` with plain base64, "prefixed" adds `data:;base64,`
    #: before it, and "url" is an `audio_url` part.
    audio_part: Literal["bare", "prefixed", "url"] = "bare"
    #: Whether the server reads WAV files of 32-bit floats. It then gets all the bits of a clip.
    takes_float: bool = False
    stream: bool = False
    #: Whether to send `modalities: [text]`, without which some servers also speak their reply.
    asks_for_text: bool = True
    max_tokens_field: str = "max_tokens"
    #: The parameters that the server refuses in all requests, and in requests with audio.
    refuses: tuple[OptionalParameter, ...] = ()
    refuses_with_audio: tuple[OptionalParameter, ...] = ()
    #: Merged into every request. A null removes a field.
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)

    def is_vendor_of(self, url: str) -> bool:
        host = (urlsplit(url).hostname or "").rstrip(".")
        patterns = filter(None, [urlsplit(self.base_url or "").hostname, *self.hosts])
        return any(fnmatchcase(host, pattern.lower()) for pattern in patterns)

    def is_commercial_service_at(self, urls: Iterable[str]) -> bool:
        """Whether this is a shipped vendor's profile, and all of `urls` belong to that vendor."""
        vendors = {profile.base_url for profile in shipped_profiles().values()} - {None}
        return self.base_url in vendors and all(map(self.is_vendor_of, urls))


@cache
def shipped_profiles() -> dict[str, Profile]:
    text = resources.files(__package__).joinpath("profiles.yaml").read_text(encoding="utf-8")
    profiles: dict[str, Profile] = {}
    for name, content in yaml.safe_load(text).items():
        profiles[name] = Profile(**_extended(name, content, profiles))
    return profiles


def load_profile(name: str | None, urls: Iterable[str] = ()) -> Profile:
    """Load the profile with this name or file. Without a name, choose it by the hosts of `urls`."""
    profiles = shipped_profiles()
    if name is None:
        vendors = (each for url in urls for each in profiles.values() if each.is_vendor_of(url))
        return next(vendors, profiles["generic"])
    if name in profiles:
        return profiles[name]
    if not Path(name).is_file():
        raise InputError(f"'{name}' is neither a profile nor a file. {suggestion(name, profiles)}")
    file = YamlFile.read(Path(name))
    if not isinstance(file.content, dict):
        raise InputError(
            f"{name} is not a profile. It must contain settings such as `max_seconds: 30`."
        )
    base = str(file.content.get("extends", "generic"))
    if base not in profiles:
        raise InputError(
            f"{name} extends the unknown profile '{base}'. {suggestion(base, profiles)}"
        )
    own = {"names_its_key": "api_key_env" in file.content, **file.content}
    return replace(file, content=_extended(Path(name).stem, own, profiles)).validated(Profile)


def _extended(name: str, content: dict[str, Any], known: dict[str, Profile]) -> dict[str, Any]:
    own = {**content, "name": name}
    base = own.pop("extends", None)
    return own if base is None else known[base].model_dump() | own
