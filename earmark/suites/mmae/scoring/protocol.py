"""How editing items are asked, judged and scored."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from pydantic import JsonValue

from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.difficulty import GRADES
from earmark.benchmark.editing import judged_rubrics
from earmark.benchmark.item import Clip, Item
from earmark.benchmark.rubrics.audio_references import clips_named, input_names
from earmark.core.errors import InputError, counted
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.scoring.metrics import Metric, Slice, mean_metric, slices
from earmark.evaluate.scoring.population import item_count
from earmark.evaluate.scoring.results import Outcome, Result, RubricOutcome, Scorer, Trial
from earmark.models.model import Model
from earmark.models.prompt import AudioPart, Prompt, Reply
from earmark.models.runner import Runner
from earmark.report.blocks import Section
from earmark.suites.mmae.scoring import judging
from earmark.suites.mmae.scoring.judge_prompt import read_judge_prompt
from earmark.suites.mmae.scoring.official_files import FILE_NAMES, Sample, write_upstream_files
from earmark.suites.mmae.scoring.options import MmaeOptions, selected, terms_of
from earmark.suites.mmae.scoring.published import PUBLISHED
from earmark.suites.mmae.scoring.verdicts import METRICS, RubricVerdict, item_scores
from earmark.suites.mmae.scoring.voting import Voting

#: The judge that measures instead of listening.
SIGNAL = "signal"

_SLICES = ("task", "modality", "complexity", "operation", "waveform")
_MOST_NAMED = 10
_VERDICT_TEXTS = {1: "passed", 0: "failed", None: "not judged"}


class MmaeProtocol(Protocol):
    OPTIONS = MmaeOptions
    HAS_JUDGE = True
    options: MmaeOptions
    _was_measured = False

    def __init__(
        self,
        benchmark: Benchmark,
        options: MmaeOptions,
        locate: Callable[[Clip], Path] | None = None,
    ) -> None:
        """`locate` finds an input's file, if that is not simply within the benchmark."""
        self._locate = locate or benchmark.audio_path
        self._positions = {item.id: index for index, item in enumerate(benchmark.items)}
        super().__init__(selected(benchmark, options, self._locate), options)
        self._judge_prompt, self._prompt_sha256 = read_judge_prompt(options.prompt)
        #: By item id and variant, once judged.
        self.samples: dict[tuple[str, str], Sample] = {}

    def prompt(self, item: Item, choices: Sequence[str], playback: Playback) -> Prompt:
        parts: list[str | AudioPart] = []
        for turn in item.turns or ():
            parts += [*(playback.original(item.audio[i]) for i in turn.audio), turn.instruction]
        return Prompt(tuple(parts), is_edit=True)

    def grade(self, trial: Trial, reply: Reply | None) -> Result:
        outcome: Outcome = "missing" if reply is None else "answered" if reply.audio else "failed"
        return Result(trial, reply, outcome)

    def can_judge(self, items: Sequence[Item]) -> bool:
        return any(map(judged_rubrics, items))

    def prepare_judging(self, judge: Model) -> dict[str, JsonValue]:
        name, items = self.benchmark.name, self.benchmark.items
        rubrics = [rubric for item in items for rubric in judged_rubrics(item).values()]
        if not rubrics:
            raise InputError(f"{name} has no rubrics yet. Write or draft them, or omit --judge.")
        if judge.spec == SIGNAL:
            if self.options.no_audio:
                raise InputError("`signal` cannot judge without the audio. Give a model instead.")
            if not any(rubric.check for rubric in rubrics):
                raise InputError(
                    f"{name} has no signal checks; only procedural items do. Give a model that "
                    "hears audio as the judge, such as openai:NAME."
                )
            return {}
        if not judge.GIVES_TEXT:
            raise InputError(f"{judge.spec} edits audio, and cannot judge it.")
        inputs = [self._locate(clip) for item in items for clip in item.audio]
        if inputs and not any(path.is_file() for path in inputs):
            raise InputError(
                f"The judge needs the benchmark's input clips, but none is there (such as "
                f"{inputs[0]}). Put them in place."
            )
        return {"prompt_sha256": self._prompt_sha256}

    def judge(self, results: Sequence[Result], judge: Runner) -> Sequence[Result]:
        self._was_measured = judge.model.spec == SIGNAL
        model_judge = judging.ModelJudge(
            self.benchmark, Voting(judge, self._judge_prompt, self.options)
        )

        to_transcribe = results if self._was_measured else ()
        heard = judging.transcripts_of(to_transcribe, self.options.recogniser, judge)

        async def judged(result: Result) -> Result:
            item, paths = result.item, {}
            if not (edited := result.reply and result.reply.audio):
                verdicts = judging.without_a_clip(item, "missing_prediction")
            else:
                paths = judging.clip_paths(item, Path(edited), self._locate)
                if self._was_measured:
                    verdicts = judging.measured(
                        self.benchmark, item, Path(edited), heard.get(Path(edited))
                    )
                else:
                    verdicts = await model_judge.verdicts(item, paths)
            self.samples[_key(result)] = Sample(self._positions[item.id], item, paths, verdicts)
            return _with_verdicts(result, verdicts)

        return judge.run(judged, results, "Judging the edits")

    def metrics(self, results: Sequence[Result]) -> Iterator[Metric]:
        judged = [result for result in results if _key(result) in self.samples]
        for scorer in get_args(Scorer):
            scores = {key: item_scores(each.verdicts, scorer) for key, each in self.samples.items()}
            for slice_, members in _slices(judged):
                for name in METRICS:
                    known = [(r, scores[_key(r)]) for r in members if name in scores[_key(r)]]
                    if scored := [(result, each[name]) for result, each in known]:
                        yield mean_metric(name, scorer, slice_, scored)

    def notes(self, results: Sequence[Result]) -> Iterator[str]:
        if not self.samples:
            yield (
                "The edits were stored, but nothing is scored without a judge. Run the command "
                "again with --judge signal, for procedural items, or --judge openai:NAME."
            )
            return
        if self.options.no_audio:
            yield "The judge got no audio, so these scores say nothing about the edits."
        verdicts = [verdict for sample in self.samples.values() for verdict in sample.verdicts]
        if unjudged := sum(not verdict.is_settled for verdict in verdicts):
            yield (
                f"The judge gave no verdict on {unjudged:,} of {counted(len(verdicts), 'rubric')}. "
                "They are left out of the scores, and their items out of the exact-match rate."
            )
        cases = {
            "There is no usable output, so every rubric fails, for {}": [
                r.item for r in results if r.outcome != "answered"
            ],
            "The scores leave out {} without rubrics": [
                r.item for r in results if not judged_rubrics(r.item)
            ],
            "A rubric names a clip that does not exist in {}": [
                r.item for r in results if _names_an_absent_clip(r.item)
            ],
        }
        for sentence, items in cases.items():
            if items := list({item.id: item for item in items}.values()):
                ids = [item.id for item in items[:_MOST_NAMED]] + ["..."] * bool(
                    items[_MOST_NAMED:]
                )
                yield f"{sentence.format(counted(len(items), 'item'))}: {', '.join(ids)}."
        if any(result.outcome == "missing" for result in results):
            yield "To score only a subset, select it, as with --option complexity=single."

    def sections(self, results: Sequence[Result], metrics: Sequence[Metric]) -> Iterable[Section]:
        if metrics and all(result.item.task == "collected" for result in results):
            yield PUBLISHED.section(metrics, is_folded=item_count(results) != PUBLISHED.items)

    def facets(self, result: Result) -> dict[str, str]:
        if "emr" not in result.further_scores:
            return {}
        return {"exact match": "yes" if result.further_scores["emr"] else "no"}

    def write_files(self, folder: Path, results: Sequence[Result]) -> None:
        for name in FILE_NAMES:
            (folder / name).unlink(missing_ok=True)
        # Those files hold one edit for each item, which is the first if there are several.
        if first := [each for (_, variant), each in self.samples.items() if not variant]:
            write_upstream_files(folder, first)


