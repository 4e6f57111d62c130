"""Replies from before models were pinned. They are stored under other keys than today's."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from earmark.evaluate.runs.folder import RunFolder
from earmark.evaluate.runs.resuming import Aliases
from earmark.models.cascade import Cascade
from earmark.models.model import Model
from earmark.models.runner import Alias

_CAVEAT = (
    "An earlier version of Earmark stored some of these replies. It did not record a model's "
    "commit, send a seed to a server, or switch off a repetition penalty. If that matters, add "
    "--fresh."
)


class FormerAliases(Aliases):
    """Finds the replies of run folders that have no `pins.json`."""

    def of_model(self, model: Model, run: RunFolder) -> Iterator[Alias]:
        # Servers got no seed then, so only the header shows which seed the user had asked for.
        if _predates_pins(run) and run.read_header().settings.get("seed", 0) == model.settings.seed:
            yield Alias(former_identity(model), caveat=_CAVEAT)

    def of_grader(self, grader: Model, run: RunFolder) -> Iterator[Alias]:
        if _predates_pins(run):
            yield _votes_in_the_cache(grader)


def former_vote_aliases(judge: Model, judge_record: Mapping[str, object]) -> Iterator[Alias]:
    """The same for a folder that `mmae-score` wrote, given its `judge.json`."""
    if "pin" not in judge_record:
        yield _votes_in_the_cache(judge)


def former_identity(model: Model) -> list[object]:
    """Today's identity, without what was added to it when models were pinned."""
    identity = model.identity()
    if isinstance(model, Cascade):
        return [identity[0], former_identity(model.listener), former_identity(model.answerer)]
    match model.spec.partition(":")[0]:
        case "openai":  # without the seed, which is last if there is one
            return identity if model.settings.given_seed is None else identity[:-1]
        case "python" | "whisper":  # without the digest of the code, or of the weights
            return identity[:-1]
        case "hf":
            spec, revision, _, *others = identity
            return [spec, revision, _file_stamps(Path(model.argument)) or None, *others]
    return identity


def _file_stamps(weights: Path) -> list[tuple[str, int, int]]:
    """A folder was known by the sizes and dates of its files, and a repository by its name."""
    files = sorted(path for path in weights.glob("*") if path.is_file())
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]


def _votes_in_the_cache(judge: Model) -> Alias:
    """No folder kept a judge's replies then."""
    return Alias(former_identity(judge), is_in_cache=True)


def _predates_pins(run: RunFolder) -> bool:
    return not run.pins_path.is_file()
