"""Speech items in which an engine reads a sentence, and then reads it as it should be edited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from earmark.audio.edits import Gain, Join, converted
from earmark.audio.errors import UnreadableAudio
from earmark.audio.recipe import Recipe
from earmark.audio.samples import to_frames
from earmark.audio.store import ClipPlan, ClipStore
from earmark.audio.synthesis import Silence
from earmark.benchmark.planned import Assignment, PlannedItem
from earmark.builders.builder import PlanContext
from earmark.builders.scenes.stems import softened
from earmark.core.digests import digest_of
from earmark.core.errors import InputError, counted
from earmark.corpora.corpus import MissingCorpus
from earmark.models.model import ModelUnavailableError
from earmark.models.speech.synthesiser import AnyEngine, SpeechRequest, Synthesiser
from earmark.models.transcribing import recogniser_for, transcribe_files
from earmark.suites.mmae.builder.made_edits import (
    MadeEdit,
    MadeEdits,
    Unfit,
    in_earlier_order,
    in_turn,
)
from earmark.suites.mmae.builder.speech.scripts import CHANGE_VOICE, SpeechScript, write_script
from earmark.suites.mmae.builder.speech.sentences import BUILT_IN, WORD_EDITS, Frame, read_frames
from earmark.suites.mmae.measuring.speech_checks import words_in

#: How many sentences are tried for one item.
_ATTEMPTS = 8
_MARGIN_S = 0.3
_GAIN_DB = -6
_USUAL_SENTENCE_S = 3.5


class _Spoken(Assignment):
    #: The digest of the voices and their settings.
    speech: str | None = None
    style: str | None = None
    #: The digest of its line in the manifest's `sentences`.
    line: str | None = None


@dataclass(frozen=True)
class SpokenSentences:
    task: MadeEdits
    speech: AnyEngine
    recogniser: str | None
    sentences: Path | None

    def items(self, count: int, context: PlanContext) -> list[PlannedItem]:
        # A server may not produce the same audio twice, so the last build's items are kept.
        lines = set(map(self._line, self._frames))
        valid = [
            item
            for item, made in zip(context.pinned, map(_Spoken.of, context.pinned), strict=True)
            if made.line in lines and made.replace(line=None) == self._assignment
        ]
        kept = [item for item in valid if item.id not in context.services.lacking_sources]
        items, kinds = {item.id: item for item in kept[:count]}, dict[str, str]()
        cells = in_turn(context.task, self._kinds(context))
        while len(items) + len(kinds) < count:
            id_, kind = next(cells)
            kinds |= {} if id_ in items else {id_: kind}
        wanted = context.worth_planning([*items, *kinds])
        try:
            new = self._new_items({id_: kinds[id_] for id_ in kinds if id_ in wanted}, context)
        except (ModelUnavailableError, InputError) as error:  # the other tasks can still be built
            raise MissingCorpus(str(error)) from error
        if self.recogniser is None:
            context.note("no recogniser checked that the speech has the intended words")
        return in_earlier_order([*items.values(), *(new[i] for i in kinds if i in new)], context)

    @cached_property
    def _frames(self) -> Sequence[Frame]:
        return read_frames(self.sentences or BUILT_IN)

    @cached_property
    def _assignment(self) -> _Spoken:
        voices = [self.speech.identity(voice) for voice in self.speech.voices]
        speech = digest_of([voices, float(self.speech.speed), self.task.rate_hz, self.recogniser])
        return _Spoken(speech=speech, style=self.task.style())

    def _line(self, frame: Frame) -> str | None:
        """So an item stays while its own sentence does, whatever happens to the other lines."""
        written = [(slot.words, slot.mark, slot.is_optional) for slot in frame]
        return digest_of(written)[:16] if self.sentences else None

    def _kinds(self, context: PlanContext) -> list[str]:
        kinds = list(WORD_EDITS)
        if len(self.speech.voices) > 1:
            kinds.insert(3, CHANGE_VOICE)  # after the three simple edits of a word
        else:
            context.note("no item changes the voice, because `speech.voices` has only one")
        return kinds

    def _new_items(self, kinds: Mapping[str, str], context: PlanContext) -> dict[str, PlannedItem]:
        """An item whose sentence is not spoken clearly gets another sentence."""
        synthesiser = Synthesiser(self.speech, context.services.cache, context.services.workers)
        items: dict[str, PlannedItem] = {}
        faults: dict[str, str] = {}
        for attempt in range(_ATTEMPTS):
            scripts = {}
            for id_ in (id_ for id_ in kinds if id_ not in items):
                try:
                    scripts[id_] = self._script(id_, kinds[id_], attempt, context)
                except Unfit as need:
                    faults[id_] = f"there was a lack of {need}"
            requests = {request for script in scripts.values() for request in script.requests}
            spoken = self._spoken(sorted(requests), synthesiser, context) if requests else {}
            for id_, script in scripts.items():
                results = [spoken[request] for request in script.requests]
                clips = [each for each in results if not isinstance(each, str)]
                if len(clips) == len(results):
                    items[id_] = self._item(id_, script, clips, context.task)
                else:
                    faults[id_] = next(each for each in results if isinstance(each, str))
        for id_ in sorted(faults.keys() - items.keys()):
            reason = f"{_ATTEMPTS} sentences were tried. In the last, {faults[id_]}"
            context.leave_out(id_, f"{reason}. Try another voice, recogniser or sentence", "undone")
        if redrawn := len(faults.keys() & items.keys()):
            context.note(
                f"{counted(redrawn, 'item')} got another sentence, because the first was not "
                "heard as it was written"
            )
        return items

    def _script(self, id_: str, kind: str, attempt: int, context: PlanContext) -> SpeechScript:
        generator, voices = context.random(id_, attempt), self.speech.voices
        shuffled, phrasing = generator.sample(voices, len(voices)), self.task.phrasing(id_, context)
        return write_script(kind, self._frames, shuffled, generator, phrasing)

    def _spoken(
        self, requests: list[SpeechRequest], synthesiser: Synthesiser, context: PlanContext
    ) -> Mapping[SpeechRequest, ClipPlan | str]:
        """For each request, its clip or the reason why there is none that can be used."""
        if context.services.dry_run:
            context.note(f"would speak at least {counted(len(requests), 'sentence')}")
            return {request: self._clip(self._stand_in(n)) for n, request in enumerate(requests)}
        failures = synthesiser.record(requests)
        faults = {each: f"the speech engine failed: {why}" for each, why in failures.items()}
        paths = {each: synthesiser.path(each) for each in requests if each not in failures}
        spans, clips = context.services.sources.probe(paths.values()), {}
        for request, path in paths.items():
            if isinstance(span := spans[path], UnreadableAudio):
                faults[request] = str(span)
            else:
                clips[request] = self._clip(span)
        return {**clips, **faults, **self._mishearings(clips, context)}

    def _mishearings(
        self, clips: Mapping[SpeechRequest, ClipPlan], context: PlanContext
    ) -> dict[SpeechRequest, str]:
        """The recogniser gets the finished clips, so that as a judge it will hear the same."""
        if self.recogniser is None:
            return {}
        services = context.services
        recogniser = recogniser_for(self.recogniser, services.cache, services.replies)
        store = ClipStore(services.cache, services.workers)
        unrendered = [clip for clip in clips.values() if store.find(clip) is None]
        for result in store.render(unrendered, services.sources.locations).values():
            if isinstance(result, UnreadableAudio):
                raise result
        replies = transcribe_files(map(store.path, clips.values()), recogniser)
        faults = {}
        for request, clip in clips.items():
            reply = replies[store.path(clip)]
            if reply.error:
                faults[request] = f"the recogniser failed: {reply.error}"
            elif words_in(reply.text) != words_in(request.text):
                faults[request] = f'"{request.text}" was heard as "{reply.text}"'
        return faults

    def _stand_in(self, number: int) -> Recipe:
        """For a dry run. The lengths differ, so that each stand-in counts as a clip of its own."""
        frames = to_frames(_USUAL_SENTENCE_S / self.speech.speed, self.task.rate_hz)
        return Silence(rate_hz=self.task.rate_hz, frames=frames + number)

    def _item(
        self, id_: str, script: SpeechScript, clips: list[ClipPlan], task: str
    ) -> PlannedItem:
        *inputs, target = clips
        edit = MadeEdit(
            instructions=script.instructions,
            inputs=inputs,
            target=target,
            rubrics=script.rubrics,
            details=script.details,
            modality="speech",
            complexity=script.complexity,
            waveform="free",
        )
        return edit.item(id_, task).replace(
            assignment=self._assignment.replace(line=self._line(script.frame))
        )

    def _clip(self, speech: Recipe) -> ClipPlan:
        margin = Silence(rate_hz=self.task.rate_hz, frames=to_frames(_MARGIN_S, self.task.rate_hz))
        sentence = Gain(of=softened(converted(speech, self.task.rate_hz, 1)), gain_db=_GAIN_DB)
        return ClipPlan(recipe=Join(parts=(margin, sentence, margin)))
