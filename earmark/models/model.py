"""The interface of a model, its settings and its errors."""

import asyncio
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from earmark.core.errors import EarmarkError, InputError
from earmark.core.plugins import load_plugin
from earmark.core.records import Settings
from earmark.models.prompt import Prompt, Reply
from earmark.models.replies.store import ReplyStore

#: What may be done to audio that is over a model's limits.
Adaptation = Literal["join", "mono", "resample", "mp3", "cut", "chunk"]

#: The settings that say where a model is, and not which model it is.
ADDRESSES = ("base_urls", "listener_base_urls")


def _as_list(given: Any) -> Any:
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else given


class ModelSettings(Settings):
    """Connection and sampling settings. Each kind of model reads only the ones that it needs."""

    #: The addresses of the model's servers.
    base_urls: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    #: The servers of a cascade's listener, if they differ from its answerer's.
    listener_base_urls: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    #: The name of an endpoint profile, or its file.
    profile: str | None = None
    #: The allowed adaptations. Each is applied only to a request that needs it. A request that
    #: needs one that is not allowed is refused.
    adapt: Annotated[tuple[Adaptation, ...], BeforeValidator(_as_list)] = ()
    #: The environment variable that has the API key, if it differs from the profile's. The API key
    #: itself is never a setting.
    api_key_env: str | None = None
    #: The sampling temperature. The default is the protocol's, or else 0.
    temperature: NonNegativeFloat | None = None
    #: The most tokens that a reply may have.
    max_tokens: PositiveInt | None = None
    #: How long to wait for each request.
    timeout_s: PositiveFloat = 600
    #: The seed for sampling. A server gets it only if you or the protocol set it.
    seed: int = 0
    #: Your name for the version of the weights. It pins the model, so change it whenever they
    #: change.
    revision: str | None = None

    #: The language that `whisper:` writes down, such as `de` or `german`. By default it guesses.
    language: str | None = None

    #: How many prompts a local model or a Python function gets at a time. With 1, a local model's
    #: latency and memory are measured.
    batch_size: PositiveInt | None = None
    #: Where a local model runs: `cpu`, `mps` (Apple's GPU), `cuda` or `cuda:N`. `auto` takes a GPU
    #: if there is one.
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    #: Spreads a local model over all GPUs, in one of the ways that transformers offers.
    device_map: Literal["auto", "balanced", "balanced_low_0", "sequential"] | None = None
    #: `auto` is float32 on a CPU, and the checkpoint's own type on a GPU.
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    #: Allows the repository's own code to run.
    trust_remote_code: bool = False
    #: How a local model's audio tokens are pruned.
    prune: Literal["random", "frame", "fastv", "dart"] | None = None
    #: The first layer that gets fewer tokens, counted from 0.
    prune_layer: NonNegativeInt = 2
    #: How entries are evicted from its attention cache.
    evict: Literal["random", "knorm", "snapkv", "tova"] | None = None
    #: The share of audio tokens or cache entries to remove. 0 switches the method off.
    ratio: float = Field(0, ge=0, lt=1)

    @property
    def given_seed(self) -> int | None:
        """The seed, if the user set one. A server gets no other."""
        return self.seed if "seed" in self.model_fields_set else None

    def replace(self, **changes: Any) -> Self:
        """Return a changed copy, in which a setting that was not given still counts as such."""
        return type(self)(**{name: getattr(self, name) for name in self.model_fields_set} | changes)

    def recorded(self) -> dict[str, JsonValue]:
        """Return the settings as a run's header stores them. Each reply has its batch's size."""
        changed = self.model_dump(mode="json", exclude_defaults=True, exclude={"batch_size"})
        return changed if self.given_seed is None else changed | {"seed": self.seed}

    @model_validator(mode="after")
    def _one_method_with_a_ratio(self) -> Self:
        methods = bool(self.prune) + bool(self.evict)
        if methods > 1 or (self.ratio and not methods):
            raise ValueError("a ratio goes with one method: set either prune or evict")
        if methods and "ratio" not in self.model_fields_set:
            raise ValueError("a method needs a ratio, such as ratio=0.5")
        return self

    @model_validator(mode="after")
    def _can_be_placed(self) -> Self:
        if self.device_map and self.device != "auto":
            raise ValueError("set either device or device_map")
        if self.ratio and (self.device_map or (self.batch_size or 1) > 1):
            raise ValueError("pruning and eviction take one prompt at a time, on one device")
        return self

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_]\w{0,31}|[A-Z_][A-Z\d_]*", name):
            raise ValueError("give the name of the environment variable, not the API key itself")
        return name


class RequestError(EarmarkError):
    """One request failed. If `transient`, it is worth sending again, after `wait_s` if known."""

    def __init__(self, reason: str, *, transient: bool = False, wait_s: float | None = None):
        super().__init__(reason)
        self.transient = transient
        self.wait_s = wait_s


class MissingKeyError(InputError):
    """The model needs an API key, and none is set."""


class ModelUnavailableError(EarmarkError):
    """No request can succeed, so the run stops."""


