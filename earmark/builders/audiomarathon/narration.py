"""Passages read aloud: their voices, their lengths, and whether the speech keeps to the text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import Field

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.builders.builder import PlanContext
from earmark.core.errors import InputError, counted
from earmark.core.records import Settings
from earmark.core.words import word_accuracy
from earmark.corpora.corpus import MissingCorpus
from earmark.corpora.passages import Passage
from earmark.models.model import ModelSettings, ModelUnavailableError, load_model
from earmark.models.prompt import AudioPart, Prompt
from earmark.models.runner import Pace, Runner
from earmark.models.speech.engine import Engine
from earmark.models.speech.speaking import Script, Studio
from earmark.models.speech.text import for_speech

# Of UTF-8, because its bytes follow speaking time in any script better than characters do.
_USUAL_BYTES_PER_S, _SLOWEST_BYTES_PER_S, _FASTEST_BYTES_PER_S = 16, 8, 35
_ESTIMATE_RATE_HZ = 22050
_MOST_NAMED = 10


class SpeechCheck(Settings):
    model: str = "whisper:openai/whisper-small"
    base_url: str | None = None
    max_word_error: float = Field(0.1, ge=0, le=1)


@dataclass(frozen=True)
class Narration:
    passage: Passage
    script: Script
    span: Span


class Narrator:
    def __init__(self, engine: Engine, context: PlanContext) -> None:
        self._engine = engine
        self._context = context
        self._studio = Studio(engine, context.services.cache, context.services.workers)
        #: In a dry run, the speech that is yet to be made.
        self.estimated_s: list[float] = []

    def could_last(self, passage: Passage, min_s: float, max_s: float) -> bool:
        """Whether any voice might bring it within the limits. If not, it is not worth speaking."""
        size = len(for_speech(passage.text).encode()) / self._engine.speed
        return size / _SLOWEST_BYTES_PER_S >= min_s and size / _FASTEST_BYTES_PER_S <= max_s

    def narrate(self, passages: Sequence[Passage]) -> Iterator[Narration]:
        services, studio = self._context.services, self._studio
        scripts = [
            Script(self._voice_of(passage), for_speech(passage.text)) for passage in passages
        ]
        try:
            failures = {} if services.dry_run else studio.record(scripts)
        except (ModelUnavailableError, InputError) as error:  # the other tasks can still be built
            raise MissingCorpus(str(error)) from error
        spans = services.sources.probe(map(studio.path, filter(studio.has, scripts)))
        for passage, script in zip(passages, scripts, strict=True):
            span = spans.get(studio.path(script))
            if script in failures or isinstance(span, UnreadableAudio):
                reason = f"it could not be spoken: {failures.get(script, span)}"
                self._context.leave_out(passage.name, reason, "undone")
            else:
                yield Narration(passage, script, span or self._estimate(script))

    def verdicts(self, narrations: Sequence[Narration], check: SpeechCheck) -> dict[str, str]:
        """By passage: `faithful` or `strays`, as a recogniser hears it."""
        context = self._context
        if context.services.dry_run:
            context.note(f"{check.model} would check {counted(len(narrations), 'passage')}")
            return {}
        settings = ModelSettings(base_urls=(check.base_url,) if check.base_url else ())
        runner = Runner(load_model(check.model, settings), context.services.cache, Pace())
        replies = runner.run(runner.ask, list(map(self._dictation, narrations)), "Checking speech")
        verdicts, strays = {}, []
        for narration, reply in zip(narrations, replies, strict=True):
            name = narration.passage.name
            if reply.error:
                context.leave_out(f"the check of {name}", reply.error, "undone")
            elif (
                error := 1 - word_accuracy(narration.script.text, reply.text)
            ) > check.max_word_error:
                verdicts[name] = "strays"
                strays.append(f"{name} ({error:.0%})")
            else:
                verdicts[name] = "faithful"
        context.note(
            f"{len(strays):,} of {counted(len(verdicts), 'passage')} read back with over "
            f"{check.max_word_error:.0%} word error"
            + (f", tagged `speech: strays`: {', '.join(strays[:_MOST_NAMED])}" if strays else "")
        )
        return verdicts

    def _voice_of(self, passage: Passage) -> str:
        """By rank, so that a new passage changes no other's voice, and a new voice only a few."""
        return min(
            self._engine.voices,
            key=lambda voice: self._context.rank("voice", passage.name, voice_name(voice)),
        )

    def _estimate(self, script: Script) -> Span:
        self.estimated_s.append(len(script.text.encode()) / self._engine.speed / _USUAL_BYTES_PER_S)
        return Span(
            sha256=self._studio.key(script),
            rate_hz=_ESTIMATE_RATE_HZ,
            channels=1,
            start_frame=0,
            frames=round(self.estimated_s[-1] * _ESTIMATE_RATE_HZ),
        )

    def _dictation(self, narration: Narration) -> Prompt:
        audio = AudioPart(self._studio.path(narration.script), narration.span.sha256)
        return Prompt((audio, "Write down every word spoken, and nothing else."))


def voice_name(voice: str) -> str:
    """Without the folder of a local model, which differs from machine to machine."""
    return voice.replace("\\", "/").rpartition("/")[2].replace(".onnx", "")
