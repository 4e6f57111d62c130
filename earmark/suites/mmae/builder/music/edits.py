"""The edits that suit any music: of its instruments, and of the order of its sections."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self

from earmark.audio.edits import Join
from earmark.audio.store import ClipPlan
from earmark.benchmark.rubrics.audio_references import OUTPUT, AudioReference
from earmark.benchmark.rubrics.rubric import CONSISTENCY, FOLLOWING, SignalCheck
from earmark.builders.scenes.scene import Element, Scene
from earmark.suites.mmae.builder.derived_rubrics import SAME_DB, DerivedRubrics, SceneEdit
from earmark.suites.mmae.builder.made_edits import MadeEdit, StemClips, Unfit
from earmark.suites.mmae.builder.phrasing import Phrasing
from earmark.suites.mmae.builder.rubric_forms import WHOLE_INPUT, WHOLE_OUTPUT, RubricWriter
from earmark.suites.mmae.details import ADDITION, ALTERATION, EXTRACTION, REMOVAL, ProceduralDetails
from earmark.suites.mmae.measuring.signal_checks import GONE_DB

SECTIONS = 3


class Music(Protocol):
    """Three sections of equal length, from notes or from recordings."""

    def instruments(self) -> Scene:
        """One element for each instrument."""

    def with_a_rest(self, draw: random.Random) -> tuple[Scene, Element, int]:
        """The instruments, the only one that is silent in one section, and that section."""

    def sections(self) -> Sequence[ClipPlan]:
        """Raises Unfit unless a listener can tell them apart."""

    def span(self, section: int, phrasing: Phrasing) -> str:
        """How an instruction names the section."""


@dataclass(frozen=True)
class Request:
    """What an edit is given besides the music. It also names the instruments for the rubrics."""

    draw: random.Random
    phrasing: Phrasing
    #: What each instrument that may occur is called, if its label says what is heard.
    names: Mapping[str, str | None]
    #: Instruments that other items would have, as wrong options.
    likely: Sequence[str]
    #: 1 for a higher key or tempo, and -1 for a lower one.
    direction: int = 1

    def name(self, element: Element) -> str:
        if (name := self.names[element.label]) is None:
            raise Unfit("instruments whose labels say what is heard")
        return self.phrasing.say("instrument", label=name)

    def description(self, element: Element) -> tuple[str, Sequence[str]]:
        names = dict.fromkeys(filter(None, map(self.names.get, self.likely)))
        return "which_instrument", [self.phrasing.say("instrument", label=name) for name in names]

    def beside(self, *scenes: Scene) -> Self:
        """The request without the wrong options that are heard in these scenes."""
        heard = {element.label for scene in scenes for element in scene.elements}
        return replace(self, likely=[label for label in self.likely if label not in heard])

    def ask_for_an_instrument(self, scene: Scene, writer: RubricWriter, check: SignalCheck) -> None:
        phrase, others = self.beside(scene).description(element := self.draw.choice(scene.elements))
        if others:
            options, clips = [self.name(element), *others[:2]], {"input": WHOLE_INPUT}
            writer.description(CONSISTENCY, phrase, options, check, output=WHOLE_OUTPUT, **clips)

    def made(self, edit: SceneEdit, instruction: str, operation: str) -> MadeEdit:
        naming, writer = self.beside(edit.before, edit.after), RubricWriter(self.phrasing)
        derived = DerivedRubrics(edit, naming, writer, self.draw, ("pitch", "speed"))
        derived.write()
        before, after = (each_once(scene.clip()) for scene in (edit.before, edit.after))
        return music_edit(instruction, before, after, operation, writer, derived.stems)


def music_edit(
    instruction: str,
    before: ClipPlan,
    after: ClipPlan,
    operation: str,
    writer: RubricWriter,
    stems: StemClips,
) -> MadeEdit:
    return MadeEdit(
        instructions=[instruction],
        inputs=[before],
        target=after,
        references=stems.references,
        rubrics=writer.rubrics,
        details=ProceduralDetails(operations=[operation], stem_starts_s=stems.starts_s),
        modality="music",
    )


def each_once(clip: ClipPlan) -> ClipPlan:
    return clip.replace(sources=tuple(dict.fromkeys(clip.sources)))


def remove_instrument(music: Music, request: Request) -> MadeEdit:
    scene = music.instruments()
    target = _one_of_several(scene, request.draw)
    instruction = request.phrasing.sentence("remove_instrument", sound=request.name(target))
    return request.made(SceneEdit(scene, scene.changed([target])), instruction, REMOVAL)


def isolate_instrument(music: Music, request: Request) -> MadeEdit:
    scene = music.instruments()
    target = _one_of_several(scene, request.draw)
    instruction = request.phrasing.sentence("isolate_instrument", sound=request.name(target))
    alone = replace(scene, elements=(target,))
    return request.made(SceneEdit(scene, alone), instruction, EXTRACTION)


def remove_by_clue(music: Music, request: Request) -> MadeEdit:
    scene, target, section = music.with_a_rest(request.draw)
    span = music.span(section, request.phrasing)
    instruction = request.phrasing.sentence("remove_resting_instrument", span=span)
    edit = request.made(SceneEdit(scene, scene.changed([target])), instruction, REMOVAL)
    return replace(edit, complexity="multi-hop")


def repeat_section(music: Music, request: Request) -> MadeEdit:
    section, phrasing = request.draw.randrange(SECTIONS), request.phrasing
    instruction = phrasing.sentence("repeat_section", span=music.span(section, phrasing))
    return _reordered(music, sorted([*range(SECTIONS), section]), instruction, ADDITION, phrasing)


def cut_section(music: Music, request: Request) -> MadeEdit:
    section, phrasing = request.draw.randrange(SECTIONS), request.phrasing
    instruction = phrasing.sentence("cut_section", span=music.span(section, phrasing))
    order = [each for each in range(SECTIONS) if each != section]
    return _reordered(music, order, instruction, REMOVAL, phrasing)


def swap_sections(music: Music, request: Request) -> MadeEdit:
    one, other = sorted(request.draw.sample(range(SECTIONS), 2))
    order, phrasing = list(range(SECTIONS)), request.phrasing
    order[one], order[other] = other, one
    first, second = (music.span(section, phrasing) for section in (one, other))
    instruction = phrasing.sentence("swap_sections", first=first, second=second)
    return _reordered(music, order, instruction, ALTERATION, phrasing)


def _one_of_several(scene: Scene, draw: random.Random) -> Element:
    if len(scene.elements) < 2:
        raise Unfit("two instruments")
    return draw.choice(scene.elements)


def _reordered(
    music: Music, order: Sequence[int], instruction: str, operation: str, phrasing: Phrasing
) -> MadeEdit:
    """A stem is one section at one place, either before or after the edit."""
    sections, stems, writer = music.sections(), StemClips(), RubricWriter(phrasing)
    section_s = sections[0].recipe.shape.duration_s
    names = {
        (place, number): stems.add(sections[number], place * section_s)
        for place, number in sorted({*enumerate(range(SECTIONS)), *enumerate(order)})
    }
    unmoved = tuple(names[place, place] for place, number in enumerate(order) if place == number)

    def at(clip: str, place: int) -> AudioReference:
        return AudioReference(clip, round(place * section_s, 2), round((place + 1) * section_s, 2))

    def in_order(numbers: Sequence[int]) -> ClipPlan:
        sources = tuple(source for number in numbers for source in sections[number].sources)
        parts = [sections[number].recipe for number in numbers]
        return each_once(ClipPlan(recipe=Join(parts=parts), sources=sources))

    for place, number in enumerate(order):
        numbers = [number, *(each for each in range(SECTIONS) if each != number)]
        old = (names[place, place],) if place != number and place < SECTIONS else ()
        writer.description(
            CONSISTENCY if place == number else FOLLOWING,
            "which_section",
            [phrasing.say("music_of", clip=at("input1", each)) for each in numbers],
            SignalCheck(
                stems=(names[place, number],),
                lowest_db=-SAME_DB,
                highest_db=SAME_DB,
                instead_of=old,
                beside=unmoved,
            ),
            output=at(OUTPUT, place),
        )
    # The length is measured by what is heard in the last place of the longer clip.
    if (growth := len(order) - SECTIONS) < 0:
        ending = SignalCheck(stems=(names[SECTIONS - 1, SECTIONS - 1],), highest_db=GONE_DB)
    elif growth:
        ending = SignalCheck(stems=(names[SECTIONS, order[-1]],), lowest_db=GONE_DB)
    else:
        ending = SignalCheck(stems=tuple(names.values()), lowest_db=GONE_DB)
    writer.comparison("length", growth, ending)
    writer.quality()
    return music_edit(
        instruction, in_order(range(SECTIONS)), in_order(order), operation, writer, stems
    )


EDITS: dict[str, Callable[[Music, Request], MadeEdit]] = {
    "remove": remove_instrument,
    "repeat": repeat_section,
    "isolate": isolate_instrument,
    "swap": swap_sections,
    "remove-by-clue": remove_by_clue,
    "cut": cut_section,
}
