"""What some tests need from the machine. Each function skips the test, with the remedy."""

import shutil
from pathlib import Path

import pytest

_SHARED_DATA = Path(__file__).parents[3] / "shared" / "data"


def program(name, install):
    return shutil.which(name) or pytest.skip(f"needs {name}: {install}")


def debian_file(path, package):
    if not Path(path).exists():
        pytest.skip(f"needs Debian's package {package}")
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
