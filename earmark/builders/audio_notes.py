"""Notes on the items whose recordings needed more than plain decoding and averaging."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from earmark.audio.edits import Remix, Span
from earmark.audio.recipe import Locations, Recipe
from earmark.benchmark.planned import PlannedItem
from earmark.core.errors import counted

_MOST_NAMED = 5

_RETIMED = (
    "the sound starts late, has gaps or has several parts in {}. Times are counted as a player "
    "counts them, and gaps are silent"
)
_CANCELLING = "the channels cancel each other in {}, so only the first channel was used"
_SURROUND = "the surround sound of {} was mixed down by its layout, without the LFE channel"


def audio_notes(
    items: Iterable[PlannedItem],
    locations: Locations,
    digests_now: Mapping[str, str],
    digests_before: Callable[[], Mapping[str, str]],
) -> Iterator[str]:
    """The digests are those of the items, by id, in this build and in the last one."""
    sources: dict[str, dict[str, Path | None]] = {}
    affected: dict[str, dict[str, None]] = {}
    for item in items:
        for step in (step for clip in item.clips for step in clip.recipe.walk()):
            if sentence := _sentence_for(step):
                paths = {span.digest: locations.get(span.digest) for span in step.find(Span)}
                sources.setdefault(sentence, {}).update(paths)
                affected.setdefault(sentence, {})[item.id] = None
    before = digests_before() if affected else {}
    for sentence, paths in sources.items():
        names = [path.name for path in paths.values() if path]
        note = sentence.format(f"{counted(len(paths), 'recording')}{_some(names)}")
        changed = [i for i in affected[sentence] if before.get(i) not in (None, digests_now[i])]
        if changed:
            note += f". Review again {counted(len(changed), 'item')} that changed{_some(changed)}"
        yield note


def needs_audio_note(item: PlannedItem) -> bool:
    return any(_sentence_for(step) for clip in item.clips for step in clip.recipe.walk())


def _sentence_for(step: Recipe) -> str | None:
    if isinstance(step, Span) and step.retimed_from_frame is not None:
        return _RETIMED
    if isinstance(step, Remix) and step.of.shape.channels > 1:
        return _SURROUND if any(step.gains[0][1:]) or len(step.gains) > 1 else _CANCELLING
    return None


def _some(names: Sequence[str]) -> str:
    more = ", ..." if len(names) > _MOST_NAMED else ""
    return f" ({', '.join(names[:_MOST_NAMED])}{more})" if names else ""
