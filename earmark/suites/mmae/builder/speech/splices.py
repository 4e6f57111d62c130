"""Edits of real speech. Each only cuts and joins, so the rest stays the same sample for sample."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from earmark.audio.edits import Fade, Join, Layer, Mix, excerpt
from earmark.audio.recipe import Recipe
from earmark.audio.samples import to_frames
from earmark.audio.synthesis import Tone
from earmark.builders.scenes.stems import softened
from earmark.suites.mmae.builder.made_edits import Unfit
from earmark.suites.mmae.builder.phrasing import Phrasing
from earmark.suites.mmae.builder.speech.talks import PAUSE_S, Talk, Turn, Words
from earmark.suites.mmae.details import ALTERATION, GLOBAL_ALTERATION, REMOVAL, REPLACEMENT

#: A shorter word or phrase is neither edited nor asked about, because it is hard to make out.
SHORTEST_S = 0.3
#: A smaller change of a pause is not asked about.
CLEAR_CHANGE_S = 0.2

_JOINT_S = 0.01
_BEEP_HZ = 1000
_LONG_PAUSE_S = 0.35
_SHORTENED_S = (0.1, 0.15, 0.2)
_LENGTHENED_BY_S = (0.6, 0.8, 1.0, 1.2, 1.5)
#: The words on either side of a pause may reach this far into it.
_PAUSE_EDGE_S = 0.06
#: A pause is named by so many words before it.
_NAMING_WORDS = 4
_ORDINALS = ("first", "second", "third")

Stretch = tuple[float, float]


class Pause(NamedTuple):
    after: Words
    before: Words

    @property
    def times_s(self) -> Stretch:
        return self.after.times_s[1], self.before.times_s[0]

    @property
    def length_s(self) -> float:
        return self.times_s[1] - self.times_s[0]


@dataclass(frozen=True)
class Splice:
    instruction: str
    operation: str
    #: The stretches of the input that the target plays, in order.
    played: Sequence[Stretch]
    complexity: str = "single"
    #: What differs afterwards. The rubrics follow from these.
    gone: Sequence[Words] = ()
    silenced: Sequence[Turn] = ()
    swapped: Sequence[Words] = ()
    #: The pauses that change, each with its new length.
    pauses: dict[Pause, float] = field(default_factory=dict)
    #: Whether a beep fills the place of what is left out.
    has_beeps: bool = False

    def target(self, speech: Recipe, beep_dbfs: float) -> Recipe:
        """Each joint is a short crossfade of sound that is left out, so nothing else is touched."""
        rate_hz, _, frames = speech.shape
        fade = to_frames(_JOINT_S, rate_hz)
        cuts = [[min(to_frames(s, rate_hz), frames) for s in each] for each in self.played]
        parts: list[Recipe] = []
        for number, (first, last) in enumerate(cuts):
            if number:
                end = cuts[number - 1][1]
                length, layers = first - end if self.has_beeps else fade, []
                if end + fade <= frames:
                    layers.append(Layer(of=Fade(of=excerpt(speech, end, fade), out_frames=fade)))
                if first >= fade:
                    rising = Fade(of=excerpt(speech, first - fade, fade), in_frames=fade)
                    layers.append(Layer(of=rising, start_frame=length - fade))
                if self.has_beeps:
                    beep = Tone(
                        rate_hz=rate_hz, frames=length, frequency_hz=_BEEP_HZ, peak_dbfs=beep_dbfs
                    )
                    layers.append(Layer(of=softened(beep)))
                parts += [Mix(layers=layers)] if layers else []
            parts += [excerpt(speech, first, last - first)] if last > first else []
        return Join(parts=parts)


class Request(NamedTuple):
    talk: Talk
    draw: random.Random
    phrasing: Phrasing
    #: Words from other talks that this one does not have.
    elsewhere: Sequence[Words] = ()

    def quoted(self, *parts: Words) -> str:
        return self.phrasing.listed(self.phrasing.say("quoted", text=each.text) for each in parts)

    def without(self, stretches: Sequence[Stretch]) -> list[Stretch]:
        edges_s = [0, *(s for stretch in sorted(stretches) for s in stretch), self.talk.duration_s]
        return list(zip(edges_s[::2], edges_s[1::2], strict=True))

    def clear(self, candidates: Sequence[Words], count: int, need: str) -> list[Words]:
        """Some that are long enough, are said only once, and have no other voice in them."""
        suited = [each for each in candidates if is_clear(each, self.talk)]
        if len(suited) < count or len(candidates) <= count:
            raise Unfit(need)
        return sorted(self.draw.sample(suited, count), key=lambda each: each.times_s)


def is_clear(words: Words, talk: Talk) -> bool:
    start_s, end_s = words.times_s
    inner_s = (start_s + 0.05, end_s - 0.05)
    speakers = {t.speaker for t in talk.turns if t.start_s < inner_s[1] and inner_s[0] < t.end_s}
    sounding = sum(w.start_s < inner_s[1] and inner_s[0] < w.end_s for w in talk.words)
    is_alone = len(speakers) <= 1 and sounding <= len(words)
    return end_s - start_s >= SHORTEST_S and is_alone and talk.is_said_once(words)


def content_words(talk: Talk) -> list[Words]:
    """The words that are long enough to name: four letters, or two Chinese characters."""
    singles = (Words([word]) for word in talk.words)
    return [each for each in singles if len(each.text.encode()) >= 4]


def pauses_in(talk: Talk, least_s: float) -> list[Pause]:
    pauses = (
        Pause(Words(after[-_NAMING_WORDS:]), before) for after, before in pairwise(talk.phrases)
    )
    return [pause for pause in pauses if pause.length_s >= least_s]


def remove_word(request: Request) -> Splice:
    [word] = request.clear(content_words(request.talk), 1, "timed words")
    instruction = request.phrasing.sentence("delete_word", words=request.quoted(word))
    return Splice(instruction, REMOVAL, request.without([word.times_s]), gone=[word])


def censor(request: Request, count: int = 1) -> Splice:
    words = request.clear(content_words(request.talk), count, "timed words")
    if any(b.times_s[0] - a.times_s[1] < SHORTEST_S for a, b in pairwise(words)):
        raise Unfit("timed words")
    phrase = "censor_words" if count > 1 else "censor_word"
    return Splice(
        request.phrasing.sentence(phrase, words=request.quoted(*words)),
        REPLACEMENT,
        request.without([word.times_s for word in words]),
        "multi-part" if count > 1 else "single",
        gone=words,
        has_beeps=True,
    )


def remove_sentence(request: Request) -> Splice:
    """It is named by its words, or by its place. One of the pauses around it goes with it."""
    talk, phrasing = request.talk, request.phrasing
    [sentence] = request.clear(talk.sentences, 1, "two sentences with timed words")
    place, start_s = talk.sentences.index(sentence), sentence.times_s[0]
    is_last = place == len(talk.sentences) - 1
    stretch = (start_s, talk.duration_s if is_last else talk.sentences[place + 1].times_s[0])
    is_by_place = (is_last or place < len(_ORDINALS)) and request.draw.random() < 0.5
    if is_by_place:
        ordinal = phrasing.say("last" if is_last else _ORDINALS[place])
        instruction = phrasing.sentence("delete_nth_sentence", ordinal=ordinal)
    else:
        instruction = phrasing.sentence("delete_sentence", words=request.quoted(sentence))
    complexity = "multi-hop" if is_by_place else "single"
    return Splice(instruction, REMOVAL, request.without([stretch]), complexity, gone=[sentence])


def remove_speaker(request: Request) -> Splice:
    """A speaker is named by when they first speak, because nobody can hear an id."""
    turns = sorted(request.talk.turns, key=lambda turn: turn.start_s)
    speakers = list(dict.fromkeys(turn.speaker for turn in turns))
    if not 1 < len(speakers) <= len(_ORDINALS) or "" in speakers:
        raise Unfit("two speakers, from timed labels or from the corpus's groups")
    place = request.draw.randrange(len(speakers))
    own = [turn for turn in turns if turn.speaker == speakers[place]]
    is_alone = all(a.end_s <= b.start_s + 0.05 for a, b in pairwise(turns) if a in own or b in own)
    is_inside = any(a.start_s < b.start_s < a.end_s - 0.05 for a in turns for b in own)
    if is_inside or not is_alone or any(turn.end_s - turn.start_s < SHORTEST_S for turn in turns):
        raise Unfit("speakers who take turns without overlapping")
    ordinal = request.phrasing.say(_ORDINALS[place])
    played = request.without([(turn.start_s, turn.end_s) for turn in own])
    instruction = request.phrasing.sentence("delete_speaker", ordinal=ordinal)
    return Splice(instruction, REMOVAL, played, "multi-hop", silenced=own)


def swap_phrases(request: Request) -> Splice:
    one, other = request.clear(request.talk.phrases, 2, "three phrases with timed words")
    before, between, after = request.without([one.times_s, other.times_s])
    first, second = request.quoted(one), request.quoted(other)
    instruction = request.phrasing.sentence("swap_phrases", first=first, second=second)
    played = [before, other.times_s, between, one.times_s, after]
    return Splice(instruction, ALTERATION, played, swapped=[other, one])


def shorten_pauses(request: Request) -> Splice:
    """Every pause is shortened, but only the long ones are asked about."""
    pauses, talk = pauses_in(request.talk, _LONG_PAUSE_S), request.talk
    if not (clear := [p for p in pauses if is_clear(p.after, talk) and is_clear(p.before, talk)]):
        raise Unfit(f"pauses of {_LONG_PAUSE_S} s between timed words")
    longest_s = max(pause.length_s for pause in clear)
    length_s = request.draw.choice([s for s in _SHORTENED_S if longest_s - s > CLEAR_CHANGE_S])
    pauses = pauses_in(talk, length_s + 2 * _JOINT_S)
    half_s = (length_s - _JOINT_S) / 2
    played = request.without([(p.times_s[0] + half_s, p.times_s[1] - half_s) for p in pauses])
    instruction = request.phrasing.sentence("shorten_pauses", amount=length_s)
    return Splice(instruction, GLOBAL_ALTERATION, played, pauses=dict.fromkeys(pauses, length_s))


def lengthen_pause(request: Request) -> Splice:
    """The pause grows by repeats of its own middle, so the room's sound goes on."""
    talk, by_s = request.talk, request.draw.choice(_LENGTHENED_BY_S)
    pauses = pauses_in(talk, PAUSE_S)
    if not (pauses := [p for p in pauses if is_clear(p.after, talk) and is_clear(p.before, talk)]):
        raise Unfit("pauses between timed words")
    pause = request.draw.choice(pauses)
    start_s, end_s = pause.times_s[0] + _PAUSE_EDGE_S, pause.times_s[1] - _PAUSE_EDGE_S
    repeats = int(by_s / (end_s - start_s)) + 1
    middle = (start_s, start_s + (by_s - _JOINT_S) / repeats - _JOINT_S)
    played = [(0, end_s), *[middle] * repeats, (end_s, talk.duration_s)]
    words = request.quoted(pause.after)
    instruction = request.phrasing.sentence("lengthen_pause", words=words, amount=by_s)
    return Splice(instruction, ALTERATION, played, pauses={pause: pause.length_s + by_s})


REMOVE_SPEAKER = "remove-speaker"
SPLICES: dict[str, Callable[[Request], Splice]] = {
    "remove-word": remove_word,
    "censor": censor,
    "remove-sentence": remove_sentence,
    "swap-phrases": swap_phrases,
    "shorten-pauses": shorten_pauses,
    REMOVE_SPEAKER: remove_speaker,
    "censor-two": lambda request: censor(request, 2),
    "lengthen-pause": lengthen_pause,
}
