"""MMAE's judging of one rubric: shuffled choices, repeated votes, and how a reply is read."""

import json
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from earmark.benchmark.rubrics.rubric import RubricQuestion
from earmark.models.judge import InvalidRepliesError, Judge, JudgeAttempt, JudgeError
from earmark.models.prompt import AudioPart, Prompt, Reply
from earmark.models.runner import Runner
from earmark.suites.mmae.scoring.judge_prompt import JudgePrompt
from earmark.suites.mmae.scoring.options import MmaeOptions
from earmark.suites.mmae.scoring.verdicts import Attempt, RubricVerdict

_TEMPERATURE = 0.7
_MAX_TOKENS = 4096


def shuffled(rubric: RubricQuestion, item_id: str, rubric_id: str, attempt: int) -> list[str]:
    """The last wrong choice stays last, whatever it says."""
    movable = [rubric.right_choice, *rubric.wrong_choices[:-1]]
    random.Random(f"{item_id}:{rubric_id}:{attempt}").shuffle(movable)
    return [*movable, *rubric.wrong_choices[-1:]]


def read_choice(text: str) -> str:
    """The `choice` of a JSON object, or else the bare reply. Raises ValueError for broken JSON."""
    with suppress(ValueError, RecursionError):
        if isinstance(whole := json.loads(text), dict):
            return _choice_in(whole)
    start, end = text.find("{"), text.rfind("}")
    if not 0 <= start < end:
        return text.strip().upper()
    try:
        return _choice_in(json.loads(text[start : end + 1]))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the reply is not valid JSON: {error}") from error


def _choice_in(reply: dict[str, object]) -> str:
    return str(reply.get("choice") or "").strip().upper()


@dataclass(frozen=True)
class Voting:
    runner: Runner
    judge_prompt: JudgePrompt
    options: MmaeOptions

    async def vote(
        self, item_id: str, verdict: RubricVerdict, audio: Sequence[str | AudioPart]
    ) -> None:
        """Fill in the verdict. `audio` is the clips, each after its label."""
        rubric, letters = verdict.rubric, _letters(verdict.rubric)

        def choices() -> list[str]:
            return shuffled(rubric, item_id, verdict.rubric_id, verdict.attempts)

        def prompt_for(attempt: JudgeAttempt) -> Prompt:
            verdict.attempts = attempt.number
            question = [
                "Question:",
                rubric.question,
                "",
                "Choices:",
                *_lettered(letters, choices()),
            ]
            return Prompt(
                (*audio, "\n".join([self.judge_prompt.preamble, "", *question])),
                choices=tuple(choices()),
                labels=letters,
                system=self.judge_prompt.system,
                temperature=_TEMPERATURE,
                max_tokens=_MAX_TOKENS,
            )

        while len(verdict.votes) < verdict.due:
            if self.options.stop_early and verdict.is_settled:
                return
            attempts = range(verdict.attempts + 1, self.options.attempts + 1)
            try:
                await Judge(self.runner).ask(
                    prompt_for, lambda reply: _record_vote(verdict, choices(), reply), attempts
                )
            except InvalidRepliesError:  # the verdict already lists what was wrong with each
                return
            except JudgeError as error:
                verdict.errors.append(str(error))
                return


def _record_vote(verdict: RubricVerdict, choices: Sequence[str], reply: Reply) -> None:
    """Add the reply to the verdict. Raises ValueError afterwards if it is not a valid vote."""
    letters = _letters(verdict.rubric)
    right, chosen = letters[choices.index(verdict.rubric.right_choice)], None
    try:
        if (chosen := read_choice(reply.text)) not in letters:
            raise ValueError(f"invalid_choice:{chosen[:80]!r}")
    except ValueError as error:
        verdict.errors.append(str(error))
        raise
    finally:
        score = int(chosen == right) if chosen in letters else None
        verdict.details.append(
            Attempt(_lettered(letters, choices), right, chosen, score, reply.text)
        )


def _letters(rubric: RubricQuestion) -> tuple[str, ...]:
    return tuple(chr(ord("A") + place) for place in range(1 + len(rubric.wrong_choices)))


def _lettered(letters: Sequence[str], choices: Sequence[str]) -> list[str]:
    return [f"{letter}. {choice}" for letter, choice in zip(letters, choices, strict=True)]
