"""Checks of ids, splits, labels and times."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from pydantic import PositiveFloat

from earmark.benchmark.editing import terms_in
from earmark.benchmark.item import Item
from earmark.builders.manifest import load_builder
from earmark.builders.taxonomy.facets import Taxonomy, Term
from earmark.core.errors import counted
from earmark.core.plugins import plugin_names
from earmark.core.records import Settings
from earmark.qa.check import Check
from earmark.qa.findings import Finding
from earmark.qa.spans import stated_spans
from earmark.qa.subject import grouped
from earmark.qa.wording import quoted, some_of, words

LANGUAGE_OF_COUNTRY = {"kr": "ko", "jp": "ja", "cn": "zh", "gr": "el", "dk": "da", "cz": "cs"}

_SPEAKER_TAG = re.compile(r"(?:speaker|spk|talker|singer)(?:_?(?:id|name))?|client_id")
_SENTENCE_TAGS = ("transcript", "transcription", "sentence")
#: Short commands, such as "turn it off", are meant to be repeated.
_FEWEST_WORDS_OF_A_SENTENCE = 4


class RepeatedId(Check):
    """One id for several items."""

    SEVERITY = "error"

    def findings(self) -> Iterator[Finding]:
        for id_, items in grouped(self.subject.items, lambda item: item.id).items():
            if len(items) > 1:
                message = (
                    f"{len(items)} items have the id {quoted(id_)}, so their replies get mixed up."
                )
                yield self.finding(f"{message} Give each item its own id.", items)


class Splits(Check):
    """A group, a speaker or a spoken sentence that is in several splits."""

    SEVERITY = "error"

    def findings(self) -> Iterator[Finding]:
        for (_, group), items in grouped(self.subject.items, lambda i: (i.task, i.group)).items():
            if len(splits := sorted({item.split for item in items})) > 1:
                yield self.finding(
                    f"The group {quoted(group)} has items in the splits {some_of(splits)}. Move "
                    "them into one split.",
                    items,
                    severity=None if self.subject.benchmark.header.manifest else "warning",
                )
        if len({item.split for item in self.subject.items}) > 1:
            yield from self._shared_speakers()
            yield from self._shared_sentences()

    def _shared_speakers(self) -> Iterator[Finding]:
        items = self.subject.items
        for tag in filter(_SPEAKER_TAG.fullmatch, dict.fromkeys(t for i in items for t in i.tags)):
            # A speaker who is the answer must be in every split. A group was reported above.
            named = (i for i in items if str(i.tags.get(tag, i.group)) not in (i.group, i.answer))
            for (_, name), alike in grouped(named, partial(_task_and_tag, tag)).items():
                yield from self._in_splits(f"The {tag} {quoted(name)}", alike)

    def _shared_sentences(self) -> Iterator[Finding]:
        spoken = {id(item): self._spoken_text(item) for item in self.subject.items}
        by_words = grouped(self.subject.items, lambda item: tuple(words(spoken[id(item)])))
        for sentence, alike in by_words.items():
            if len(sentence) >= _FEWEST_WORDS_OF_A_SENTENCE:
                yield from self._in_splits(f"The sentence {quoted(spoken[id(alike[0])])}", alike)

    def _spoken_text(self, item: Item) -> str:
        if item.kind == "transcript":
            return item.answer or ""
        in_tags = (str(item.tags[tag]) for tag in _SENTENCE_TAGS if tag in item.tags)
        return self.subject.traits(item).spoken_text or next(in_tags, "")

    def _in_splits(self, what: str, items: list[Item]) -> Iterator[Finding]:
        if len(splits := sorted({item.split for item in items})) > 1:
            message = f"{what} is in the splits {some_of(splits)}. Move its items into one split."
            yield self.finding(message, items, severity="warning")


def _task_and_tag(tag: str, item: Item) -> tuple[str, str]:
    return item.task, str(item.tags[tag])


class TaxonomyCheck(Check):
    """Labels that are outside the taxonomy, or contradict each other."""

    def findings(self) -> Iterator[Finding]:
        for task, items in self.subject.tasks.items():
            if taxonomy := self._taxonomy_of(task):
                for item in items:
                    if faults := list(_label_faults(item, taxonomy)):
                        yield self.finding(" ".join(faults), [item])

    def _taxonomy_of(self, task: str) -> Taxonomy | None:
        header = self.subject.benchmark.header
        builder = str((header.manifest or {}).get("builder", header.protocol))
        if (
            base := _base_taxonomy(builder, self.subject.task_settings(task).get("type", task))
        ) is None:
            return None
        added: Any = self.subject.task_settings(task).get("taxonomy") or {}
        return base.extended({f: {n: Term(**t) for n, t in added[f].items()} for f in added})


@cache
def _base_taxonomy(builder: str, task: str) -> Taxonomy | None:
    if builder not in plugin_names("builders"):
        return None
    return getattr(load_builder(builder).tasks.get(task), "BASE_TAXONOMY", None)


def _label_faults(item: Item, taxonomy: Taxonomy) -> Iterator[str]:
    labels = {facet: terms_in(item.tags.get(facet)) for facet in taxonomy.facets}
    for facet, name in [(each, term) for each in labels for term in labels[each]]:
        try:
            taxonomy.check(facet, name)
        except ValueError as error:
            yield f"It has an {error}"
            continue
        for broader, implied in taxonomy.facets[facet][name].within.items():
            if labels[broader] and implied not in labels[broader]:
                yield (
                    f"The {facet} {quoted(name)} belongs to the {broader} {quoted(implied)}, not "
                    f"{quoted(labels[broader][0])}. Correct one of the two labels."
                )


class Language(Check):
    """A country's code in place of a language's, and speech without a language."""

    def findings(self) -> Iterator[Finding]:
        items = self.subject.items
        for item in items:
            for code in str(item.tags.get("language", "")).split("|"):
                if right := LANGUAGE_OF_COUNTRY.get(code.strip().lower()):
                    message = f"The language {quoted(code)} is a country's code. Write '{right}'."
                    yield self.finding(message, [item])
        spoken = [item for item in items if "speech" in str(item.tags.get("modality"))]
        if 0 < len(unlabelled := [i for i in spoken if "language" not in i.tags]) < len(spoken):
            yield self.finding(
                f"Of {counted(len(spoken), 'item')} with speech, {len(unlabelled):,} name no "
                "language, so the scores by language leave them out. Add the language, unless no "
                "word is spoken.",
                unlabelled,
                severity="note",
            )


class TimeSpans(Check):
    """Time spans that are reversed, empty or unreadable."""

    SEVERITY = "error"

    def faults(self, item: Item) -> Iterator[str]:
        spans = [("timeline", event.start_s, event.end_s) for event in item.timeline or ()]
        try:
            spans += [("timestamp", *span) for span in stated_spans(item)]
        except ValueError as error:
            yield f"The timestamp cannot be read: {error}."
        for place, start_s, end_s in spans:
            if end_s <= start_s:
                yield (
                    f"A span of the {place} runs from {start_s:g} s to {end_s:g} s. Swap or "
                    "correct its times."
                )


class Length(Check):
    """Clips beyond the lengths that the manifest or the benchmark's paper states."""

    class Options(Settings):
        #: Replaces the lower limit.
        shortest_s: PositiveFloat | None = None
        #: Replaces the upper limit.
        longest_s: PositiveFloat | None = None
        #: By how much a clip may pass a limit.
        slack_s: float = 0.1

    def findings(self) -> Iterator[Finding]:
        slack_s = self.options.slack_s
        for task, items in self.subject.tasks.items():
            shortest_s, longest_s = self._limits_s(task)
            for item in items if shortest_s or longest_s else ():
                for duration_s in self.subject.durations_s(item):
                    if longest_s and duration_s > longest_s + slack_s:
                        fault = f"over the limit of {longest_s:g} s. Shorten it"
                    elif shortest_s and duration_s < shortest_s - slack_s:
                        fault = f"under the minimum of {shortest_s:g} s. Lengthen it"
                    else:
                        continue
                    message = f"The clip lasts {round(duration_s, 1):g} s, {fault}"
                    yield self.finding(f"{message}, or set another limit.", [item])

    def _limits_s(self, task: str) -> tuple[float | None, float | None]:
        benchmark, settings = self.subject.benchmark, self.subject.task_settings(task)
        shortest_s, longest_s = benchmark.suite.clip_limits_s or (None, None)
        # Where a suite states no limits, a task's min_s and max_s are limits on its sources.
        if benchmark.header.manifest and benchmark.suite.clip_limits_s:
            shortest_s = settings.get("min_s")
            longest_s = settings.get("max_s") or settings.get("longest_s")
        return self.options.shortest_s or shortest_s, self.options.longest_s or longest_s


class LeftOut(Check):
    """Work that the build left undone."""

    def findings(self) -> Iterator[Finding]:
        undone = [each for each in self.subject.benchmark.header.left_out if each.kind == "undone"]
        for task, omissions in grouped(undone, lambda omission: omission.task).items():
            yield self.finding(
                f"The build left {counted(len(omissions), 'input')} of {task} undone, such as "
                f"{omissions[0].name}: {omissions[0].reason}. Fix the cause and build again.",
                task=task,
            )