#: Sends one request. It is called again for each retry.
Send = Callable[[], Awaitable[Reply]]


class Model(ABC):
    """The class of an `earmark.models` entry point, whose name is what a spec has before `:`."""

    #: The name of what follows the colon in a spec, as shown in messages. It is None if nothing
    #: follows.
    ARGUMENT: ClassVar[str | None] = None
    HEARS_AUDIO: ClassVar[bool] = True
    GIVES_TEXT: ClassVar[bool] = True
    GIVES_AUDIO: ClassVar[bool] = False
    #: Whether the model is given an editing item's target instead of its inputs.
    HEARS_TARGET: ClassVar[bool] = False
    #: Replies that cost nothing are not logged.
    IS_FREE: ClassVar[bool] = False
    MAX_CONCURRENCY: ClassVar[int | None] = None
    #: Whether it reads the setting `batch_size`.
    CAN_BATCH: ClassVar[bool] = False
    #: Whether its identity includes the addresses in its settings.
    HAS_SERVERS: ClassVar[bool] = True
    #: Whether it can prune audio tokens and evict its cache.
    CAN_REDUCE: ClassVar[bool] = False

    def __init__(self, spec: str, settings: ModelSettings) -> None:
        self.spec = spec
        self.argument = spec.partition(":")[2]
        self.settings = settings

    def identity(self) -> list[object]:
        """Return everything other than the prompt that affects a reply. It goes into its key."""
        return [self.spec, self.settings.revision]

    def pin(self) -> str | None:
        """Say what guarantees that this identity always means the same weights, or return None.

        Only a pinned model's replies are used without a check, and pass between folders.
        """
        return f"revision {self.settings.revision}" if self.settings.revision else None

    def batch_size(self) -> int:
        """The most prompts that it answers at once. The runner keeps two such batches waiting."""
        return 1

    def accepts(self, stored: Reply) -> bool:
        """Whether a stored reply has all that this model would report with a new one."""
        return True

    def use_store(self, store: ReplyStore) -> None:  # noqa: B027
        """A model that asks other models keeps their replies in this store."""

    def check_ready(self) -> None:  # noqa: B027
        """Raise InputError if something that all requests need, such as an API key, is missing."""

    def distinction(self) -> dict[str, JsonValue]:
        """What a table of results needs to tell it from other models with the same spec."""
        return self.settings.recorded() | ({"weights": pin} if (pin := self.pin()) else {})

    def adaptations(self, prompt: Prompt) -> object:
        """Describe, as JSON, how the audio must be changed to fit. Return None if it already fits.

        Raises RequestError if it cannot be sent.
        """
        return None

    @abstractmethod
    async def reply(self, prompt: Prompt) -> Reply:
        """Answer one prompt. Raises RequestError or ModelUnavailableError."""

    @asynccontextmanager
    async def prepared(self, prompt: Prompt) -> AsyncIterator[Send]:
        """Do what can be done while the request waits for its turn, and yield its sender."""
        yield partial(self.reply, prompt)

    async def close(self) -> None:  # noqa: B027
        """Release the resources of this event loop. The model can still be used afterwards."""


class BlockingModel(Model):
    """A model that computes in this process, one prompt at a time."""

    MAX_CONCURRENCY: ClassVar[int | None] = 1
    HAS_SERVERS = False
    # Two such models in a cascade would otherwise share torch's random generator.
    _turn = threading.Lock()

    @abstractmethod
    def compute(self, prompt: Prompt) -> Reply: ...

    async def reply(self, prompt: Prompt) -> Reply:
        return await asyncio.to_thread(self._compute_alone, prompt)

    def _compute_alone(self, prompt: Prompt) -> Reply:
        with self._turn:
            return self.compute(prompt)


def load_model(spec: str, settings: ModelSettings | None = None) -> Model:
    name, _, argument = spec.partition(":")
    kind: type[Model] = load_plugin("models", name, "model")
    if bool(argument) != bool(kind.ARGUMENT):
        form = f"{name}:{kind.ARGUMENT}" if kind.ARGUMENT else name
        raise InputError(f"'{spec}' is not a model spec. Write it as {form}.")
    if settings and settings.ratio and not kind.CAN_REDUCE:
        raise InputError(
            f"Pruning and eviction need a model in this process (hf:REPO), not {spec}."
        )
    if settings and settings.batch_size and not kind.CAN_BATCH:
        raise InputError(
            f"{spec} takes no batches. They are for hf:, whisper: and Python functions. To send "
            "several requests to a server at once, use --concurrency."
        )
    return kind(spec, settings or ModelSettings())


def at_recorded_address(model: Model, recorded: Mapping[str, object]) -> Model:
    """Return the model as it would be at the servers that another run's settings name."""
    settings = model.settings.replace(**{name: recorded.get(name, ()) for name in ADDRESSES})
    is_same = all(getattr(settings, name) == getattr(model.settings, name) for name in ADDRESSES)
    return model if is_same or not model.HAS_SERVERS else load_model(model.spec, settings)
