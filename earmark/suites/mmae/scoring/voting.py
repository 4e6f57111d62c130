"""MMAE's judging of one rubric: shuffled choices, repeated votes, and how a reply is read."""

import json
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from earmark.benchmark.rubrics import RubricQuestion
from earmark.models.prompt import AudioPart, Prompt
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
    wording: JudgePrompt
    options: MmaeOptions

    async def vote(
        self, item_id: str, verdict: RubricVerdict, audio: Sequence[str | AudioPart]
    ) -> None:
        """Fill in the verdict. `audio` is the clips, each after its label."""
        while verdict.attempts < self.options.attempts and len(verdict.votes) < verdict.due:
            if self.options.stop_early and verdict.is_settled:
                return
            verdict.attempts += 1
            choices = shuffled(verdict.rubric, item_id, verdict.rubric_id, verdict.attempts)
            letters = tuple(chr(ord("A") + place) for place in range(len(choices)))
            shown = [f"{letter}. {choice}" for letter, choice in zip(letters, choices, strict=True)]
            question = ["Question:", verdict.rubric.question, "", "Choices:", *shown]
            prompt = Prompt(
                (*audio, "\n".join([self.wording.preamble, "", *question])),
                choices=tuple(choices),
                labels=letters,
                system=self.wording.system,
                temperature=_TEMPERATURE,
                max_tokens=_MAX_TOKENS,
            )
            reply = await self.runner.ask(prompt, verdict.attempts)
            if reply.error is not None:  # the runner has retried whatever was worth it
                verdict.errors.append(reply.error)
                return
            right, chosen = letters[choices.index(verdict.rubric.right_choice)], None
            try:
                if (chosen := read_choice(reply.text)) not in letters:
                    verdict.errors.append(f"invalid_choice:{chosen[:80]!r}")
            except ValueError as error:
                verdict.errors.append(str(error))
            score = int(chosen == right) if chosen in letters else None
            verdict.details.append(Attempt(shown, right, chosen, score, reply.text))
