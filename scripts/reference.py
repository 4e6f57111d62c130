"""Writes the pages in docs/reference from the code. `make reference` runs it.

A flag is described by its help, a function or a check by its docstring, and a setting by the `#:`
comment above it. Plug-ins of other packages are left out.
"""

import ast
import inspect
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin

import typer
import yaml
from pydantic import BaseModel, TypeAdapter
from pydantic.fields import FieldInfo

import earmark
from earmark.benchmark.settings.policy import Policy, Stage
from earmark.benchmark.settings.qa import QaSettings
from earmark.builders.builder import Task
from earmark.builders.manifest import Manifest, load_builder
from earmark.cli import app
from earmark.core.plugins import load_plugin, plugin_names, providing_suite
from earmark.corpora.downloader import Fetching
from earmark.models.speech.engine import Engine
from earmark.models.structured import ModelSection
from earmark.suites.starbench.builder.perception.binaural_setup import BinauralSettings

FOLDER = Path(__file__).parents[1] / "docs/reference"

Section = type[BaseModel]

_REQUIRED = "required"

#: The sections that have a heading of their own. Any other is listed inside the task that has it.
_HEADINGS: dict[Section, str] = {
    Policy: "Review",
    Stage: "Review stages",
    QaSettings: "QA",
    ModelSection: "Models",
    Fetching: "Downloads",
    Engine: "Speech engines",
    BinauralSettings: "Binaural rendering",
}


class Row(NamedTuple):
    name: str
    default: str
    meaning: str

    def __str__(self) -> str:
        if not self.default:
            return f"- {self.name}: {self.meaning}"
        default = self.default if self.default == _REQUIRED else f"default {self.default}"
        return f"- {self.name} ({default}): {self.meaning}"


def pages() -> dict[Path, str]:
    """The text of each page."""
    writers = {
        "commands": _commands,
        "functions": _functions,
        "settings": _settings,
        "checks": _checks,
    }
    notice = "<!-- `make reference` writes this page from the code. Do not edit it. -->"
    return {
        FOLDER / f"{name}.md": "\n\n".join([notice, *write()]) + "\n"
        for name, write in writers.items()
    }


def _commands() -> Iterator[str]:
    root: Any = typer.main.get_command(app)
    jobs = {
        job: dict(pair for name in names for pair in _leaves(name, root.commands[name]))
        for job, names in root._jobs.items()
    }
    jobs = {
        job: own for job, own in jobs.items() if all(_is_ours(c.callback) for c in own.values())
    }
    uses = Counter(
        _parameter(parameter)
        for commands in jobs.values()
        for command in commands.values()
        for parameter in command.params
        if "-o" not in parameter.opts
    )
    # Of several parameters with one name, only the most common one is described as shared.
    by_name = {row.name: row for row, count in reversed(uses.most_common()) if count > 1}
    shared = [row for row in uses if by_name.get(row.name) == row]

    yield "# Commands"
    yield inspect.cleandoc(root.help).partition("\n\n")[2]
    yield "Arguments that several commands share are described [at the end](#shared-arguments)."
    yield "Every command has `--help`. These flags come before the command's name:"
    yield _list(map(_parameter, root.params))
    for job, commands in jobs.items():
        yield f"## {job}"
        for name, command in commands.items():
            yield from _command(name, command, shared)
    yield "## Shared arguments"
    yield _list(sorted(shared))


