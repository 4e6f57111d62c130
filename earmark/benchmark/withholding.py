"""Items without their answers, for a split that is scored only by its maintainers."""

from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath

from earmark.benchmark.item import Clip, Item
from earmark.benchmark.stored.folder import audio_file_name
from earmark.core.digests import digest_of

_PREFIX = "withheld-"
_ID_LENGTH = 16
_SHOWN = {"split", "task", "question", "choices", "turns", "answer_kind", "unit"}


def has_answer(item: Item) -> bool:
    """Whether a reply to it can be scored. An edit has rubrics in place of an answer."""
    return not is_withheld(item) and (item.kind == "edit" or item.answer is not None)


def is_withheld(item: Item) -> bool:
    return item.answer is None and item.id.startswith(_PREFIX)


def without_answers(items: Iterable[Item]) -> dict[str, Item]:
    """For each item's id, a copy of the item that holds only what a model is given.

    Ids, tags, groups, sources and the items' order may all reveal the answer. The new id is a
    digest of what remains, so it reveals nothing, and anyone who has the complete item can compute
    it again.
    """
    seen: Counter[str] = Counter()
    bare = {}
    for item in items:
        heard = [clip.sha256 for clip in item.audio]
        shown = item.model_dump(mode="json", include=_SHOWN)
        id_ = f"{_PREFIX}{digest_of([shown, heard])[:_ID_LENGTH]}"
        seen[id_] += 1
        id_ += f"-{seen[id_]}" if seen[id_] > 1 else ""
        audio = tuple(map(_bare_clip, item.audio))
        bare[item.id] = Item(id=id_, group=id_, audio=audio, **shown)
    return dict(sorted(bare.items(), key=lambda pair: pair[1].id))


def own_ids(ids: Iterable[str], items: Iterable[Item]) -> dict[str, str]:
    """Map the ids that a release gave to withheld items back to the items' original ids."""
    whole = {item.id: item for item in items}
    if not (wanted := {id_ for id_ in ids if id_.startswith(_PREFIX)} - whole.keys()):
        return {}
    return {
        bare.id: id_ for id_, bare in without_answers(whole.values()).items() if bare.id in wanted
    }


def _bare_clip(clip: Clip) -> Clip:
    suffix = PurePosixPath(clip.path).suffix
    return clip.replace(
        path=audio_file_name(clip.sha256, suffix) if clip.sha256 else clip.path,
        recipe_sha256=None,
        clipped_samples=None,
        sources=(),
        published_path=None,
        tagged_sha256=None,
    )
