"""Planning one task: keeping the last build's items, and adding others until there are enough."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from earmark import plugin
from earmark.suites.timeline.builder.balancing import Candidate, Choice, Ledger, balanced
from earmark.suites.timeline.builder.excerpt import Doubt, Rule
from earmark.suites.timeline.builder.facts import Option, Scene
from earmark.suites.timeline.builder.items import ItemWriter
from earmark.suites.timeline.builder.naming import Vocabulary
from earmark.suites.timeline.builder.source import Slot, Source, used_marks
from earmark.suites.timeline.builder.spans import Span

if TYPE_CHECKING:
    from earmark.suites.timeline.builder.task import TimelineTask

_WORDING_SETTINGS = {"language", "question", "phrases", "names"}
#: A task that gets no further gives up after so many excerpts for each item that it should make.
_MOST_EXCERPTS_PER_ITEM = 20
_LEAST_EXCERPTS = 2000


class Asked(plugin.Assignment):
    """Enough to ask the same question again, and to see whether anything has changed."""

    recording: str = ""
    room: Span = Span(0, 0)
    length_ms: int = 0
    window: Span = Span(0, 0)
    subject: tuple[str, ...] = ()
    answer: str = ""
    options: tuple[Option, ...] = ()
    #: The digests of all the task's settings, of its wording, of the recording with its labels,
    #: and of all the recordings that have no item.
    settings: str = ""
    wording: str = ""
    labels: str = ""
    unused: str = ""


class Planner:
    def __init__(self, task: "TimelineTask", context: plugin.PlanContext) -> None:
        self._task, self._context = task, context
        pieces = plugin.timed_recordings(task.corpus, task.path, task.only, context, task)
        sounds = ({m.label for m in used_marks(piece) if not m.is_speaker} for piece in pieces)
        usual = next(iter(plugin.load_corpus(task.corpus).wordings.values()), {})
        self._vocabulary = Vocabulary(sounds, task.wording, usual)
        self._sources = {p.recording.name: Source(p, self._vocabulary.canonical) for p in pieces}
        self._settings = _digest([task.model_dump(mode="json", exclude={"path", "labels"})])
        self._wording = _digest([task.model_dump(include={*_WORDING_SETTINGS, "options"})])
        self._ledger, self._writer = Ledger(), ItemWriter(task, context)
        self._removed: Counter[Rule] = Counter()
        self._examined = 0

    def items(self) -> Iterator[plugin.PlannedItem]:
        previous = [(item, Asked.of(item)) for item in self._context.pinned]
        previous.sort(key=lambda pair: self._context.rank("keep", pair[0].id))
        kept = list(self._kept(previous))[: self._task.count]
        for choice, item in kept:
            self._ledger.add(choice)
            self._writer.keep(item)
        slots = self._free_slots([asked for _, asked in previous], [choice for choice, _ in kept])
        most = max(_MOST_EXCERPTS_PER_ITEM * self._task.count, _LEAST_EXCERPTS)
        excerpts = (self._candidates(*each) for each in slots[:most])
        new, self._removed[Rule.BALANCE] = balanced(
            excerpts, self._ledger, self._task.count - len(kept)
        )
        chosen = [*kept, *((choice, None) for choice in new)]
        self._report([choice for choice, _ in chosen], len(kept), len(slots))
        unused = self._unused_digest(choice.candidate.scene.source.name for choice, _ in chosen)
        made = [self._writer.item(*each).assigned(self._asked(each[0], unused)) for each in chosen]
        yield from sorted(made, key=lambda item: item.id)

    def _scene(self, source: Source, slot: Slot, window: Span) -> Scene:
        generator = self._context.random(source.name, slot.room.start_ms)
        excerpt = source.excerpt(window, self._task)
        return Scene(source, slot, excerpt, self._vocabulary, self._task.wording, generator)

    def _candidates(self, source: Source, slot: Slot) -> list[Candidate]:
        scene = self._scene(source, slot, source.window_in(slot, self._task.margin_ms))
        candidates, subjects = [], list(self._task.subjects(scene))
        self._examined += 1
        for subject in scene.generator.sample(subjects, len(subjects)):
            try:
                candidates.append(Candidate(scene, subject, self._task.fact(scene, subject)))
            except Doubt as doubt:
                self._removed[doubt.rule] += 1
        return candidates

    def _kept(
        self, previous: Sequence[tuple[plugin.PlannedItem, Asked]]
    ) -> Iterator[tuple[Choice, plugin.PlannedItem | None]]:
        """Ask each question again. Its item comes with it if its options can stay as they are."""
        names = {asked.recording for _, asked in previous}
        new = [source for source in self._sources.values() if source.name not in names]
        renamed = {s.digest: s for s in new} if names - self._sources.keys() else {}
        taken = set()
        for item, asked in previous:
            source = self._sources.get(asked.recording) or renamed.get(asked.labels)
            is_usable = source and source.is_labelled(asked.window)
            if not (source and is_usable and asked.length_ms in self._task.lengths_ms):
                continue
            scene = self._scene(source, Slot(asked.room, asked.length_ms), asked.window)
            try:
                fact = self._task.fact(scene, asked.subject) if asked.subject else None
            except Doubt:
                continue
            if not fact or (source.name, asked.room.start_ms) in taken:
                continue
            taken.add((source.name, asked.room.start_ms))
            candidate = Candidate(scene, asked.subject, fact)
            wrong = [option for option in asked.options if option.text != fact.answer]
            is_same = (asked.answer, asked.wording) == (fact.answer, self._wording)
            if is_same and all(map(fact.is_wrong, wrong)):
                yield Choice(candidate, asked.options), item
            elif choice := self._ledger.best([candidate], must=True):
                yield choice, None

    def _free_slots(
        self, previous: Sequence[Asked], kept: Sequence[Choice]
    ) -> list[tuple[Source, Slot]]:
        """In a random order that takes the recordings in turn.

        A change to one recording's labels adds no item to the others.
        """
        known = {asked.labels for asked in previous if asked.settings == self._settings}
        in_use = {asked.recording for asked in previous}
        unused_is_known = bool(known) and previous[0].unused == self._unused_digest(in_use)
        windows: dict[str, list[Span]] = {}
        for scene in (choice.candidate.scene for choice in kept):
            windows.setdefault(scene.source.name, []).append(scene.slot.room.widened(-1))
        queues, lengths_ms = [], self._task.lengths_ms
        for name in sorted(self._sources, key=self._context.rank):
            source, taken = self._sources[name], windows.get(name, ())
            if known and (source.digest in known or (unused_is_known and name not in in_use)):
                continue
            slots = list(source.slots(lengths_ms, self._context.seed))
            self._context.random("slots", name).shuffle(slots)
            queues.append([(source, s) for s in slots if not any(map(s.room.touches, taken))])
        return list(filter(None, chain.from_iterable(zip_longest(*queues))))

    def _unused_digest(self, names: Iterable[str]) -> str:
        unused = sorted(self._sources.keys() - set(names))
        return _digest([(name, self._sources[name].digest) for name in unused])

    def _asked(self, choice: Choice, unused: str) -> Asked:
        scene, subject, fact = choice.candidate
        return Asked(
            recording=scene.source.name,
            room=scene.slot.room,
            length_ms=scene.slot.length_ms,
            window=scene.excerpt.window,
            subject=subject,
            answer=fact.answer,
            options=choice.options,
            settings=self._settings,
            wording=self._wording,
            labels=scene.source.digest,
            unused=unused,
        )

    def _report(self, chosen: Sequence[Choice], kept: int, slots: int) -> None:
        task, context, sources = self._task, self._context, self._sources.values()
        shortest_ms = task.lengths_ms[0]
        for source in sources:
            if not next(source.slots([shortest_ms], context.seed), None):
                reason = f"no labelled stretch of it lasts {task.min_s:g} s; lower min_s"
                context.leave_out(source.name, reason, "unused")
        if unlabelled_s := sum(source.unlabelled_ms for source in sources) // 1000:
            context.note(f"{unlabelled_s:,} s that nobody labelled were not used")
        labels = (
            {mark.label for source in sources for mark in source.piece.recording.marks}
            if task.names
            else ()
        )
        if unused := task.wording.unused_names(labels):
            context.note(f"`names` has labels that the corpus lacks: {', '.join(unused)}")
        phrase, means_the_same = task.SPEAKER_QUESTION
        is_shipped = task.question and not means_the_same and phrase not in task.phrases
        if is_shipped and any(choice.candidate.fact.is_about_speakers for choice in chosen):
            context.note(f"`question` is for sounds. For speakers, give the phrase `{phrase}`")
        if self._examined:
            rules = [f"{n:,} because {rule.value}" for rule, n in self._removed.most_common() if n]
            removed = f"Candidates removed: {'; '.join(rules)}" if rules else "None was removed"
            context.note(
                f"examined {self._examined:,} of {slots:,} excerpts, and used "
                f"{len(chosen) - kept:,}. {removed}"
            )
        if sources and not chosen:
            context.give_up(self._why_no_items())

    def _why_no_items(self) -> str:
        if not self._examined:
            longest_s = max(s.piece.span.shape.duration_s for s in self._sources.values())
            return (
                f"no recording has {self._task.min_s:g} s of labelled audio in one piece. The "
                f"longest lasts {longest_s:.1f} s, so lower min_s or label more"
            )
        if not self._removed.total():
            return (
                "the labels have nothing to ask this about. If they are speakers and were taken "
                "for sounds, or the reverse, set `speakers`"
            )
        rule, count = self._removed.most_common(1)[0]
        return (
            f"no excerpt has a clear answer. The commonest cause ({count:,} of "
            f"{self._removed.total():,} candidates) is that {rule.value}. Add recordings, or try "
            "other lengths"
        )


def _digest(content: Sequence[object]) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:16]
