"""Ideas for new items, which a model proposes for the labels that have the fewest items."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from earmark.builders.taxonomy.coverage import measure_coverage, thinnest_cells
from earmark.builders.taxonomy.facets import Labels
from earmark.builders.taxonomy.task import Entry, TaxonomyTask
from earmark.core.digests import seeded_rank
from earmark.models.prompt import Prompt
from earmark.models.runner import Runner
from earmark.models.structured import DraftError, ask_for

_MOST_ENTRIES_SHOWN = 12
_TEMPERATURE = 0.8


@dataclass(frozen=True)
class Ideas:
    #: Rows for the task's sheet.
    rows: list[dict[str, object]] = field(default_factory=list)
    #: The labels of each row.
    cells: list[Labels] = field(default_factory=list)
    #: A message for each combination of labels that got fewer ideas than requested.
    failures: list[str] = field(default_factory=list)


def brainstorm(
    task: TaxonomyTask, entries: Sequence[Entry], count: int, seed: int, runner: Runner
) -> Ideas:
    taxonomy, form = task.whole_taxonomy, task.IDEAS
    coverage = measure_coverage(taxonomy, task.targets, [entry.tags for entry in entries])
    wanted = Counter(tuple(cell.items()) for cell in thinnest_cells(taxonomy, coverage, count))
    known = {_normalised(entry.text) for entry in entries}

    async def for_cell(labels: tuple[tuple[str, str], ...]) -> tuple[list[BaseModel], str | None]:
        """Ask for one idea at a time, so that each request can show the earlier ideas."""
        cell, ideas = dict(labels), list[BaseModel]()
        shown = _most_similar(entries, cell, seed)

        def faults_of(idea: BaseModel) -> list[str]:
            is_new = _normalised(_text_of(idea)) not in known | set(map(_normalised, shown))
            return [] if is_new else ["that one exists already; think of another"]

        while len(ideas) < wanted[labels]:
            paragraphs = [form.request, f"It must fit these labels:\n{taxonomy.describe(cell)}"]
            if shown:
                paragraphs.append(
                    "These exist already, so test something else:\n- " + "\n- ".join(shown)
                )
            prompt = Prompt(("\n\n".join(paragraphs),), temperature=_TEMPERATURE)
            try:
                ideas.append(await ask_for(form.kind, prompt, runner, faults_of))
            except DraftError as error:
                return ideas, str(error)
            shown.append(_text_of(ideas[-1]))
        return ideas, None

    found = Ideas()
    for labels, (ideas, failure) in zip(
        wanted, runner.run(for_cell, list(wanted), "Ideas"), strict=True
    ):
        for idea in ideas:
            cells = idea.model_dump()
            drafted = dict.fromkeys(cells, runner.model.spec)
            found.rows.append(dict(labels) | cells | {"drafted": drafted})
            found.cells.append(dict(labels))
        if failure:
            found.failures.append(f"{', '.join(term for _, term in labels)}: {failure}")
    return found


def _most_similar(entries: Sequence[Entry], cell: Labels, seed: int) -> list[str]:
    def order(entry: Entry) -> tuple[int, str]:
        differing = sum(entry.tags.get(facet) != term for facet, term in cell.items())
        return differing, seeded_rank(seed, entry.text)

    return [entry.text for entry in sorted(entries, key=order)[:_MOST_ENTRIES_SHOWN]]


def _text_of(idea: BaseModel) -> str:
    return str(next(iter(idea))[1])


def _normalised(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
