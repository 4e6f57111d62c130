"""Having an audio model describe a planned clip, for a text model that cannot hear it."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

from earmark.audio.store import ClipPlan, ClipStore
from earmark.builders.builder import PlanContext
from earmark.builders.planning.drafting import DraftRequest
from earmark.models.prompt import AudioPart, Prompt


class Caption(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})

    caption: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1900)]


def audio_parts(
    clips: Mapping[str, ClipPlan], context: PlanContext, render: bool
) -> dict[str, AudioPart]:
    """The clips as a model gets them. Without `render`, they serve only to find stored drafts."""
    services = context.services
    store, locations = ClipStore(services.cache, services.workers), services.sources.locations
    if render and not services.dry_run:
        available = (clip for clip in clips.values() if clip.has_sources(locations))
        store.render([clip for clip in available if store.find(clip) is None], locations)
    return {
        name: AudioPart(store.path(clip), clip.recipe_sha256, clip.recipe.shape)
        for name, clip in clips.items()
    }


def caption_request(clip: AudioPart) -> DraftRequest[Caption]:
    request = (
        f"This clip lasts {clip.shape.duration_s:.1f} s. Describe all that can be heard in it: "
        "each sound with its start and end in seconds, any words exactly as spoken, the voices, "
        "the music, the background and the recording's quality. Leave out whatever you are unsure "
        "of. Reply with one JSON object whose `caption` is that description."
    )
    return DraftRequest(Caption, Prompt((clip, request)), clip.digest)
