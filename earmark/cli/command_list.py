"""The commands of `earmark`: the shared ones by job, then those that suites add."""

import logging
from typing import Any

import typer
from typer.core import TyperGroup

from earmark.core.errors import InputError
from earmark.core.plugins import load_plugin, plugin_names

_log = logging.getLogger(__name__)

_JOBS = {
    "Start": ("demo", "init"),
    "Make a benchmark": ("build", "ideas", "import", "export", "select", "merge", "vary"),
    "Check and correct it": ("browse", "qa", "fix", "review"),
    "Score models": ("eval", "score", "compare", "sweep", "hear", "profiles"),
    "Release a version": ("release", "verify", "diff", "publish", "rebuild"),
    "Free disk space": ("cache",),
}


class CommandsByJob(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._jobs: dict[str, tuple[str, ...]] = dict(_JOBS)
        for suite in plugin_names("commands"):
            try:
                added = typer.main.get_group(load_plugin("commands", suite, "commands of")).commands
            except InputError as error:  # the other commands must still work
                _log.warning("%s", error)
                continue
            new = {name: command for name, command in added.items() if name not in self.commands}
            self.commands.update(new)
            self._jobs[f"Only for {suite}"] = tuple(new)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        name_width = max(map(len, self.commands))
        with formatter.section("Commands"):
            for job, names in self._jobs.items():
                formatter.write_heading(job)
                with formatter.indentation():
                    formatter.write_dl(
                        [(name.ljust(name_width), self._summary(name)) for name in names]
                    )

    def _summary(self, name: str) -> str:
        """The first sentence of the command's help."""
        text = " ".join((self.commands[name].help or "").split())
        return text.partition(". ")[0].removesuffix(".") + "." if text else ""
