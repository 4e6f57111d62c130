"""Finding when each word of an English transcript is said, with PocketSphinx."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from earmark.audio.edits import Span, converted
from earmark.audio.errors import UnreadableAudio
from earmark.audio.recipe import Locations
from earmark.audio.samples import encode
from earmark.builders.builder import PlanContext
from earmark.core.digests import digest_of
from earmark.core.errors import import_extra
from earmark.core.storage.cached_map import cached_map
from earmark.language.number_words import spellings
from earmark.models.speech.english import in_words

_CACHE_KIND = "word-times/1"
_RATE_HZ = 16000
_STEPS_PER_S = 100
#: A word that lasts longer has taken in speech that the transcript lacks.
_LONGEST_WORD_S = 1.5


class Word(NamedTuple):
    #: As it is written, with any punctuation.
    text: str
    start_s: float
    end_s: float


def aligned(span: Span, text: str, context: PlanContext) -> list[Word] | str:
    """The words with their times from the start of the span, or the reason why there are none."""
    services = context.services
    [(_, result)] = cached_map(
        _align,
        [(span, text, {span.digest: services.sources.locations[span.digest]})],
        key_of=lambda job: digest_of([job[0].model_dump(mode="json"), text]),
        kind=_CACHE_KIND,
        cache=services.cache,
        workers=services.workers,
        activity="Aligning words",
        catch=UnreadableAudio,
    )
    if isinstance(result, UnreadableAudio):
        return result.reason
    return result if isinstance(result, str) else [Word(*word) for word in result]


def _align(job: tuple[Span, str, Locations]) -> list[Word] | str:
    span, text, locations = job
    decoder, written = (
        _decoder(),
        [(token, list(_spoken(token))) for token in in_words(text).split()],
    )
    spoken = [word for _, words in written for word in words]
    if unknown := [word for word in spoken if decoder.lookup_word(word) is None]:
        return (
            f"the aligner's English dictionary lacks '{unknown[0]:.40}'; give timed words instead"
        )
    if not spoken:
        return "its transcript has no words"
    decoder.reinit_feat()  # so that the result does not depend on the recording before this one
    decoder.set_align_text(" ".join(spoken))
    samples, _ = encode(converted(span, _RATE_HZ, 1).samples(locations), "pcm16")
    decoder.start_utt()
    decoder.process_raw(samples, full_utt=True)
    decoder.end_utt()
    times_s = [
        (found.start_frame / _STEPS_PER_S, (found.end_frame + 1) / _STEPS_PER_S)
        for found in decoder.seg() or ()
        if found.word[0] not in "<[("
    ]
    if len(times_s) != len(spoken) or any(b - a > _LONGEST_WORD_S for a, b in times_s):
        return "its transcript does not fit its sound; correct the transcript"
    words: list[Word] = []
    for token, parts in written:
        own, times_s = times_s[: len(parts)], times_s[len(parts) :]
        if own:
            words.append(Word(token, own[0][0], min(own[-1][1], span.shape.duration_s)))
    return words


def _spoken(token: str) -> Iterator[str]:
    """A sign such as # is yielded as it is, because nobody can know how it was read."""
    for part in re.findall(
        r"\d+|[^\W\d_]+(?:'[^\W\d_]+)*|[#*@&%+=]", token.lower().replace("’", "'")
    ):
        spelled = spellings(int(part), "en") if part.isdecimal() and len(part) < 16 else ()
        yield from re.findall("[a-z]+", spelled[0]) if spelled else [part]


@cache
def _decoder() -> Any:
    return import_extra("pocketsphinx", "align").Decoder(lm=None, loglevel="FATAL", bestpath=False)
