"""The edits of an arrangement: of its instruments, and of the order of its sections."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from earmark.benchmark.rubrics.audio_references import OUTPUT
from earmark.benchmark.rubrics.rubric import CONSISTENCY, FOLLOWING, RubricQuestion, SignalCheck
from earmark.suites.mmae.builder.derived_rubrics import (
    SAME_DB,
    DerivedRubrics,
    quality_rubric,
    rubric,
)
from earmark.suites.mmae.builder.made_edits import MadeEdit
from earmark.suites.mmae.builder.music.arrangements import SECTIONS, Arrangement
from earmark.suites.mmae.builder.operations import ADDITION, ALTERATION, EXTRACTION, REMOVAL
from earmark.suites.mmae.builder.scenes import Element
from earmark.suites.mmae.details import ProceduralDetails

_KEEP_ONLY = "Silence the other instruments, and move nothing in time."


def remove_instrument(music: Arrangement, generator: random.Random) -> MadeEdit:
    target = generator.choice(music.instruments().elements)
    instruction = f"Remove {target.name} from the music, and keep the other instruments."
    return _instrument_edit(music, target, instruction, REMOVAL)


def isolate_instrument(music: Arrangement, generator: random.Random) -> MadeEdit:
    target = generator.choice(music.instruments().elements)
    return _instrument_edit(music, target, f"Keep only {target.name}. {_KEEP_ONLY}", EXTRACTION)


def remove_by_clue(music: Arrangement, generator: random.Random) -> MadeEdit:
    """The instrument is identified by the section in which it rests."""
    rests = [
        (element, section)
        for element in music.instruments().elements
        for section in range(SECTIONS)
        if section not in music.sections_of(element.label)
    ]
    target, section = generator.choice(rests)
    instruction = (
        f"One instrument is silent {_span(music, section)}, but plays at other times. "
        "Remove that instrument from the whole clip."
    )
    return replace(_instrument_edit(music, target, instruction, REMOVAL), complexity="multi-hop")


def repeat_section(music: Arrangement, generator: random.Random) -> MadeEdit:
    section = generator.randrange(SECTIONS)
    instruction = (
        f"Play the section {_span(music, section)} twice in a row, so that the clip becomes "
        f"{music.section_s:g} s longer."
    )
    return _section_edit(music, sorted([*range(SECTIONS), section]), instruction, ADDITION)


def swap_sections(music: Arrangement, generator: random.Random) -> MadeEdit:
    one, other = sorted(generator.sample(range(SECTIONS), 2))
    order = list(range(SECTIONS))
    order[one], order[other] = other, one
    instruction = f"Swap the section {_span(music, one)} with the section {_span(music, other)}."
    return _section_edit(music, order, instruction, ALTERATION)


def _span(music: Arrangement, section: int) -> str:
    return f"from {section * music.section_s:g} s to {(section + 1) * music.section_s:g} s"


def _instrument_edit(
    music: Arrangement, target: Element, instruction: str, operation: str
) -> MadeEdit:
    before = music.instruments()
    after = (
        before.changed([target]) if operation == REMOVAL else replace(before, elements=(target,))
    )
    derived = DerivedRubrics(before, after)
    return MadeEdit(
        instructions=[instruction],
        inputs=[before.clip()],
        target=after.clip(),
        references={name: element.stem_clip() for name, element in derived.stems.items()},
        rubrics=list(derived.rubrics()),
        details=ProceduralDetails(
            operations=[operation],
            stem_starts_s={name: element.start_s for name, element in derived.stems.items()},
        ),
        modality="music",
        complexity="single",
    )


def _section_edit(
    music: Arrangement, order: Sequence[int], instruction: str, operation: str
) -> MadeEdit:
    """A stem is one section at one place, either before or after the edit."""
    placings = sorted({*enumerate(range(SECTIONS)), *enumerate(order)})
    return MadeEdit(
        instructions=[instruction],
        inputs=[music.in_order(range(SECTIONS))],
        target=music.in_order(order),
        references={_stem(place, n): music.section(n) for place, n in placings},
        rubrics=[*_section_rubrics(music, order), quality_rubric()],
        details=ProceduralDetails(
            operations=[operation],
            stem_starts_s={_stem(place, n): place * music.section_s for place, n in placings},
        ),
        modality="music",
        complexity="single",
    )


def _section_rubrics(music: Arrangement, order: Sequence[int]) -> Iterator[RubricQuestion]:
    unmoved = tuple(_stem(place, place) for place, section in enumerate(order) if place == section)
    for place, section in enumerate(order):
        is_moved = place != section
        others = [each for each in range(SECTIONS) if each != section]
        yield rubric(
            FOLLOWING if is_moved else CONSISTENCY,
            f"Which music is heard in {music.place(OUTPUT, place)}?",
            [f"That of {music.place('input1', each)}" for each in (section, *others)],
            SignalCheck(
                stems=(_stem(place, section),),
                lowest_db=-SAME_DB,
                highest_db=SAME_DB,
                instead_of=(_stem(place, place),) if is_moved and place < SECTIONS else (),
                beside=unmoved,
            ),
        )


def _stem(place: int, section: int) -> str:
    return f"section{section + 1}-at{place + 1}"


MusicEdit = Callable[[Arrangement, random.Random], MadeEdit]

#: These name an instrument, so they need labels that say what is heard.
NAMING_EDITS: dict[str, MusicEdit] = {
    "remove": remove_instrument,
    "isolate": isolate_instrument,
    "remove-by-clue": remove_by_clue,
}
SECTION_EDITS: dict[str, MusicEdit] = {"repeat": repeat_section, "swap": swap_sections}
