"""Deciding what labels stand for: sounds, speakers or spoken text. Few formats say so."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from earmark.corpora.corpus import Mark

#: The label of spoken text whose speaker is not known.
SPEECH = "speech"

#: An id such as `spk00`, which means another person in each recording.
_LOCAL_ID = re.compile(
    r"(?:spkr?|speaker|talker|voice|person|说话人)(?:[ _-]?\d+|[ _-][a-z])|[sp]\d+|[a-z]|\d{1,2}",
    re.IGNORECASE,
)
#: Bare letters and numbers are missing here, because they also name birds' syllables and classes.
_SPEAKER_ID = re.compile(
    r"(?i:(?:spkr?|speaker|talker|说话人)(?:[ _-]?\d+|[ _-][a-z])|id\d{4,})|[MF][^\W\d_a-z]{2}\d{3}"
)
#: RTTM has no other field than the speaker's, so people put sounds there too.
_SOUND = re.compile(
    r"(?:.*[\W_])?(?:(?:non)?speech|music|noise|laugh|applause|clap|cough|sing|song|cry|dog|bark|cat"
    r"|bird|car|traffic|engine|siren|horn|alarm|bell|phone|door|knock|footstep|rain|wind|water"
    r"|thunder|typing|keyboard|beep|tone|click|hum|whistle|piano|guitar|drum|jingle)(?:s|ing|ter)?"
    r"(?:[\W_].*)?"
)
_SPEAKER_TIER = re.compile(r"speakers?|talkers?|turns?", re.IGNORECASE)
_WORD_TIER = re.compile(r"(?:.*[\W_])?words?\W*", re.IGNORECASE)
_FINER_TIER = re.compile(r"(?:.*[\W_])?(?:phones?|phonemes?|syllables?)\W*|points", re.IGNORECASE)
_TEXT_TIER = re.compile(
    r"(?:phrase|sentence|utterance|transcript|transcription|text|ortho\w*|speech)s?", re.IGNORECASE
)
_SENTENCE = re.compile(r"(?:\S+ ){5}|.*\w[.?!,…]\W*$|.*[。？！，]|.*[\u3400-\u9fff]{10}")
_UNKNOWN = re.compile(r"[<\[(]?(?:unk|unknown|unlabell?ed|unsure|na|n/a|\?*)[>\])]?", re.IGNORECASE)
_PAUSE = re.compile(r"[<\[(]?(?:sil|silence|silent|sp|eps|pause)[>\])]?", re.IGNORECASE)


def is_local_id(speaker: str) -> bool:
    return bool(_LOCAL_ID.fullmatch(speaker))


@lru_cache(maxsize=1024)
def is_word_tier(tier: str) -> bool:
    return bool(_WORD_TIER.fullmatch(tier))


@lru_cache(maxsize=1024)
def is_fine_tier(tier: str) -> bool:
    """Whether the tier divides speech into words or less, and so has no events of its own."""
    return is_word_tier(tier) or bool(_FINER_TIER.fullmatch(tier))


@lru_cache(maxsize=4096)
def is_unknown(label: str) -> bool:
    """Whether the label only says that its author could not tell. It may be empty."""
    return bool(_UNKNOWN.fullmatch(label))


def interpreted(marks: Sequence[Mark], speakers: bool | None) -> list[Mark]:
    """One file's marks for one recording, with their speakers and texts, and without pauses.

    `speakers` is the manifest's word on whether the labels are speakers.
    """
    by_tier: dict[str, list[Mark]] = defaultdict(list)
    for mark in marks:
        by_tier[mark.tier].append(mark)
    return [each for tier, own in by_tier.items() for each in _of_tier(tier, own, speakers)]


def default_tiers(tiers: Collection[str]) -> set[str]:
    """Words count only if there is nothing else, and phones only if there are no words."""
    coarse = {tier for tier in tiers if not is_fine_tier(tier)}
    return coarse or set(filter(is_word_tier, tiers)) or set(tiers)


def _of_tier(tier: str, marks: list[Mark], speakers: bool | None) -> Iterator[Mark]:
    pauses = {label for label in {mark.label for mark in marks} if _PAUSE.fullmatch(label)}
    marks = [mark for mark in marks if mark.label not in pauses]
    if is_fine_tier(tier):
        yield from (m._replace(text=m.label) if is_word_tier(tier) else m for m in marks)
        return
    unvoiced = [mark.label for mark in marks if not mark.is_speaker]
    sentences = sum(map(_is_sentence, unvoiced))
    # A label such as "Larus sp." looks like a sentence, but it comes again and again.
    are_sentences = 2 * min(sentences, len(set(unvoiced))) > len(unvoiced)
    is_transcript = are_sentences or bool(_TEXT_TIER.fullmatch(tier))
    # Praat and ELAN have a tier for each speaker, with the speaker's name.
    voice = "" if _TEXT_TIER.fullmatch(tier) else tier
    are_speakers = bool(_SPEAKER_TIER.fullmatch(tier))
    for mark in marks:
        is_said = is_transcript and not mark.is_speaker and mark.text in ("", mark.label)
        if is_unknown(mark.label):
            yield mark
        elif is_said:
            yield mark._replace(label=voice or SPEECH, text=mark.label, is_speaker=bool(voice))
        else:
            is_stated = (mark.is_speaker or are_speakers) and not _is_sound(mark.label)
            is_speaker = (is_stated or _is_speaker_id(mark.label)) if speakers is None else speakers
            yield mark if is_speaker == mark.is_speaker else mark._replace(is_speaker=is_speaker)


@lru_cache(maxsize=4096)
def _is_sentence(label: str) -> bool:
    return bool(_SENTENCE.match(label))


@lru_cache(maxsize=4096)
def _is_sound(label: str) -> bool:
    """Only in lower case, because Bell and Bird are names too."""
    return bool(_SOUND.fullmatch(label))


@lru_cache(maxsize=4096)
def _is_speaker_id(label: str) -> bool:
    return bool(_SPEAKER_ID.fullmatch(label))
