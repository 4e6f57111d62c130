"""Reading passages aloud: choosing voices, estimating lengths, and checking the speech."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic import Field

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.store import ClipPlan
from earmark.benchmark.item import Tag
from earmark.builders.builder import PlanContext
from earmark.core.digests import digest_of
from earmark.core.errors import InputError, counted
from earmark.core.records import Settings
from earmark.corpora.corpus import MissingCorpus
from earmark.corpora.passages import Passage
from earmark.language.word_accuracy import word_accuracy
from earmark.models.model import ModelUnavailableError
from earmark.models.prompt import AudioPart
from earmark.models.speech.engine import Engine
from earmark.models.speech.synthesiser import SpeechRequest, Synthesiser
from earmark.models.speech.text import for_speech
from earmark.models.transcribing import DEFAULT_RECOGNISER, recogniser_for, transcribe
from earmark.suites.audiomarathon.builder.assignments import Narrated
from earmark.suites.audiomarathon.builder.concatenation import prepared_parts
from earmark.suites.audiomarathon.builder.settings import CorpusTask

# Speaking rates in UTF-8 bytes, which predict the duration better than characters in any script.
_USUAL_BYTES_PER_S, _SLOWEST_BYTES_PER_S, _FASTEST_BYTES_PER_S = 16, 8, 35
_ESTIMATE_RATE_HZ = 22050
_MOST_NAMED = 10


class SpeechCheck(Settings):
    #: The recogniser.
    model: str = DEFAULT_RECOGNISER
    #: Its server, if it has one.
    base_url: str | None = None
    #: A passage with a higher word error rate gets the tag `speech: strays`.
    max_word_error: float = Field(0.1, ge=0, le=1)


@dataclass(frozen=True)
class Narration:
    passage: Passage
    script: SpeechRequest
    #: A digest of everything that the clip and its check depend on.
    signature: str
    clip: ClipPlan
    #: `faithful` or `strays`, if a speech recogniser has checked the clip.
    verdict: Tag | None = None

    @property
    def duration_s(self) -> float:
        return self.clip.recipe.shape.duration_s


class Narrator:
    def __init__(
        self, task: CorpusTask, engine: Engine, check: SpeechCheck | None, context: PlanContext
    ) -> None:
        self._task = task
        self._engine = engine
        self._check = check
        self._context = context
        self._synthesiser = Synthesiser(engine, context.services.cache, context.services.workers)
        lost = {i.group for i in context.pinned if i.id in context.services.lacking_sources}
        self._previous = {item.group: item for item in context.pinned if item.group not in lost}
        #: In a dry run, the estimated length of each passage that would be synthesised.
        self.estimated_s: list[float] = []

    def could_last(self, passage: Passage, min_s: float, max_s: float) -> bool:
        """Whether the speech could fit the limits with some voice.

        If not, it is not synthesised.
        """
        size = len(for_speech(passage.text).encode()) / self._engine.speed
        return size / _SLOWEST_BYTES_PER_S >= min_s and size / _FASTEST_BYTES_PER_S <= max_s

    def narrate(self, passages: Sequence[Passage]) -> list[Narration]:
        """A server may not produce the same audio twice, so the last build's clips are kept."""
        scripts = {p.name: SpeechRequest(self._voice_of(p), for_speech(p.text)) for p in passages}
        signatures = {name: self._signature(script) for name, script in scripts.items()}
        kept = {
            name: item
            for name, item in self._previous.items()
            if name in scripts and Narrated.of(item).speech == signatures[name]
        }
        clips = self._clips({name: scripts[name] for name in scripts if name not in kept})
        clips |= {name: item.audio[0] for name, item in kept.items()}
        verdicts = {name: item.tags.get("speech") for name, item in kept.items()}
        return [
            Narration(passage, scripts[name], signatures[name], clips[name], verdicts.get(name))
            for passage in passages
            if (name := passage.name) in clips
        ]

    def checked(self, narrations: Sequence[Narration]) -> Sequence[Narration]:
        check, context = self._check, self._context
        if check is None:
            return narrations
        unchecked = [narration for narration in narrations if narration.verdict is None]
        if context.services.dry_run:
            context.note(f"{check.model} would check {counted(len(unchecked), 'passage')}")
            return narrations
        verdicts = dict(self._verdicts(unchecked, check))
        narrations = [
            replace(n, verdict=n.verdict or verdicts.get(n.passage.name)) for n in narrations
        ]
        strays = [n.passage.name for n in narrations if n.verdict == "strays"]
        context.note(
            f"{len(strays):,} of {counted(len(narrations), 'passage')} read back with over "
            f"{check.max_word_error:.0%} word error"
            + (f", tagged `speech: strays`: {', '.join(strays[:_MOST_NAMED])}" if strays else "")
        )
        return narrations

    def _clips(self, scripts: Mapping[str, SpeechRequest]) -> dict[str, ClipPlan]:
        services, synthesiser = self._context.services, self._synthesiser
        failures = {} if services.dry_run else self._record(scripts.values())
        probed = services.sources.probe(
            map(synthesiser.path, filter(synthesiser.has, scripts.values()))
        )
        spans = {}
        for name, script in scripts.items():
            span = probed.get(synthesiser.path(script))
            if script in failures or isinstance(span, UnreadableAudio):
                reason = f"it could not be spoken: {failures.get(script, span)}"
                self._context.leave_out(name, reason, "undone")
            else:
                spans[name] = span or self._estimate(script)
        prepared = prepared_parts(spans.values(), self._task, self._context)
        return {
            name: ClipPlan(recipe=prepared[span], encoding=self._task.encoding, sources=(name,))
            for name, span in spans.items()
        }

    def _record(self, scripts: Iterable[SpeechRequest]) -> dict[SpeechRequest, str]:
        try:
            return self._synthesiser.record(scripts)
        except (ModelUnavailableError, InputError) as error:  # the other tasks can still be built
            raise MissingCorpus(str(error)) from error

    def _verdicts(
        self, unchecked: Sequence[Narration], check: SpeechCheck
    ) -> Iterator[tuple[str, str]]:
        self._record(narration.script for narration in unchecked)  # in case the cache lost some
        services = self._context.services
        recogniser = recogniser_for(check.model, services.cache, services.replies, check.base_url)
        replies = transcribe(([self._audio_of(each)] for each in unchecked), recogniser)
        for narration, reply in zip(unchecked, replies, strict=True):
            name = narration.passage.name
            if reply.error:
                self._context.leave_out(f"the check of {name}", reply.error, "undone")
            else:
                word_error = 1 - word_accuracy(narration.script.text, reply.text)
                yield name, "strays" if word_error > check.max_word_error else "faithful"

    def _signature(self, script: SpeechRequest) -> str:
        settings = {"rate_hz", "channels", "encoding", "loudness_lufs", "check"}
        return digest_of([self._synthesiser.key(script), self._task.model_dump(include=settings)])[
            :16
        ]

    def _voice_of(self, passage: Passage) -> str:
        """Choose by rank, so that adding a passage or a voice changes few other passages."""
        return min(
            self._engine.voices,
            key=lambda voice: self._context.rank("voice", passage.name, voice_name(voice)),
        )

    def _estimate(self, script: SpeechRequest) -> Span:
        self.estimated_s.append(len(script.text.encode()) / self._engine.speed / _USUAL_BYTES_PER_S)
        return Span(
            digest=self._synthesiser.key(script),
            rate_hz=_ESTIMATE_RATE_HZ,
            channels=1,
            start_frame=0,
            frames=round(self.estimated_s[-1] * _ESTIMATE_RATE_HZ),
        )

    def _audio_of(self, narration: Narration) -> AudioPart:
        return AudioPart(self._synthesiser.path(narration.script), narration.clip.recipe_sha256)


def voice_name(voice: str) -> str:
    """The voice's name without the folder of a local model, which differs between machines."""
    return voice.replace("\\", "/").rpartition("/")[2].replace(".onnx", "")
