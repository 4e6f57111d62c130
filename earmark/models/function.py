"""`python:MODULE:NAME`: a function that takes a prompt and returns text, or audio for an edit."""

import importlib
import inspect
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import CodeType

from earmark.core.digests import digest_of, file_digest
from earmark.core.errors import InputError
from earmark.models.editors import Editor, write_audio
from earmark.models.model import ModelSettings, RequestError
from earmark.models.prompt import Prompt, Reply


class PythonFunction(Editor):
    """Only a `revision` pins it, because a function can load any weights that it likes."""

    ARGUMENT = "MODULE:NAME"
    GIVES_TEXT = True

    def __init__(
        self,
        spec: str,
        settings: ModelSettings,
        function: Callable[[Prompt], object] | None = None,
    ) -> None:
        """If `function` is given, nothing is imported, and `spec` is only its name."""
        super().__init__(spec, settings)
        self._function = function or _import_function(spec)
        module = sys.modules.get(self.argument.partition(":")[0]) if function is None else None
        source = getattr(module, "__file__", None)
        self._file_digest = file_digest(Path(source)) if source else None
        self._code_digest = digest_of(_definition(self._function))

    def identity(self) -> list[object]:
        """It changes if the function's file is edited, or if the function is defined again."""
        return [*self.former_identity(), self._code_digest]

    def former_identity(self) -> list[object]:
        return [*super().identity(), self._file_digest]

    def compute(self, prompt: Prompt) -> Reply:
        if prompt.is_edit:
            return super().compute(prompt)
        if not isinstance(text := self._call(prompt), str):
            raise RequestError(f"{self.spec} returned {type(text).__name__}, not text")
        return Reply(text=text)

    def edit(self, turn: Prompt, output: Path) -> None:
        # We read the rate first, because the function may overwrite its input.
        rate_hz = turn.audio[0].shape.rate_hz
        write_audio(self._call(turn), output, rate_hz)

    def _call(self, prompt: Prompt) -> object:
        try:
            return self._function(prompt)
        except Exception as error:
            raise RequestError(f"{self.spec} raised {type(error).__name__}: {error}") from error


def _definition(value: object) -> object:
    """Describe a function's code and its fixed arguments as JSON. Other objects give their type."""
    if isinstance(value, partial):
        return _definition((value.func, value.args, *sorted(value.keywords.items())))
    if inspect.ismethod(value):
        return _definition(value.__func__)
    if inspect.isfunction(value):
        inner = getattr(value, "__wrapped__", None)
        keywords = sorted((value.__kwdefaults__ or {}).items())
        return _definition((value.__code__, value.__defaults__, *keywords, inner))
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, _definition(value.co_consts)]
    if isinstance(value, tuple):
        return list(map(_definition, value))
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, str | bytes | int | float | Path | None):
        return repr(value)
    if callable(value) and inspect.isfunction(call := type(value).__call__):
        return _definition(call)
    return type(value).__qualname__


def _import_function(spec: str) -> Callable[[Prompt], object]:
    module_name, _, name = spec.partition(":")[2].partition(":")
    if not name:
        raise InputError(f"'{spec}' names no function. Write it as python:MODULE:NAME.")
    if str(Path.cwd()) not in sys.path:  # as `python -m` would
        sys.path.append(str(Path.cwd()))
    try:
        function: Callable[[Prompt], object] = getattr(importlib.import_module(module_name), name)
    except Exception as error:
        raise InputError(f"{spec} cannot be loaded: {type(error).__name__}: {error}") from error
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise InputError(f"{spec} must be a plain function that takes a prompt.")
    return function
