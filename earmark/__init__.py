"""Build, review, check, release and score audio benchmarks.

The public names are listed in `__init__.pyi`, and each is imported at its first use, so that
`earmark --help` loads no audio library.
"""

import lazy_loader

_public_name, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib import metadata

        return metadata.version("earmark")
    return _public_name(name)
