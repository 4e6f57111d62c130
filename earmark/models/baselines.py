"""Baseline models that ignore the audio. They show what score is possible without listening."""

from abc import abstractmethod

from earmark.core.digests import digest_of, seeded_random
from earmark.models.model import Model
from earmark.models.prompt import Prompt, Reply


class _Baseline(Model):
    HEARS_AUDIO = False
    IS_FREE = True

    @abstractmethod
    def choose(self, prompt: Prompt) -> str: ...

    async def reply(self, prompt: Prompt) -> Reply:
        return Reply(text=prompt.reply_choosing(self.choose(prompt)) if prompt.choices else "")


class RandomOption(_Baseline):
    def choose(self, prompt: Prompt) -> str:
        return seeded_random(self.settings.seed, digest_of(prompt.content())).choice(prompt.choices)


class FirstOption(_Baseline):
    def choose(self, prompt: Prompt) -> str:
        return prompt.choices[0]


class LongestOption(_Baseline):
    def choose(self, prompt: Prompt) -> str:
        return max(prompt.choices, key=lambda choice: len(choice.strip()))
