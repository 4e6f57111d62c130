"""Checks that measure the answer from the audio, without knowing how the audio was made."""

from collections.abc import Iterator
from importlib import metadata

from pydantic import Field

from earmark.audio.decode import read_samples
from earmark.audio.errors import UnreadableAudio
from earmark.benchmark.item import Item
from earmark.benchmark.suite import Addressed
from earmark.benchmark.witness import Sound, Witness
from earmark.core.digests import digest_of
from earmark.core.errors import counted
from earmark.core.plugins import loaded
from earmark.core.records import Settings
from earmark.models.prompt import AudioPart, Reply
from earmark.models.transcribing import transcribe
from earmark.qa.check import Check
from earmark.qa.files import AudioFile
from earmark.qa.findings import Finding
from earmark.qa.wording import quoted, some_of

#: Raise this when a witness measures something new.
_MEASURES_VERSION = 3


class SignalWitness(Check):
    """A procedural item whose answer contradicts what plain signal processing measures."""

    SEVERITY = "error"
    NEEDS_AUDIO = True

    def findings(self) -> Iterator[Finding]:
        if (address := self.subject.benchmark.suite.witness) is None:
            return
        witness, audio, jobs, items = loaded(address), self.subject.audio, {}, []
        for item in filter(witness.covers, self.subject.items):
            references = [(item.references or {})[name] for name in witness.references(item)]
            clips = (*item.audio, *references)
            if item.audio and all(clip.path in audio.files for clip in clips):
                files = [audio.files[clip.path] for clip in clips]
                question = witness.question(item)
                cache_key = digest_of([question, item.choices, [file.sha256 for file in files]])
                jobs[cache_key] = (address, question, item.choices, files)
                items.append((cache_key, item))
        kind = f"witness/{_MEASURES_VERSION}/{metadata.version('earmark')}"
        hearings = dict(audio.computed(kind, _listen, jobs, "Measuring answers"))
        undecided = 0
        for cache_key, item in items:
            if isinstance(hearings[cache_key], UnreadableAudio) or not hearings[cache_key][1]:
                undecided += 1
                continue
            evidence, possible = hearings[cache_key]
            if item.answer not in possible:
                yield self.finding(
                    f"The answer is {quoted(item.answer or '')}, but {evidence}, which means "
                    f"{some_of(map(quoted, possible))}. Build it again, or correct the answer.",
                    [item],
                )
        if items:
            self.remark = (
                f"it could measure the answer for {len(items) - undecided:,} of "
                f"{counted(len(items), 'procedural item')}"
            )


def _listen(
    job: tuple[Addressed[Witness], str, tuple[str, ...], list[AudioFile]],
) -> tuple[str, tuple[str, ...]]:
    witness, question, choices, files = job
    sounds = [Sound(*read_samples(file.path)) for file in files]
    hearing = loaded(witness).listen(question, choices, sounds)
    return (hearing.evidence, hearing.possible) if hearing else ("", ())


class Transcript(Check):
    """A transcript, or a text that was to be spoken, that a recogniser does not hear."""

    NEEDS_AUDIO = True

    class Options(Settings):
        #: A clip that is heard with a lower word accuracy is reported.
        least_word_accuracy: float = Field(0.7, ge=0, le=1)

    def obstacle(self) -> str | None:
        return super().obstacle() if self.subject.recogniser else "no --recogniser"

    def findings(self) -> Iterator[Finding]:
        from earmark.language.word_accuracy import word_accuracy

        cases: dict[tuple[tuple[AudioPart, ...], str], list[Item]] = {}
        for item in self.subject.items:
            parts = [AudioPart(f.path, f.sha256) for _, f in self.subject.audio.heard(item)]
            if parts and (text := self._spoken_text(item)):
                cases.setdefault((tuple(parts), text), []).append(item)
        failed: list[Item] = []
        replies = self._transcribed([parts for parts, _ in cases])
        for ((_, text), items), reply in zip(cases.items(), replies, strict=True):
            if reply.error is not None:
                failed += items
                reason = reply.error
            elif (accuracy := word_accuracy(text, reply.text)) < self.options.least_word_accuracy:
                yield self.finding(
                    f"The recogniser's word accuracy is only {accuracy:.0%}: it heard "
                    f"{quoted(reply.text)} for {quoted(text)}. Listen, and correct the text.",
                    items,
                )
        if failed:
            yield self.finding(
                f"{counted(len(failed), 'transcript')} could not be checked, such as that of "
                f"{failed[-1].id} ({reason}). Fix the cause and run the command again to resume.",
                severity="error",
            )
        self.remark = f"{counted(len(cases), 'text')} to compare"

    def _transcribed(self, recordings: list[tuple[AudioPart, ...]]) -> list[Reply]:
        if not (recordings and (runner := self.subject.recogniser)):
            return []
        runner.model.check_ready()
        return transcribe(recordings, runner)

    def _spoken_text(self, item: Item) -> str | None:
        if item.kind == "transcript":
            return item.answer
        return self.subject.traits(item).spoken_text
