"""Turning a chosen fact into an item: its words, its clip, its timeline and its tags."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from earmark import plugin
from earmark.suites.timeline.builder.balancing import Candidate, Choice
from earmark.suites.timeline.builder.facts import Scene
from earmark.suites.timeline.builder.spans import Span, merged, outside, shared
from earmark.suites.timeline.details import ExcerptDetails

if TYPE_CHECKING:
    from earmark.suites.timeline.builder.task import TimelineTask

_DEPTHS = 5


class ItemWriter:
    def __init__(self, task: "TimelineTask", context: plugin.PlanContext) -> None:
        self._task, self._context = task, context
        self._dealer = plugin.OptionDealer()

    def keep(self, previous: plugin.PlannedItem | None) -> None:
        if previous and previous.answer in previous.choices:
            self._dealer.keep(previous.choices, previous.answer)

    def item(self, choice: Choice, previous: plugin.PlannedItem | None) -> plugin.PlannedItem:
        """`previous` is the same item of the last build, whose options stay in their order."""
        task, (scene, subject, fact) = self._task, choice.candidate
        recording, window = scene.source.piece.recording, scene.excerpt.window
        anchor = f"{recording.name}@{scene.slot.room.start_ms // 1000}s"
        id_ = plugin.item_id(self._context.task, anchor)
        offered = () if task.is_open else fact.offered
        names = [name for name in (fact.asked, *offered) if name]
        return plugin.PlannedItem(
            id=id_,
            task=self._context.task,
            question=self._question(choice.candidate),
            audio=(self._clip(scene),),
            tags={
                **recording.tags,
                **({"label": subject[0]} if fact.asked else {}),
                **_position_tags(choice.candidate),
                **({} if task.is_open else _option_tags(choice)),
            },
            group=recording.group or recording.name,
            timeline=sorted(_events(choice.candidate), key=lambda event: event.start_s) or None,
            details=ExcerptDetails(
                start_s=window.start_ms / 1000,
                end_s=window.end_ms / 1000,
                names_times=fact.names_times or any(name.names_a_time for name in names),
            ),
            **(
                fact.open_fields
                if task.is_open
                else {"choices": self._choices(choice, previous, id_), "answer": fact.answer}
            ),
        )

    def _question(self, candidate: Candidate) -> str:
        task, (scene, subject, fact) = self._task, candidate
        # Not by the recording's name, so that renaming it changes no question.
        generator = self._context.random(scene.source.piece.span.digest, *scene.slot.room, *subject)
        fields = {"gap": f"{task.gap_s:g}", **fact.fields}
        if fact.asked:
            fields["label"] = fact.asked.text
        question = task.wording.say(task.phrase_for(fact), generator, **fields)
        if task.is_open and fact.open_hint:
            return task.wording.say(fact.open_hint, question=question)
        return question

    def _choices(
        self, choice: Choice, previous: plugin.PlannedItem | None, id_: str
    ) -> tuple[str, ...]:
        fact, texts = choice.candidate.fact, tuple(option.text for option in choice.options)
        if previous and previous.choices:
            return previous.choices
        if not fact.is_shuffled:
            return texts
        wrong = [text for text in texts if text != fact.answer]
        return self._dealer.deal(fact.answer, wrong, len(texts), self._context.random(id_))

    def _clip(self, scene: Scene) -> plugin.ClipPlan:
        span, (start_ms, end_ms) = scene.source.piece.span, scene.excerpt.window
        start_frame, end_frame = (time_ms * span.rate_hz // 1000 for time_ms in (start_ms, end_ms))
        cut = span.cut(start_frame, min(end_frame, span.frames) - start_frame)
        rate_hz, channels = self._task.rate_hz or span.rate_hz, self._task.channels or span.channels
        return plugin.ClipPlan(
            recipe=plugin.converted(cut, rate_hz, channels), sources=(scene.source.name,)
        )


def _events(candidate: Candidate) -> Iterator[plugin.Event]:
    """Every label of the excerpt. A stretch from which a speaker is known is evidence too."""
    scene, _, fact = candidate
    used = {fact.asked, *fact.offered}
    named = scene.names.speakers.items() if fact.is_about_speakers else ()
    samples = {label: [name.sample] for label, name in named if name in used and name.sample}
    for label, track in scene.excerpt.tracks.items():
        wanted = [*fact.evidence.get(label, ()), *samples.get(label, ())] if fact.evidence else []
        # A label of a single moment gets a length, so that it can be drawn and played.
        parts = merged(Span(start, max(end, start + 10)) for start, end in track.parts)
        evidence = merged(Span(start, max(end, start + 10)) for start, end in wanted)
        for spans, is_evidence in (
            (evidence, True),
            (outside(evidence, scene.excerpt.whole), False),
        ):
            for start_ms, end_ms in shared(parts, spans):
                yield plugin.Event(
                    start_s=start_ms / 1000,
                    end_s=end_ms / 1000,
                    label=label,
                    is_evidence=is_evidence,
                )


def _option_tags(choice: Choice) -> dict[str, str]:
    """If no wrong option is heard in the clip, it is enough to recognise the right one."""
    scene, _, fact = choice.candidate
    wrong = [option.signs[0] for option in choice.options if option.text != fact.answer]
    if not (fact.is_shuffled and all(label in scene.vocabulary.names for label in wrong)):
        return {}
    is_heard = any(label in scene.excerpt.tracks for label in wrong)
    return {"wrong_options": "in the clip" if is_heard else "from elsewhere"}


def _position_tags(candidate: Candidate) -> dict[str, int | float]:
    """Evidence that is spread over more than half of the clip has no position."""
    length_ms = candidate.scene.slot.length_ms
    tags = {"length_s": length_ms // 1000 if length_ms % 1000 == 0 else length_ms / 1000}
    times_ms = [t for spans in candidate.fact.evidence.values() for span in spans for t in span]
    if times_ms and 2 * (max(times_ms) - min(times_ms)) <= length_ms:
        part = min(_DEPTHS * (max(times_ms) + min(times_ms)) // (2 * length_ms), _DEPTHS - 1)
        tags["depth_percent"] = (200 * part + 100) // (2 * _DEPTHS)
    return tags
