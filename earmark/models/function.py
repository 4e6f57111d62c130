"""`python:MODULE:NAME`: a function that takes a prompt and returns text, or audio for an edit."""

import asyncio
import importlib
import inspect
import sys
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

from pydantic import JsonValue

from earmark.core.digests import digest_of, file_digest
from earmark.core.errors import InputError
from earmark.models.batching import Batcher, BatchTooLargeError, is_out_of_memory, length_s
from earmark.models.editors import Editor, write_audio
from earmark.models.model import ModelSettings, RequestError
from earmark.models.prompt import Prompt, Reply


class PythonFunction(Editor):
    """Only a `revision` pins it, because a function can load any weights that it likes."""

    ARGUMENT = "MODULE:NAME"
    GIVES_TEXT = True
    CAN_BATCH = True

    def __init__(
        self,
        spec: str,
        settings: ModelSettings,
        function: Callable[[Any], object] | None = None,
    ) -> None:
        """If `function` is given, nothing is imported, and `spec` is only its name."""
        super().__init__(spec, settings)
        self._function: Callable[[Any], object] = (
            import_function(spec) if function is None else function
        )
        module = sys.modules.get(self.argument.partition(":")[0]) if function is None else None
        source = getattr(module, "__file__", None)
        self._file_digest = file_digest(Path(source)) if source else None
        self._code_digest = digest_of(definition_of(self._function))

    def identity(self) -> list[object]:
        """It changes if the function's file is edited, or if the function is defined again."""
        return [*super().identity(), self._file_digest, self._code_digest]

    def distinction(self) -> dict[str, JsonValue]:
        """Two functions that one loop made differ only in the variables that they read."""
        code = [self._file_digest, self._code_digest, _variables_of(self._function)]
        return super().distinction() | {"code": digest_of(code)[:16]}

    def compute(self, prompt: Prompt) -> Reply:
        if prompt.is_edit:
            return super().compute(prompt)
        return self._as_reply(self._call(prompt))

    def edit(self, turn: Prompt, output: Path) -> None:
        # We read the rate first, because the function may overwrite its input.
        rate_hz = turn.audio[0].shape.rate_hz
        write_audio(self._call(turn), output, rate_hz)

    def _call(self, prompt: Prompt) -> object:
        with self._failing_the_request():
            returned = self._function(prompt)
            return asyncio.run(_awaited(returned)) if inspect.isawaitable(returned) else returned

    def _as_reply(self, returned: object) -> Reply:
        """A function may return a whole `Reply`, for example to report its tokens."""
        if isinstance(returned, Reply) and returned.error is not None:
            raise RequestError(returned.error)
        if not isinstance(returned, str | Reply):
            raise RequestError(f"{self.spec} returned {type(returned).__name__}, not text")
        return returned if isinstance(returned, Reply) else Reply(text=returned)

    @contextmanager
    def _failing_the_request(self) -> Iterator[None]:
        try:
            yield
        except RequestError:
            raise
        except Exception as error:
            kind = BatchTooLargeError if is_out_of_memory(error) else RequestError
            raise kind(f"{self.spec} raised {type(error).__name__}: {error}") from error


class AsyncFunction(PythonFunction):
    """An `async def` function, which gets as many prompts at a time as the pace allows."""

    MAX_CONCURRENCY = None

    async def reply(self, prompt: Prompt) -> Reply:
        if prompt.is_edit:
            return await super().reply(prompt)
        with self._failing_the_request():
            returned: Any = self._function(prompt)
            return self._as_reply(await returned)


class BatchFunction(PythonFunction):
    """A function that answers a list of prompts at once."""

    GIVES_AUDIO = False

    def __init__(
        self, spec: str, settings: ModelSettings, function: Callable[[Any], object] | None
    ) -> None:
        super().__init__(spec, settings, function)
        self._batcher = Batcher(self._answer, self.batch_size())

    def batch_size(self) -> int:
        return self.settings.batch_size or 1

    async def reply(self, prompt: Prompt) -> Reply:
        return await self._batcher.reply(prompt, length_s(prompt))

    async def close(self) -> None:
        self._batcher.close()

    async def _answer(self, prompts: list[Prompt]) -> list[Reply | RequestError]:
        with self._failing_the_request():
            returned = await asyncio.to_thread(self._function, prompts)
            returned = await returned if inspect.isawaitable(returned) else returned
            if isinstance(returned, str | Mapping) or not isinstance(returned, Iterable):
                raise RequestError(
                    f"{self.spec} returned {type(returned).__name__}, not a list of texts"
                )
            texts = list(returned)
        if len(texts) != len(prompts):
            raise RequestError(
                f"{self.spec} must return one text for each prompt, but returned "
                f"{len(texts)} for {len(prompts)}"
            )
        return list(map(self._reply_or_error, texts))

    def _reply_or_error(self, returned: object) -> Reply | RequestError:
        try:
            return self._as_reply(returned)
        except RequestError as error:
            return error


def is_async(function: Callable[..., object]) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def spec_of(function: Callable[..., object]) -> str:
    """The name under which the runs of a function object are stored."""
    while isinstance(function, partial):
        function = function.func
    named = function if hasattr(function, "__name__") else type(function)
    return f"python:{named.__module__}:{named.__name__}"


async def _awaited(awaitable: Awaitable[object]) -> object:
    return await awaitable


def _variables_of(function: object) -> object:
    """The variables that a function reads, or the attributes of its object, apart from seeds."""
    while isinstance(function, partial):
        function = function.func
    if inspect.isfunction(function):
        variables = {}
        with suppress(ValueError):  # One of them has no value yet.
            found = inspect.getclosurevars(function)
            variables = {**found.globals, **found.nonlocals}
    else:
        variables = getattr(getattr(function, "__self__", function), "__dict__", {})
    return {name: definition_of(v) for name, v in variables.items() if "seed" not in name.lower()}


def definition_of(value: object) -> object:
    """Describe a function's code and its fixed arguments as JSON. Other objects give their type."""
    if isinstance(value, partial):
        return definition_of((value.func, value.args, *sorted(value.keywords.items())))
    if inspect.ismethod(value):
        return definition_of(value.__func__)
    if inspect.isfunction(value):
        inner = getattr(value, "__wrapped__", None)
        keywords = sorted((value.__kwdefaults__ or {}).items())
        return definition_of((value.__code__, value.__defaults__, *keywords, inner))
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, definition_of(value.co_consts)]
    if isinstance(value, tuple):
        return list(map(definition_of, value))
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, str | bytes | int | float | Path | None):
        return repr(value)
    if callable(value) and inspect.isfunction(call := type(value).__call__):
        return definition_of(call)
    return type(value).__qualname__


def import_function(spec: str) -> Callable[[Prompt], object]:
    module_name, _, name = spec.partition(":")[2].partition(":")
    if not name:
        raise InputError(f"'{spec}' names no function. Write it as python:MODULE:NAME.")
    if str(Path.cwd()) not in sys.path:  # as `python -m` would
        sys.path.append(str(Path.cwd()))
    try:
        function: Callable[[Prompt], object] = getattr(importlib.import_module(module_name), name)
    except Exception as error:
        raise InputError(f"{spec} cannot be loaded: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(f"{spec} must be a function that takes a prompt.")
    return function
