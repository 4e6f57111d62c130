"""One line of `replies.jsonl`: a request, its reply and how it was scored."""

from pathlib import Path
from typing import Self

from earmark.benchmark.item import Item
from earmark.core.digests import digest_of
from earmark.core.records import CompactRecord
from earmark.evaluate.scoring.results import Outcome, Result, RubricOutcome, Rule, Scorer, Trial
from earmark.language.word_accuracy import WordErrors
from earmark.models.prompt import Reply


class ReplyLine(CompactRecord):
    """A line of `replies.jsonl`. Its reply is from the log, and is added with its scores."""

    id: str
    variant: str | None = None
    control: str | None = None
    #: The options as they were shown, which is what gives a letter its meaning.
    choices: tuple[str, ...] | None = None
    #: Digests of the item's wording and of its audio files, which a corrected answer does not
    #: change.
    wording: str | None = None
    sound: str | None = None
    #: The digest of the model, the prompt and the audio.
    request: str | None = None
    reply: Reply | None = None
    outcome: Outcome | None = None
    parsed: str | None = None
    #: How the reply's choice was found.
    rule: Rule | None = None
    score: float | None = None
    official_score: float | None = None
    chance: float | None = None
    #: The result's further scores, whether or not a judge gave them.
    judged: dict[str, float] | None = None
    remarks: dict[str, str] | None = None
    rubrics: tuple[RubricOutcome, ...] | None = None
    judge_error: str | None = None
    task: str | None = None
    group: str | None = None
    item_digest: str | None = None
    #: The right answer, and the positions of the clips in the order played, if they differ from
    #: the item's.
    answer: str | None = None
    played: tuple[int, ...] | None = None
    #: The scorers whose main score leaves this request out, as for STAR-Bench's swapped ears.
    not_counted_by: tuple[Scorer, ...] | None = None
    #: With `--samples`, 1 for the second sample and so on, and whether it wins the majority vote.
    sample: int | None = None
    wins_vote: bool | None = None
    parsed_by_model: str | None = None
    word_errors: WordErrors | None = None
    own_scores: dict[str, float] | None = None

    @classmethod
    def asked(cls, trial: Trial, reply: Reply | None, request: str | None) -> Self:
        return cls(
            id=trial.item.id,
            variant=trial.variant or None,
            control=trial.control or None,
            choices=trial.prompt.choices or None,
            wording=_wording_of(trial.item),
            sound=_sound_of(trial.item),
            request=request,
            reply=reply,
        )

    @classmethod
    def scored(cls, result: Result, request: str | None) -> Self:
        trial, clips = result.trial, result.item.audio
        is_reordered = trial.clips != clips and set(trial.clips) == set(clips)
        return cls.asked(trial, result.reply, request).replace(
            outcome=result.outcome,
            parsed=result.parsed,
            rule=result.rule,
            score=result.recorded_score,
            official_score=result.official_score,
            chance=result.trial.chance,
            judged=dict(result.further_scores) or None,
            remarks=dict(result.remarks) or None,
            rubrics=result.rubrics or None,
            judge_error=result.judge_error,
            task=result.item.task,
            group=result.item.group,
            item_digest=result.item.digest,
            answer=None if trial.answer == result.item.answer else trial.answer,
            played=tuple(map(clips.index, trial.clips)) if is_reordered else None,
            not_counted_by=trial.not_counted_by or None,
            sample=trial.sample or None,
            wins_vote=result.wins_vote or None,
            parsed_by_model=result.parsed_by_model,
            word_errors=result.word_errors,
            own_scores=result.own_scores or None,
        )

    @property
    def scores(self) -> dict[str, float]:
        """The scores that this line has, by name: "strict", "official" and the further ones."""
        scores = {"strict": self.score, "official": self.official_score, **(self.judged or {})}
        scores |= self.own_scores or {}
        return {name: score for name, score in scores.items() if score is not None}

    def is_stale_for(self, trial: Trial) -> bool:
        """Whether the options, wording or audio are known to have changed since this reply."""
        then_and_now = (
            (self.choices, trial.prompt.choices),
            (self.wording, _wording_of(trial.item)),
            (self.sound, _sound_of(trial.item)),
        )
        return any(None not in (then, now) and then != now for then, now in then_and_now)


def with_audio(line: ReplyLine, path: Path) -> ReplyLine:
    return line.replace(reply=line.reply and line.reply.replace(audio=path.as_posix()))


def _wording_of(item: Item) -> str:
    asked = [item.question, [turn.instruction for turn in item.turns or ()]]
    return digest_of([*asked, item.unit] if item.unit else asked)[:16]


def _sound_of(item: Item) -> str | None:
    digests = [clip.tagged_sha256 or clip.sha256 for clip in item.audio]
    return digest_of(digests)[:16] if all(digests) else None
