"""What some tests need from the machine. Each function skips the test if that is missing."""

import os
import shutil
from pathlib import Path

import pytest

_SHARED_DATA = Path(__file__).parents[3] / "shared" / "data"
_TOOLS = Path(__file__).parents[2] / ".tools"

#: The reason of every skip that `make test-programs` cures begins with this.
NOT_INSTALLED = "not installed: "


def program(name):
    """The Makefile puts into `.tools` what Debian lacks."""
    folders = [os.environ["PATH"], *(str(_TOOLS / each / "bin") for each in ("llama", "uv"))]
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(NOT_INSTALLED + name)


def coqui_python():
    python = os.environ.get("EARMARK_COQUI_PYTHON", _TOOLS / "coqui/bin/python")
    return shutil.which(python) or pytest.skip(NOT_INSTALLED + "Coqui")


def debian_file(path, package):
    if not Path(path).exists():
        pytest.skip(NOT_INSTALLED + package)
    return Path(path)


def shared_data(name):
    if not _SHARED_DATA.is_dir():
        pytest.skip("needs the public files in ../shared/data, which cannot be installed")
    return _SHARED_DATA / name


def hub_model(repository):
    """The local folder of a Hugging Face model, downloaded on first use."""
    import huggingface_hub

    wanted = ["*.json", "*.txt", "*.safetensors"]
    try:
        return Path(huggingface_hub.snapshot_download(repository, allow_patterns=wanted))
    except OSError as error:
        pytest.skip(f"needs {repository} from Hugging Face: {error}")
