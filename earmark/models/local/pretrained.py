"""Helpers for models that run with transformers."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from types import ModuleType

from earmark.core.errors import InputError, import_extra


def import_transformers() -> tuple[ModuleType, ModuleType]:
    """Import torch and transformers, and switch off their telemetry and progress output."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    torch, transformers = import_extra("torch", "local"), import_extra("transformers", "local")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return torch, transformers


def require_packages(repository: str, packages: Mapping[str, str]) -> None:
    """`packages` gives the pip name of each module."""
    if missing := [name for module, name in packages.items() if find_spec(module) is None]:
        raise _missing(repository, missing)


@contextmanager
def loading(repository: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        # transformers explains a missing package over several lines.
        text = " ".join(str(error).split())
        if missing := re.findall(r"requires the ([\w-]+) library|No module named '(\w+)", text):
            raise _missing(repository, ["".join(name).lower() for name in missing]) from error
        raise InputError(f"{repository} cannot be loaded: {text}") from error
    except (OSError, ValueError) as error:
        if "trust_remote_code" in str(error):
            raise InputError(
                f"{repository} includes its own code. Read it, and if you trust it add --setting "
                "trust_remote_code=true."
            ) from error
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{repository} cannot be loaded: {reason} "
            "Give a Hugging Face repository or a local folder."
        ) from error


def _missing(repository: str, packages: list[str]) -> InputError:
    names = list(dict.fromkeys("pillow" if name == "pil" else name for name in packages))
    return InputError(
        f"{repository} needs {' and '.join(names)}. Run: pip install {' '.join(names)}"
    )
