"""What the drafting model is told about a clip that it cannot hear: a caption and a transcript."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import BaseModel

from earmark.audio.store import ClipPlan
from earmark.builders.builder import PlanContext
from earmark.builders.planning.captioning import audio_parts, caption_request
from earmark.builders.planning.drafting import Drafter, DraftRequest
from earmark.core.errors import counted
from earmark.models.prompt import AudioPart, Prompt
from earmark.models.structured import ModelSection
from earmark.models.transcribing import recogniser_for, transcribe

_STEP = "transcript"


class _Transcript(BaseModel):
    text: str


@dataclass(frozen=True)
class Listening:
    listener: ModelSection | None
    recogniser: str | None
    drafter: Drafter
    context: PlanContext

    def heard_in(self, clips: Mapping[str, ClipPlan]) -> dict[str, dict[str, str]]:
        """For each row, its `Caption` and its `Transcript`, as far as there are any."""
        parts = audio_parts(clips, self.context, render=bool(self.listener or self.recogniser))
        requests = {id_: caption_request(part) for id_, part in parts.items()}
        heard: dict[str, dict[str, str]] = {id_: {} for id_ in clips}
        for id_, draft in self.drafter.draft("caption", requests, self.listener).items():
            heard[id_]["Caption"] = draft.caption
        for id_, transcript in self._transcripts(parts).items():
            heard[id_] |= {"Transcript": transcript.text} if transcript.text else {}
        return heard

    def _transcripts(self, parts: Mapping[str, AudioPart]) -> dict[str, _Transcript]:
        requests = {
            id_: DraftRequest(_Transcript, Prompt((part,)), part.digest)
            for id_, part in parts.items()
        }
        found = self.drafter.draft(_STEP, requests, None)
        missing, services = [id_ for id_ in parts if id_ not in found], self.context.services
        if not (missing and self.recogniser):
            return found
        if services.dry_run:
            self.context.note(f"would transcribe {counted(len(missing), 'clip')}")
            return found
        runner = recogniser_for(self.recogniser, services.cache, services.replies)
        replies = transcribe(([parts[id_]] for id_ in missing), runner)
        for id_, reply in zip(missing, replies, strict=True):
            if reply.error:
                self.drafter.failures[id_][_STEP] = reply.error
            else:
                found[id_] = _Transcript(text=reply.text.strip())
                self.drafter.keep(id_, _STEP, requests[id_], found[id_], self.recogniser)
        return found
