"""`python:MODULE:NAME`: a function that takes a prompt and returns text, or audio for an edit."""

import importlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path

from earmark.core.digests import file_digest
from earmark.core.errors import InputError
from earmark.models.editors import Editor, write_audio
from earmark.models.model import ModelSettings, RequestError
from earmark.models.prompt import Prompt, Reply


class PythonFunction(Editor):
    ARGUMENT = "MODULE:NAME"
    GIVES_TEXT = True

    def __init__(self, spec: str, settings: ModelSettings) -> None:
        super().__init__(spec, settings)
        self._function = _import_function(spec)

    def identity(self) -> list[object]:
        """If the function's file changes, cached replies are not reused."""
        source = getattr(sys.modules[self.argument.partition(":")[0]], "__file__", None)
        return [*super().identity(), source and file_digest(Path(source))]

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
