"""Everything that a program may rely on, as a flat list that two versions can be compared by."""

import inspect
from typing import get_args, is_typeddict

import typer

import earmark
import earmark.plugin
import earmark.testing
from earmark.cli import app
from earmark.core.plugins import load_plugin, plugin_names

GROUPS = ("builders", "checks", "corpora", "formats", "models", "protocols")


def public_names():
    names = {*_commands(typer.main.get_command(app), "earmark")}
    for module in (earmark, earmark.plugin, earmark.testing):
        for name in module.__all__:
            names.update(_python_names(f"{module.__name__}.{name}", getattr(module, name)))
    for group in GROUPS:
        names.update(f"{group}: {name}" for name in plugin_names(group))
    for builder in plugin_names("builders"):
        for task, kind in load_plugin("builders", builder, "builder").tasks.items():
            names.update(f"manifest: {builder}.{task}.{setting}" for setting in kind.model_fields)
    return sorted(names)


def _commands(command, line):
    yield line
    for parameter in command.params:
        if parameter.param_type_name == "option":
            yield from (f"{line} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from _commands(subcommand, f"{line} {name}")


def _python_names(name, thing):
    yield name
    if inspect.isfunction(thing):
        yield from _arguments(name, thing)
    elif inspect.isclass(thing):
        for base in thing.__mro__:
            if base.__module__.startswith("earmark"):
                for member in {*vars(base), *vars(base).get("__annotations__", ())}:
                    if not member.startswith(("_", "model_")):
                        yield from _member(f"{name}.{member}", vars(base).get(member))
        if "__dataclass_fields__" in vars(thing):
            yield from _arguments(name, thing)


def _member(name, member):
    yield name
    if inspect.isfunction(member):
        yield from _arguments(name, member)


def _arguments(name, function):
    """An argument is known by its name, and also by its position if it may be given by that."""
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.VAR_KEYWORD:
            for keywords in filter(is_typeddict, get_args(each.annotation)):
                yield from (f"{name}({keyword}=)" for keyword in keywords.__annotations__)
        else:
            yield f"{name}({each.name}=)"
            if each.kind is each.POSITIONAL_OR_KEYWORD:
                yield f"{name}({each.name} at {position})"