def _key(result: Result) -> tuple[str, str]:
    return result.item.id, result.trial.variant


def _with_verdicts(result: Result, verdicts: Sequence[RubricVerdict]) -> Result:
    scores = item_scores(verdicts, "strict")
    faults = Counter(each.errors[-1] for each in verdicts if not each.is_settled and each.errors)
    return replace(
        result,
        score=scores.get("emr", 0),
        official_score=item_scores(verdicts, "official").get("emr") if "emr" in scores else None,
        further_scores=scores,
        rubrics=tuple(map(_outcome, verdicts)) if result.outcome == "answered" else (),
        judge_error=faults.most_common(1)[0][0] if faults else None,
    )


def _outcome(verdict: RubricVerdict) -> RubricOutcome:
    score, rubric = verdict.score("strict"), verdict.rubric
    reasons = [each.raw_response for each in verdict.details if each.score == score]
    lines = [rubric.question, f"Right: {rubric.right_choice}"]
    if verdict.due > 1:
        lines.append(f"Votes: {sum(verdict.votes)} of {len(verdict.votes)} right")
    lines += [f"Judge: {reason}" for reason in (reasons or verdict.errors)[:1]]
    title = f"{verdict.rubric_id}, {rubric.category}"
    return RubricOutcome(title=title, verdict=_VERDICT_TEXTS[score], text="\n".join(lines))


def _slices(results: Sequence[Result]) -> Iterator[tuple[Slice, Sequence[Result]]]:
    """An item counts under each of its operations."""
    yield {}, results
    for tag in _SLICES:
        members = defaultdict(list)
        for result in results:
            for term in terms_of(result.item, tag):
                members[term].append(result)
        yield from (({tag: term}, members[term]) for term in sorted(members))
    yield from (each for each in slices(results, GRADES) if each[0].keys() & set(GRADES))


def _names_an_absent_clip(item: Item) -> bool:
    named = {name for rubric in judged_rubrics(item).values() for name in clips_named(rubric)}
    return bool(named - {*input_names(len(item.audio)), "output"})
