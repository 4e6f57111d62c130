"""Having a model propose items for the categories in which a benchmark has the fewest."""

from collections.abc import Sequence
from pathlib import Path

from earmark.api.opening import StrPath, open_benchmark
from earmark.builders.manifest import read_manifest
from earmark.builders.planning.task_entries import tasks_in
from earmark.builders.taxonomy.ideas import Ideas, brainstorm
from earmark.builders.taxonomy.task import Entry, TaxonomyTask
from earmark.core.errors import InputError
from earmark.core.storage.cache import Cache
from earmark.models.structured import ModelSection
from earmark.tables.sheet_writing import check_sheet_name, write_sheet


def propose_ideas(
    manifest: StrPath,
    output: StrPath,
    *,
    count: int = 20,
    model: str | None = None,
    base_urls: Sequence[str] = (),
    built: StrPath | None = None,
) -> Ideas:
    """Write a new sheet of ideas for the taxonomy's categories that have the fewest items.

    Args:
        model: Replaces the manifest's `draft.model`, as `base_urls` replaces its servers.
        built: Count this benchmark's items, drafted labels included, instead of the sheet's rows.
    """
    path, settings = Path(output), read_manifest(Path(manifest))
    check_sheet_name(path)
    if path.exists():
        raise InputError(f"{path} already exists and was left as it is. Choose another name.")
    if count < 1:
        raise InputError(f"count must be at least 1, not {count}.")
    listed = (each for entry in settings.tasks.values() for each in tasks_in(entry))
    tasks = [each for each in listed if isinstance(each, TaxonomyTask)]
    task = next(iter(tasks), None)
    if task is None:
        raise InputError(f"{manifest} has no task with a taxonomy, such as mmar's `clips`.")
    section = task.draft or (ModelSection(model=model) if model else None)
    if section is None:
        raise InputError(f"Ideas need a model. Give --model, or set `draft` in {manifest}.")
    section = section.replace(
        model=model or section.model, base_urls=base_urls or section.base_urls
    )
    if built is None:
        entries = [entry for each in tasks for entry in each.entries()]
    else:
        entries = [Entry(item.question, item.tags) for item in open_benchmark(built).items]
    with Cache() as cache:
        ideas = brainstorm(task, entries, count, settings.seed, section.runner(cache))
    if ideas.rows:
        write_sheet(path, ideas.rows, task.IDEAS.columns)
    return ideas
