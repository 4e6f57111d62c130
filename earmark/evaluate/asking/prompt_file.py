"""`--prompt FILE`: the user's own system text, template and worked examples."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import PositiveInt, field_validator, model_validator

from earmark.benchmark.answer_values import options_in
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.selection import spread
from earmark.benchmark.variants import variation_of
from earmark.benchmark.withholding import has_answer, is_withheld
from earmark.core.errors import InputError, counted, suggestion
from earmark.core.records import Settings, parse_options
from earmark.core.text import read_text
from earmark.core.yaml_files import YamlFile
from earmark.evaluate.asking.option_labels import option_labels, without_own_letters
from earmark.evaluate.asking.playback import Playback
from earmark.evaluate.asking.protocol import Protocol
from earmark.evaluate.scoring.results import Trial
from earmark.language.set_answers import parse_set
from earmark.models.prompt import AudioPart, Prompt
from earmark.tables.rows import column_key

CHANGED_PROMPT = "This run used its own prompt, so its scores are not comparable with the paper's."

# `{{word}}` gives `{word}`. Any other braces are text, so that a template can show JSON.
_PLACEHOLDER = re.compile(r"\{(\{\w*\})\}|\{(\w+)\}")
_PLACEHOLDERS = ("audio", "question", "options", "choices")


class Examples(Settings):
    split: str
    count: PositiveInt = 3
    seed: int = 0


class PromptFile(Settings):
    system: str | None = None
    template: str | None = None
    #: Whether the template's options get letters. By default, the benchmark's protocol decides.
    letters: bool | None = None
    examples: Examples | None = None

    @classmethod
    def read(cls, path: Path) -> Self:
        """A file that is not YAML or JSON holds only the template."""
        if path.suffix.lower() in (".yaml", ".yml", ".json"):
            return YamlFile.read(path).validated(cls)
        return parse_options(cls, {"template": read_text(path).strip()}, f"{path}:")

    @field_validator("template")
    @classmethod
    def _has_its_placeholders(cls, template: str | None) -> str | None:
        names = _placeholders(template)
        if template is not None and "question" not in names:
            raise ValueError("it has no {question}; write that where the question belongs")
        if names.count("audio") > 1:
            raise ValueError("{audio} stands for all of an item's clips; write it only once")
        return template

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.system or self.template or self.examples):
            raise ValueError("give at least one of system, template and examples")
        if self.letters is not None and not self.template:
            raise ValueError("letters applies to a template's {options}; add a template")
        return self

    @property
    def tags(self) -> list[str]:
        """The tags, or the columns of a table, that the template names."""
        return [name for name in _placeholders(self.template) if name not in _PLACEHOLDERS]

    def check_tags(self, benchmark: Benchmark) -> None:
        known = {column_key(tag) for item in benchmark for tag in item.tags}
        for name in (name for name in self.tags if column_key(name) not in known):
            raise InputError(
                f"The prompt's template has the unknown placeholder {{{name}}}. To show these "
                f"braces to the model, write {{{{{name}}}}}. "
                f"{suggestion(name, [*_PLACEHOLDERS, *known])}"
            )
        if self.tags and (withheld := next(filter(is_withheld, benchmark), None)):
            raise InputError(
                f"{withheld.id} is withheld and has no tags, so {{{self.tags[0]}}} cannot be "
                "filled in. Remove it from the template, or choose another split."
            )

    def applied(
        self, trials: Sequence[Trial], examples: Mapping[str, Sequence[Trial]]
    ) -> list[Trial]:
        """The trials in the user's wording. `examples` has the worked examples of each task."""
        if any(trial.prompt.is_edit for trial in trials):
            raise InputError("An editor gets only each item's instructions. Leave out --prompt.")
        worked = {task: self._worked(each) for task, each in examples.items()}

        def changed(trial: Trial) -> Trial:
            prompt, lead = self._filled(trial), worked.get(trial.item.task, ())
            prompt = replace(
                prompt, parts=(*lead, *prompt.parts), system=self.system or prompt.system
            )
            return replace(trial, prompt=prompt)

        return list(map(changed, trials))

    def _worked(self, examples: Sequence[Trial]) -> tuple[str | AudioPart, ...]:
        parts: list[str | AudioPart] = []
        for number, example in enumerate(examples, 1):
            prompt, answer = self._filled(example), example.answer or ""
            reply = answer
            if prompt.choices:
                reply = ", ".join(map(prompt.reply_choosing, options_in(answer, prompt.choices)))
            elif example.item.kind == "set":
                reply = ", ".join(parse_set(answer))
            parts += [f"Example {number}:", *prompt.parts, f"Reply: {reply}"]
        return (*parts, "Now reply to this question in the same way:")

    def _filled(self, trial: Trial) -> Prompt:
        prompt = trial.prompt
        if self.template is None:
            return prompt
        if prompt.choices and not {"options", "choices"} & {*_placeholders(self.template)}:
            raise InputError(
                "The prompt's template has no {options}, so the model would not see them. Add "
                "that, or ask without the options with --option answers=open."
            )
        has_labels = bool(prompt.labels) if self.letters is None else self.letters
        labels = tuple(option_labels(prompt.choices)) if has_labels and prompt.choices else ()
        marks = [f"{label}." for label in labels] or ["-"] * len(prompt.choices)
        texts = without_own_letters(prompt.choices) if labels else prompt.choices
        listed = "\n".join(map(" ".join, zip(marks, texts, strict=True)))
        values = {column_key(tag): str(value) for tag, value in trial.item.tags.items()}
        values |= {"question": trial.item.question, "options": listed, "choices": listed}
        before, after = ["", *re.split(r"(?<!\{)\{audio\}", self.template)][-2:]
        first, last = (
            _PLACEHOLDER.sub(
                lambda match: match[1] or values.get(column_key(match[2]), ""), text
            ).strip()
            for text in (before, after)
        )
        parts = (first, *_clips_with_their_labels(prompt), last)
        return replace(prompt, parts=tuple(part for part in parts if part != ""), labels=labels)


