"""Judging one item's edited clip: by a model's votes, or by measurement."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from earmark.audio.edits import Span
from earmark.audio.errors import UnreadableAudio
from earmark.audio.samples import to_frames
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.editing import judged_rubrics
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.rubrics.audio_references import (
    OUTPUT,
    AudioReference,
    clips_named,
    input_names,
    references_in,
)
from earmark.benchmark.rubrics.rubric import RubricQuestion
from earmark.core.errors import InputError
from earmark.core.parallel import Workers
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.scoring.results import Result
from earmark.models.prompt import AudioPart, Prompt, Reply
from earmark.models.runner import Runner
from earmark.models.transcribing import recogniser_for, transcribe_files
from earmark.suites.mmae.details import is_spoken
from earmark.suites.mmae.measuring.signal_checks import check_edit
from earmark.suites.mmae.scoring.verdicts import Attempt, RubricVerdict
from earmark.suites.mmae.scoring.voting import Voting

_NO_CHECK = "a rubric has no signal check; judge with a model, or use --option task=procedural"


def clip_paths(item: Item, edited: Path, locate: Callable[[Clip], Path]) -> dict[str, Path]:
    """Return the clips by the names that rubrics use. The inputs are always the benchmark's own."""
    inputs = zip(input_names(len(item.audio)), map(locate, item.audio), strict=True)
    return {**dict(inputs), OUTPUT: edited}


def without_a_clip(item: Item, reason: str) -> list[RubricVerdict]:
    rubrics = judged_rubrics(item).items()
    return [RubricVerdict(id_, rubric, due=0, errors=[reason]) for id_, rubric in rubrics]


def transcripts_of(results: Sequence[Result], recogniser: str, judge: Runner) -> dict[Path, Reply]:
    """Transcribe the edits of speech items. Without such edits, no recogniser is loaded."""
    edited = (r.reply.audio for r in results if r.reply and is_spoken(r.item))
    paths = [Path(path) for path in edited if path]
    if not paths:
        return {}
    return transcribe_files(paths, recogniser_for(recogniser, judge.cache, judge.store))


def measured(
    benchmark: Benchmark, item: Item, edited: Path, heard: Reply | None = None
) -> list[RubricVerdict]:
    """`heard` is the recogniser's reply, for a speech item."""
    transcript, fault = heard.text if heard else None, _NO_CHECK
    if heard and heard.error:
        transcript, fault = None, f"the recogniser failed: {heard.error}"
    try:
        measurements = check_edit(benchmark, item, edited, transcript)
    except (UnreadableAudio, InputError) as error:
        measurements, fault = {}, str(error)

    def verdict(id_: str, rubric: RubricQuestion) -> RubricVerdict:
        if id_ not in measurements:
            return RubricVerdict(id_, rubric, due=1, errors=[fault])
        passes, evidence = measurements[id_]
        choices = [f"A. {rubric.right_choice}", "B. Anything else"]
        attempt = Attempt(choices, "A", "A" if passes else "B", int(passes), evidence)
        return RubricVerdict(id_, rubric, due=1, attempts=1, details=[attempt])

    return [verdict(*each) for each in judged_rubrics(item).items()]


@dataclass(frozen=True)
class ModelJudge:
    benchmark: Benchmark
    voting: Voting

    async def verdicts(self, item: Item, paths: Mapping[str, Path]) -> list[RubricVerdict]:
        verdicts = []
        for id_, rubric in judged_rubrics(item).items():
            verdicts.append(verdict := RubricVerdict(id_, rubric, due=self.voting.options.votes))
            try:
                audio = [part for pair in self._labelled(rubric, paths) for part in pair]
            except UnreadableAudio as error:
                verdict.errors.append(f"an input clip is unusable: {error}")
            else:
                await self.voting.vote(item.id, verdict, audio)
        return verdicts

    def _labelled(
        self, rubric: RubricQuestion, paths: Mapping[str, Path]
    ) -> Iterator[tuple[str, str | AudioPart]]:
        if self.voting.options.no_audio:
            yield "The audio is not available. ", "Choose the option that is most likely right."
            return
        cache = self.voting.runner.cache
        cuts = references_in(rubric) if self.voting.options.cut_slices else []
        for name in filter(paths.__contains__, clips_named(rubric)):
            if not paths[name].is_file():
                raise UnreadableAudio(paths[name], "it does not exist")
            whole = AudioPart(paths[name], cache.file_digest(paths[name]))
            for reference in [cut for cut in cuts if cut.clip == name] or [AudioReference(name)]:
                yield f"{reference}: ", self._cut(whole, reference) if reference.is_slice else whole

    def _cut(self, whole: AudioPart, reference: AudioReference) -> str | AudioPart:
        rate_hz, _, frames = whole.shape
        first, last = (to_frames(at_s, rate_hz) for at_s in reference.window_s(frames / rate_hz))
        if first == last:
            return f"(nothing, because the clip lasts only {whole.shape.duration_s:.1f} s)"
        playback = Playback(self.benchmark, self.voting.runner.cache, Workers(1), listens=True)
        part = playback.derived(whole, partial(Span.cut, start_frame=first, frames=last - first))
        playback.prepare([Prompt((part,))])
        return part
