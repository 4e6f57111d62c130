"""Build, review, check, release and score audio benchmarks.

The public names are listed in `__init__.pyi`, and each is imported at its first use, so that
`earmark --help` loads no audio library.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
