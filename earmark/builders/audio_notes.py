"""Notes on the items whose recordings needed more than plain decoding and averaging."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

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
    items: Sequence[PlannedItem],
    locations: Locations,
    digests_before: Callable[[], Mapping[str, str]],
) -> Iterator[str]:
    """`digests_before` gives the digest of each item in the last build, by id."""
    sources: dict[str, dict[str, None]] = {}
    affected: dict[str, dict[str, PlannedItem]] = {}
    for item in items:
        for step in (step for clip in item.clips for step in clip.recipe.walk()):
            if sentence := _sentence_for(step):
                digests = (span.digest for span in step.find(Span))
                sources.setdefault(sentence, {}).update(dict.fromkeys(digests))
                affected.setdefault(sentence, {})[item.id] = item
    before = digests_before() if affected else {}
    for sentence, digests_of_sources in sources.items():
        names = [locations[digest].name for digest in digests_of_sources if digest in locations]
        note = sentence.format(f"{counted(len(digests_of_sources), 'recording')}{_some(names)}")
        changed = [
            id_
            for id_, item in affected[sentence].items()
            if before.get(id_) not in (None, item.digest)
        ]
        if changed:
            note += f". Review again {counted(len(changed), 'item')} that changed{_some(changed)}"
        yield note


def needs_audio_note(steps: Iterable[Recipe]) -> bool:
    return any(map(_sentence_for, steps))


def _sentence_for(step: Recipe) -> str | None:
    if isinstance(step, Span) and step.retimed_from_frame is not None:
        return _RETIMED
    if isinstance(step, Remix):
        return _SURROUND if any(step.gains[0][1:]) or len(step.gains) > 1 else _CANCELLING
    return None


def _some(names: Sequence[str]) -> str:
    more = ", ..." if len(names) > _MOST_NAMED else ""
    return f" ({', '.join(names[:_MOST_NAMED])}{more})" if names else ""
