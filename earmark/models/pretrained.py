"""Helpers for models that run with transformers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from earmark.core.errors import InputError, import_extra


def import_transformers() -> tuple[ModuleType, ModuleType]:
    """Import torch and transformers, and switch off their telemetry and progress output."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    torch, transformers = import_extra("torch", "local"), import_extra("transformers", "local")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return torch, transformers


@contextmanager
def loading(repository: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, ImportError) as error:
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
