"""The id by which a reply from another tool finds its request."""

from earmark.core.digests import digest_of
from earmark.evaluate.scoring.results import Trial

SEPARATOR = "#"


def request_id(trial: Trial) -> str:
    """The item's id, and a digest of what is asked.

    So a reply never counts for another rotation, or for a question that has changed since.
    """
    parts = [part if isinstance(part, str) else None for part in trial.prompt.parts]
    clips = [clip.tagged_sha256 or clip.sha256 or clip.path for clip in trial.clips]
    return f"{trial.item.id}{SEPARATOR}{digest_of([trial.variant, parts, clips])[:10]}"
