"""Synthesise speech with any engine, and cache it so that no text is synthesised twice."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import soundfile
from pydantic import BeforeValidator, SerializeAsAny, ValidationInfo

from earmark.audio.samples import to_amplitude, to_frames
from earmark.core.digests import digest_of, file_digest
from earmark.core.errors import suggestion
from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.cached_map import cached_map
from earmark.core.storage.files import replacing
from earmark.models.model import RequestError
from earmark.models.speech.coqui import Coqui
from earmark.models.speech.endpoint import SpeechEndpoint
from earmark.models.speech.engine import Engine
from earmark.models.speech.piper import Piper

_KIND = "speech-1"
_ENGINES: dict[str, type[Engine]] = {"piper": Piper, "coqui": Coqui, "openai": SpeechEndpoint}
_PAUSE_S = 0.3
# Leaves room for the overshoot of resampling.
_PEAK_DBFS = -3


def _as_its_engine(given: Any, info: ValidationInfo) -> Any:
    if isinstance(given, Engine):
        return given
    name = str(given.get("engine", "piper")) if isinstance(given, dict) else "piper"
    if name not in _ENGINES:
        raise ValueError(f"unknown engine '{name}'. {suggestion(name, _ENGINES)}")
    return _ENGINES[name].model_validate(given, context=info.context)


#: An engine in a manifest. The setting `engine` decides which other settings are allowed.
AnyEngine = Annotated[SerializeAsAny[Engine], BeforeValidator(_as_its_engine)]


class SpeechRequest(NamedTuple):
    voice: str
    text: str


@dataclass(frozen=True)
class _SpeechJob:
    engine: Engine
    script: SpeechRequest
    path: Path


class Synthesiser:
    """A speech engine together with the cache of its output."""

    def __init__(self, engine: Engine, cache: Cache, workers: Workers) -> None:
        self._engine = engine
        self._cache = cache
        self._workers = workers
        self._identities = {voice: engine.identity(voice) for voice in engine.voices}

    def key(self, script: SpeechRequest) -> str:
        return digest_of([self._identities[script.voice], float(self._engine.speed), script.text])

    def path(self, script: SpeechRequest) -> Path:
        return self._cache.path(_KIND, self.key(script), ".flac")

    def has(self, script: SpeechRequest) -> bool:
        sha256 = self._cache.get(_KIND, self.key(script))
        return bool(sha256) and self._cache.holds(self.path(script), sha256)

    def record(self, scripts: Iterable[SpeechRequest]) -> dict[SpeechRequest, str]:
        """Synthesise what is not in the cache. Return the reason for each script that failed."""
        # The jobs are sorted by voice, so that a worker rarely has to load another model.
        jobs = [
            _SpeechJob(self._engine, script, self.path(script)) for script in sorted(set(scripts))
        ]
        results = cached_map(
            _write_speech,
            jobs,
            key_of=lambda job: self.key(job.script),
            kind=_KIND,
            cache=self._cache,
            workers=self._workers,
            activity="Speaking",
            catch=RequestError,
            batch_size=1,
            is_valid=lambda job, sha256: self._cache.holds(job.path, sha256),
        )
        return {
            job.script: str(result) for job, result in results if isinstance(result, RequestError)
        }


def _write_speech(job: _SpeechJob) -> str:
    """Write the FLAC file and return its digest."""
    segments = list(job.engine.speak(job.script.text, job.script.voice))
    if not segments or not all(np.any(s) and np.isfinite(s).all() for s, _ in segments):
        raise RequestError("the engine gave silence, or samples that are not numbers")
    rate_hz, *other_rates = {rate_hz for _, rate_hz in segments}
    if other_rates:
        raise RequestError("the engine changed its sample rate within the text")
    pause = np.zeros(to_frames(_PAUSE_S / job.engine.speed, rate_hz), np.float32)
    samples = np.concatenate([each for segment, _ in segments for each in (pause, segment)][1:])
    samples *= to_amplitude(_PEAK_DBFS) / np.abs(samples).max()
    with replacing(job.path) as scratch:
        soundfile.write(scratch, samples, rate_hz, "PCM_16", format="FLAC")
    return file_digest(job.path)
