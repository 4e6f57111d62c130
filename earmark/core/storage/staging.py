"""Changing several files of a folder at once.

The new files are prepared in `.staging`. One rename, to `.incoming`, makes them the folder's
version. They are then moved into place, and until then readers find them in `.incoming`.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

_STAGING, _INCOMING = ".staging", ".incoming"
#: An empty file with this suffix stands for the removal of a file.
_REMOVED = ".removed"


@dataclass(frozen=True)
class Staging:
    """Names are relative to `root`. To change anything, the caller must hold the folder's lock."""

    root: Path

    def current(self, name: str) -> Path:
        """The file of the folder's present version. It may not exist."""
        return self._find(name, _INCOMING) or self.root / name

    def prepared(self, name: str) -> Path:
        """The file of the version that is being prepared. It may not exist."""
        return self._find(name, _STAGING) or self.current(name)

    def new(self, name: str) -> Path:
        """Where to write a file of the next version."""
        (self.root / _STAGING / f"{name}{_REMOVED}").unlink(missing_ok=True)
        return self.root / _STAGING / name

    def remove(self, name: str) -> None:
        if self.prepared(name).exists():
            (path := self.new(name)).unlink(missing_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_name(path.name + _REMOVED).touch()

    def switch(self) -> bool:
        """Return whether anything had been prepared."""
        if has_files := (self.root / _STAGING).exists():
            (self.root / _STAGING).rename(self.root / _INCOMING)
            self.finish_switch()
        return has_files

    def finish_switch(self) -> None:
        if not (incoming := self.root / _INCOMING).exists():
            return
        # Other readers look for logs and settings only in their places, so those go first.
        files = [path for path in incoming.rglob("*") if path.is_file()]
        for path in sorted(files, key=lambda p: (p.parent == incoming, ".json" in p.name, p)):
            target = self.root / path.relative_to(incoming)
            if path.suffix == _REMOVED:
                target.with_suffix("").unlink(missing_ok=True)
            else:
                target.parent.mkdir(exist_ok=True)
                path.replace(target)
        shutil.rmtree(incoming)

    def discard(self) -> None:
        if (self.root / _STAGING).exists():
            shutil.rmtree(self.root / _STAGING, ignore_errors=True)

    def _find(self, name: str, folder: str) -> Path | None:
        path = self.root / folder / name
        return path if path.exists() or Path(f"{path}{_REMOVED}").exists() else None