def _leaves(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _leaves(f"{name} {word}", subcommand)


def _command(name: str, command: Any, shared: Sequence[Row]) -> Iterator[str]:
    arguments = [_label(each) for each in command.params if not each.opts[0].startswith("-")]
    rows = {_parameter(each): each for each in command.params}
    yield f"### `{' '.join([name, *arguments])}`"
    yield " ".join(command.help.split())
    if own := [row for row in rows if row not in shared]:
        yield _list(own)
    if flags := [p.opts[-1] for row, p in rows.items() if row in shared and p.opts[0][0] == "-"]:
        yield f"[Shared flags](#shared-arguments): {_names(flags)}."


def _label(parameter: Any) -> str:
    if not parameter.opts[0].startswith("-"):
        return str(parameter.metavar or parameter.name.upper())
    return " ".join(filter(None, [", ".join(parameter.opts), parameter.metavar]))


def _parameter(parameter: Any) -> Row:
    default = "" if parameter.default is False else _value(parameter.default)
    meaning = parameter.help
    if parameter.multiple and "repeated" not in meaning:
        meaning += " May be repeated."
    return Row(f"`{_label(parameter)}`", _REQUIRED if parameter.required else default, meaning)


def _functions() -> Iterator[str]:
    public = {name: getattr(earmark, name) for name in sorted(earmark.__all__)}
    yield "# Python functions"
    yield (
        "Each function is in the package `earmark`, and `help()` gives its types. For an argument "
        "without a description, see `evaluate_model` or the [command's flag](commands.md)."
    )
    for name, function in public.items():
        if inspect.isfunction(function):
            text, _, arguments = (inspect.getdoc(function) or "").partition("\n\nArgs:\n")
            yield f"## `{name}`"
            yield f"`{name}{_signature(function)}`"
            yield text
            if arguments:
                yield re.sub(r"^(\w+):", r"- `\1`:", textwrap.dedent(arguments), flags=re.MULTILINE)
    yield "## Types"
    yield _names(name for name, kind in public.items() if inspect.isclass(kind)) + "."


def _signature(function: Callable[..., object]) -> str:
    """The parameters with their defaults, and the type of the result as the source names it."""
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    (definition,) = ast.parse(inspect.getsource(function)).body
    assert isinstance(definition, ast.FunctionDef)
    assert definition.returns
    result = ast.unparse(definition.returns).strip("'")
    return f"{inspect.Signature(bare)} -> {result}"


def _settings() -> Iterator[str]:
    yield "# Manifest settings"
    yield (
        "These are all the settings of a [manifest](../maintainer/manifests.md). A name such as "
        "`funnel.min_s` means `min_s` inside `funnel`. The end of a name gives its unit, such as "
        "`_s` for seconds. The [glossary](../concepts/glossary.md) defines the terms."
    )
    yield from _variants({"": Manifest})
    families: dict[str, dict[str, Section]] = defaultdict(dict)
    for name in plugin_names("builders"):
        tasks = load_builder(name).tasks
        if providing_suite("builders", name) and all(map(_is_ours, tasks.values())):
            # MMAR's one task shares most of its settings with one of MMAE's.
            families["`mmar` and `mmae`" if name in ("mmar", "mmae") else f"`{name}`"] |= tasks
    for builders, sections in families.items():
        yield f"## Tasks of {builders}"
        yield from _variants(sections)
    for section, heading in _HEADINGS.items():
        yield f"## {heading}"
        if section is ModelSection:
            yield "`--setting` and its like take these too, except for `model` and `concurrency`."
        if section is Engine:
            yield "The setting `engine` chooses one. The default is `piper`."
        yield from _variants(_engines() if section is Engine else {"": section})


def _engines() -> dict[str, Section]:
    engines = filter(_is_ours, Engine.__subclasses__())
    return dict(sorted((engine.model_fields["engine"].default, engine) for engine in engines))


def _variants(sections: Mapping[str, Section]) -> Iterator[str]:
    """A list for each set of sections that share settings, so that each is described once."""
    defaults: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for owner, section in sections.items():
        for row in _rows(section):
            defaults[row.name, row.meaning][owner] = row.default
    lists: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for (name, meaning), by_owner in defaults.items():
        lists[tuple(by_owner)].append(Row(name, _defaults(by_owner), meaning))
    for owners in sorted(lists, key=len, reverse=True):
        if any(owners):
            yield (
                "For all of them:" if len(owners) == len(sections) > 1 else f"For {_names(owners)}:"
            )
        yield _list(lists[owners])


def _defaults(by_owner: Mapping[str, str]) -> str:
    owners: dict[str, list[str]] = defaultdict(list)
    for owner, default in by_owner.items():
        owners[default].append(owner)
    if len(owners) == 1:
        return next(iter(owners))
    return "; ".join(f"{value} for {_names(names)}" for value, names in owners.items() if value)


def _rows(section: Section, prefix: str = "") -> Iterator[Row]:
    for name, field in section.model_fields.items():
        if issubclass(section, Engine) and name == "engine":
            continue
        kinds = list(_types_in(field.annotation))
        inner = next((k for k in kinds if inspect.isclass(k) and issubclass(k, BaseModel)), Task)
        is_listed_here = inner is not Task and inner not in _HEADINGS
        if meaning := _comment(section, name):
            if heading := _HEADINGS.get(inner):
                meaning += f" See [{heading}](#{heading.lower().replace(' ', '-')})."
            yield Row(f"`{prefix}{name}`", _default(field), meaning + _allowed(field, meaning))
        elif not is_listed_here:
            raise SystemExit(f"Describe {section.__qualname__}.{name} in a `#:` comment above it.")
        if is_listed_here:
            keys = ".NAME" * sum(get_origin(kind) is dict for kind in kinds)
            yield from _rows(inner, f"{prefix}{name}{keys}.")


def _types_in(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _types_in(argument)


def _comment(section: Section, name: str) -> str:
    """The comment above the field, or else above the field that it overrides."""
    bases = [base for base in section.__mro__ if name in inspect.get_annotations(base)]
    return next(filter(None, (_comments(base).get(name) for base in bases)), "")


@cache
def _comments(section: type) -> dict[str, str]:
    source = textwrap.dedent(inspect.getsource(section))
    found = re.findall(r"((?:^    #: .*\n)+)    (\w+):", source, re.MULTILINE)
    return {name: " ".join(lines.replace("#:", "").split()) for lines, name in found}


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return _REQUIRED
    default = field.get_default(call_default_factory=True)
    return "" if isinstance(default, BaseModel) else _value(default)


def _allowed(field: FieldInfo, meaning: str) -> str:
    """A sentence on the values that the field accepts, unless its description names them."""
    literals = [kind for kind in _types_in(field.annotation) if get_origin(kind) is Literal]
    choices = [choice for kind in literals for choice in get_args(kind)]
    if len(choices) > 1 and not all(f"`{choice}`" in meaning for choice in choices):
        return f" Choose from {_names(choices)}."
    ends = [getattr(m, end) for end in ("ge", "le") for m in field.metadata if hasattr(m, end)]
    return " From {:,} to {:,}.".format(*ends) if len(ends) == 2 and ends != [0, 1] else ""


def _checks() -> Iterator[str]:
    checks = {name: load_plugin("checks", name, "check") for name in plugin_names("checks")}
    checks = {name: check for name, check in checks.items() if _is_ours(check)}
    by_severity = defaultdict(list)
    for name, check in checks.items():
        summary = inspect.cleandoc(check.__doc__).partition("\n")[0]
        by_severity[check.SEVERITY].append(Row(f"`{name}`", "", summary))
    yield "# Checks"
    yield (
        "[`earmark qa`](../maintainer/qa.md) runs these checks. Each is listed under its usual "
        "severity, with what it finds."
    )
    for severity, rows in sorted(by_severity.items()):
        yield f"## {severity.capitalize()}s"
        yield _list(rows)
    yield "## Thresholds"
    yield from _variants({name: check.Options for name, check in checks.items()})


def _is_ours(plugin: Any) -> bool:
    return str(plugin.__module__).startswith("earmark.")


def _value(value: object) -> str:
    """The value as a manifest would give it. An empty one is not shown."""
    if value in (None, "", (), [], {}):
        return ""
    if isinstance(value, str | Path):
        return f"`{Path(value).as_posix() if isinstance(value, Path) else value}`"
    plain = TypeAdapter(Any).dump_python(value, mode="json", exclude_defaults=True)
    text = yaml.safe_dump([plain], default_flow_style=True, sort_keys=False, width=10**6)
    unquoted = re.sub(r"'([-\d.]+)'", r"\1", text.strip()[1:-1])  # JSON made the keys text
    return "`" + re.sub(r"\.0\b", "", unquoted) + "`"


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _list(rows: Iterable[Row]) -> str:
    return "\n".join(map(str, rows))


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, page in pages().items():
        path.write_text(page, encoding="utf-8", newline="\n")
