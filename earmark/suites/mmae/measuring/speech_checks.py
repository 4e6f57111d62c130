"""Answering a speech item's rubrics from the edited clip and a recogniser's transcript of it.

No two editors say a new word with the same samples, so nothing here compares waveforms.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio.decode import read_samples
from earmark.audio.samples import Block
from earmark.benchmark.benchmark import Benchmark
from earmark.benchmark.item import Item
from earmark.benchmark.rubrics.rubric import SignalCheck
from earmark.core.errors import InputError
from earmark.language.transcript_words import words_of
from earmark.language.word_accuracy import word_accuracy
from earmark.suites.mmae.details import SpeechDetails, SpeechFact
from earmark.suites.mmae.measuring.measurement import Measurement
from earmark.suites.mmae.measuring.unmixing import RATE_HZ, TimedSamples, placed_wave

#: Below this word accuracy the clip does not hold the sentence, so no word counts as deleted.
_LEAST_WORD_ACCURACY = 0.5
_MOST_SEMITONES_APART = 3
#: How far the pauses of clean speech lie below its loud parts.
_LEAST_RANGE_DB = 30
#: A clip whose level varies less than this holds no speech.
_STEADY_RANGE_DB = 6
_VOICED_BELOW_LOUDEST_DB = 15
_LOWEST_PITCH_HZ, _HIGHEST_PITCH_HZ = 60, 450
#: Even a clip at 8 kHz has this band.
_TIMBRE_BELOW_HZ = 3400
_WINDOW, _HOP = 1024, 256


class _Voice(NamedTuple):
    #: The median pitch, as a MIDI note number.
    semitones: float
    #: The mean of the mel-frequency cepstral coefficients, without the level.
    timbre: Block


def check_speech(
    benchmark: Benchmark,
    item: Item,
    checks: Mapping[str, SignalCheck],
    edited: Path,
    transcript: str | None,
) -> dict[str, Measurement]:
    details, wave = SpeechDetails.of(item), _read(edited)
    if not {name for check in checks.values() for name in check.stems} <= details.facts.keys():
        raise InputError(f"{item.id} is missing facts that its signal checks name. Build it again.")
    loud_db, soft_db = np.percentile(_levels_db(wave), [95, 3])
    if (range_db := float(loud_db - soft_db)) < _STEADY_RANGE_DB:
        return dict.fromkeys(checks, Measurement(False, "the clip holds no speech"))
    results = {}
    for id_, check in checks.items():
        if not check.stems:
            evidence = f"its pauses are {range_db:.0f} dB below the speech"
            wanted = f"(wanted: at least {_LEAST_RANGE_DB})"
            results[id_] = Measurement(range_db >= _LEAST_RANGE_DB, f"{evidence} {wanted}")
        elif (fact := details.facts[check.stems[0]]).voice_of_input is not None:
            inputs = [_voice(_read(benchmark.audio_path(clip))) for clip in item.audio]
            results[id_] = _compare_voices(_voice(wave), inputs, fact.voice_of_input)
        elif transcript is not None:
            passes = _is_said(fact, transcript, details)
            results[id_] = Measurement(passes, f'the recogniser heard "{transcript}"')
    return results


def _is_said(fact: SpeechFact, transcript: str, details: SpeechDetails) -> bool:
    heard = words_in(transcript)
    if word_accuracy(details.target_text, transcript) < _LEAST_WORD_ACCURACY:
        return False
    if fact.says:
        return f" {' '.join(words_in(fact.says))} " in f" {' '.join(heard)} "
    if fact.omits:
        return set(words_in(fact.omits)).isdisjoint(heard)
    before, after = map(words_in, (details.input_texts[0], details.target_text))
    edited_words = set(before) ^ set(after)
    others = [word for word in heard if word not in edited_words]
    return others == words_in(fact.keeps or "")


def _compare_voices(heard: _Voice, inputs: Sequence[_Voice], wanted: int) -> Measurement:
    apart = abs(heard.semitones - inputs[wanted].semitones)
    nearest = int(np.argmin([np.linalg.norm(heard.timbre - each.timbre) for each in inputs]))
    evidence = (
        f"its pitch is {apart:.1f} semitones from that of input {wanted + 1} "
        f"(allowed: {_MOST_SEMITONES_APART})"
    )
    if len(inputs) > 1:
        evidence += f", and its timbre is nearest to that of input {nearest + 1}"
    return Measurement(apart <= _MOST_SEMITONES_APART and nearest == wanted, evidence)


def _read(path: Path) -> Block:
    wave = placed_wave(TimedSamples(*read_samples(path)))
    return np.pad(wave, (0, max(0, _WINDOW - len(wave))))


def _levels_db(wave: Block) -> Block:
    import librosa

    rms = librosa.feature.rms(y=wave, frame_length=_WINDOW, hop_length=_HOP)[0]
    levels_db: Block = librosa.amplitude_to_db(rms)
    return levels_db


def _voice(wave: Block) -> _Voice:
    import librosa

    levels_db = _levels_db(wave)
    voiced = levels_db >= levels_db.max() - _VOICED_BELOW_LOUDEST_DB
    pitches_hz = librosa.yin(
        wave,
        fmin=_LOWEST_PITCH_HZ,
        fmax=_HIGHEST_PITCH_HZ,
        sr=RATE_HZ,
        frame_length=_WINDOW,
        hop_length=_HOP,
    )
    cepstra = librosa.feature.mfcc(
        y=wave, sr=RATE_HZ, n_fft=_WINDOW, hop_length=_HOP, n_mels=40, fmax=_TIMBRE_BELOW_HZ
    )
    semitones = float(librosa.hz_to_midi(np.median(pitches_hz[voiced])))
    return _Voice(semitones, cepstra[1:, voiced].mean(axis=1))


def words_in(text: str) -> list[str]:
    """The words of an English text, without case and punctuation."""
    return words_of(text, "en")