def example_trials(
    examples: Examples, source: Benchmark, protocol: Protocol, playback: Playback
) -> dict[str, list[Trial]]:
    """For each task that is asked, its worked examples. They are the same for all its items."""
    usable = [item for item in source.only_split(examples.split) if _can_be_an_example(item)]
    # An example that is also scored would show the model its answer.
    questions = {_question_of(item) for item in usable}
    scored = {
        _what_is_asked(item, playback)
        for item in source
        if item.split != examples.split and _question_of(item) in questions
    }
    usable = [item for item in usable if _what_is_asked(item, playback) not in scored]
    chosen = {}
    for task in dict.fromkeys(item.task for item in protocol.benchmark):
        candidates = [item for item in usable if item.task == task]
        if len(candidates) < examples.count:
            raise InputError(
                f"The prompt asks for {counted(examples.count, 'example')}, but the split "
                f"'{examples.split}' has {counted(len(candidates), 'answered item')} of the task "
                f"'{task}', not counting any whose question and audio are also in another split. "
                "Lower the count, or choose the tasks with --filter task=NAME."
            )
        items = spread(candidates, examples.count, examples.seed)
        chosen[task] = [next(iter(protocol.trials(item, playback))) for item in items]
    return chosen


def prompt_text(prompt: Prompt) -> str:
    """The prompt as a person can read it, with a mark in place of each clip."""
    parts = [part if isinstance(part, str) else "[audio]" for part in prompt.parts]
    return "\n".join([f"System: {prompt.system}\n", *parts] if prompt.system else parts)


def _can_be_an_example(item: Item) -> bool:
    is_answered = has_answer(item) and (item.kind != "choice" or item.answer in item.choices)
    return is_answered and not variation_of(item)


def _question_of(item: Item) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", item.question.casefold()))


def _what_is_asked(item: Item, playback: Playback) -> tuple[object, ...]:
    """Without audio, the options are all that sets two items with one question apart."""
    return _question_of(item), *sorted(
        map(playback.digest_of, item.audio) if item.audio else item.choices
    )


def _placeholders(template: str | None) -> list[str]:
    return [name for _, name in _PLACEHOLDER.findall(template or "") if name]


def _clips_with_their_labels(prompt: Prompt) -> tuple[str | AudioPart, ...]:
    """A protocol may name each clip in the text before it, and its options refer to those names."""
    ends = [place for place, part in enumerate(prompt.parts, 1) if isinstance(part, AudioPart)]
    return prompt.parts[: max(ends, default=0)]
