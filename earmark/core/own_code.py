"""Loading `FILE.py:NAME`, a task, corpus reader or metric from the user's own file.

Only a manifest or an argument that the user gives may lead here. A stored benchmark, release or
run keeps such an address as plain text, which is never loaded.
"""

import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self

from earmark.core.errors import EarmarkError, InputError, suggestion

if TYPE_CHECKING:  # `earmark --help` loads this module.
    from pydantic import ValidationInfo

_ADDRESS = re.compile(r"(.+\.py)(?::([^:/\\]*))?")
_MODULE_PREFIX = "_earmark_own_"


class OwnCode(str):
    """The address of something that has been loaded. It is stored as the plain address."""

    target: Any

    @classmethod
    def of(cls, target: Any, address: str | None = None) -> Self:
        """Without an address, as in a notebook, the object's name stands for one."""
        code = cls(address or f"python.py:{getattr(target, '__name__', type(target).__name__)}")
        code.target = target
        return code


def is_address(text: object) -> bool:
    return isinstance(text, str) and bool(_ADDRESS.fullmatch(text))


def load_own_code(
    address: str, folder: Path = Path(), modules: dict[Path, ModuleType] | None = None
) -> OwnCode:
    """Run the file, unless it is among `modules`, and take the name from it."""
    if not (match := _ADDRESS.fullmatch(address)) or not (name := match[2]):
        raise InputError(f"'{address}' names nothing in a Python file. Write it as FILE.py:NAME.")
    if not (path := (folder / Path(match[1]).expanduser()).resolve()).is_file():
        raise InputError(f"{path} does not exist. Correct the path in '{address}'.")
    modules = {} if modules is None else modules
    module = modules[path] = modules.get(path) or _executed(path)
    if not hasattr(module, name):
        own = [n for n, value in vars(module).items() if n[0] != "_" and not _is_module(value)]
        raise InputError(f"{path} defines no '{name}'. {suggestion(name, own) if own else ''}")
    return OwnCode.of(getattr(module, name), address)


def own_code_in_manifest(given: object, info: "ValidationInfo") -> OwnCode | None:
    """For a validator: what a setting names, or None if it is the name of a plug-in."""
    if isinstance(given, OwnCode):
        return given
    if not isinstance(given, str | int | float | list | dict | None):
        return OwnCode.of(given)
    if not is_address(given):
        return None
    context = info.context or {}
    if "folder" not in context:
        raise ValueError(f"'{given}' can be loaded only from a manifest")
    try:
        return load_own_code(str(given), context["folder"], context.setdefault("modules", {}))
    except InputError as error:
        raise ValueError(str(error)) from error


def described_error(error: BaseException) -> str:
    """The error, after the last line of the user's own file that it passed through."""
    from pydantic import ValidationError

    from earmark.core.records import explain

    text = f"{type(error).__name__}: {error}"
    if isinstance(error, ValidationError):
        text = explain(error, "field")
    return f"{place}: {text}" if (place := _own_place(error)) else text


@contextmanager
def blaming_own_code() -> Iterator[None]:
    """Report an error in the user's own file as bad input, with its line."""
    try:
        yield
    except Exception as error:
        if isinstance(error, EarmarkError) or not _own_place(error):
            raise
        raise InputError(f"{described_error(error)}. Correct the file.") from error


def _executed(path: Path) -> ModuleType:
    """Python's import would take an edited file for the old one within the same second."""
    module = ModuleType(_MODULE_PREFIX + re.sub(r"\W", "_", str(path)))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses and pydantic look their module up there.
    if str(path.parent) not in sys.path:  # so that it can import the files beside it
        sys.path.append(str(path.parent))
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path.name} cannot be loaded: {described_error(error)}") from error
    return module


def _own_place(error: BaseException) -> str | None:
    places = [
        f"{Path(frame.f_code.co_filename).name}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(_MODULE_PREFIX)
    ]
    return places[-1] if places else None


def _is_module(value: object) -> bool:
    return isinstance(value, ModuleType)
