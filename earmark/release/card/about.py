"""What only the maintainer can say about a benchmark, and the credits that we can work out."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from earmark.audio.store import ClipPlan
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.stored.header import Header
from earmark.benchmark.suite_lookup import suite_of
from earmark.core.errors import EarmarkError
from earmark.core.own_code import is_address
from earmark.core.plugins import load_plugin, loaded
from earmark.core.records import Settings
from earmark.core.yaml_files import YamlFile
from earmark.corpora.credits import STORED_CREDITS, Credit, shipped_credits


class About(Settings):
    """The file behind `release --about`."""

    description: str | None = None
    #: One that the Hub knows, such as `CC BY 4.0`, or `other: NAME` for your own terms.
    licence: str | None = None
    authors: tuple[str, ...] = ()
    homepage: str | None = None
    citation: str | None = None
    #: The terms of your own recordings: a `folder` or `table` corpus, or a sheet's files.
    sources: tuple[Credit, ...] = ()


def read_about(path: Path) -> About:
    return YamlFile.read(path).validated(About)


def method_credit(header: Header) -> Credit | None:
    """The paper whose benchmark this is, or whose method it follows."""
    credit = suite_of(header).credit
    return loaded(credit) if credit else None


def credits_of(benchmark: Benchmark, plans: Iterable[ClipPlan], about: About) -> list[Credit]:
    """Everything that the audio and the items come from."""
    manifest, others = benchmark.header.manifests, shipped_credits("others")
    imported = (each.header for each in benchmark.by_parent if each.header.manifest is None)
    found: list[Credit | None] = [*filter(None, map(method_credit, imported))]
    if not manifest and not found:
        found.append(None)
    found += (_credit_of_corpus(name, each) for each in manifest for name in _corpora(each))
    for plan in plans:
        for name in plan.sources:
            if name.startswith(("http://", "https://")):
                found.append(others["videos"])
            elif not any(_corpora(manifest)):
                found.append(None)
        if any(getattr(step, "head_digest", ...) is None for step in plan.recipe.walk()):
            found.append(others["kemar"])
    unnamed = [Credit(title="The maintainers' own recordings")] if None in found else []
    return list(dict.fromkeys([*filter(None, found), *(about.sources or unnamed)]))


def _corpora(settings: object) -> Iterator[str]:
    if isinstance(settings, dict):
        if isinstance(name := settings.get("corpus"), str):
            yield name
        yield from _corpora(list(settings.values()))
    elif isinstance(settings, list):
        for value in settings:
            yield from _corpora(value)


def _credit_of_corpus(name: str, manifest: Mapping[str, Any]) -> Credit | None:
    if is_address(name):
        stored = manifest.get(STORED_CREDITS, {}).get(name)
        return Credit(**stored) if stored else None
    if shipped := shipped_credits("corpora").get(name):
        return shipped
    try:
        credit: Credit | None = getattr(load_plugin("corpora", name, "corpus"), "credit", None)
    except EarmarkError:  # its package has been removed since the build
        return Credit(title=name)
    return credit
