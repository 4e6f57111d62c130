"""The last step in writing rubrics: a model rewrites people's rubrics in one style."""

from dataclasses import dataclass, field

from earmark.benchmark.decisions.corrections import Correction, Edit, corrections_log
from earmark.benchmark.item import Item
from earmark.benchmark.rubrics.rubric import RubricQuestion
from earmark.benchmark.stored.folder import BenchmarkFolder
from earmark.models.runner import Runner
from earmark.models.structured import DraftError, ask_for
from earmark.suites.mmae.builder import prompts

_ID_PREFIX = "rewording-"


@dataclass(frozen=True)
class Reworded:
    changed: list[str] = field(default_factory=list)
    #: Items that the model left as they were, or had reworded before.
    unchanged: list[str] = field(default_factory=list)
    #: For each item that could not be reworded, the reason.
    failures: dict[str, str] = field(default_factory=dict)


def reword(folder: BenchmarkFolder, runner: Runner) -> Reworded:
    """Each rewording is stored as a correction, so that it survives a rebuild like a reviewer's."""
    outcome, log = Reworded(), corrections_log(folder.path)

    async def correction_of(item: Item) -> Correction | None:
        originals = [each for each in item.rubrics or () if isinstance(each, RubricQuestion)]
        if item.corrections and item.corrections[-1] in by_model:
            outcome.unchanged.append(item.id)
            return None
        request = prompts.rewording(originals)
        try:
            draft = await ask_for(request.kind, request.prompt, runner, request.faults_of)
        except DraftError as error:
            outcome.failures[item.id] = str(error)
            return None
        if (rubrics := draft.of(originals)) == item.rubrics:
            outcome.unchanged.append(item.id)
            return None
        outcome.changed.append(item.id)
        id_, edit = f"{_ID_PREFIX}{item.digest[:16]}", Edit(rubrics=rubrics)
        return benchmark.decisions.about(item, id=id_, edit=edit, model=runner.model.spec)

    with folder.locked():
        benchmark = folder.read()
        by_model = {each.id for each in benchmark.decisions.log if each.model}
        eligible = [item for item in benchmark if _is_written_freely(item)]
        corrections = list(filter(None, runner.run(correction_of, eligible, "Rewording")))
        log.extend(corrections)
        folder.items.refresh()
    return outcome


def _is_written_freely(item: Item) -> bool:
    """Rubrics with signal checks come from templates, and so have one style already."""
    rubrics = [each for each in item.rubrics or () if isinstance(each, RubricQuestion)]
    return bool(rubrics) and not any(rubric.check for rubric in rubrics)
