"""Piper, which runs on any CPU and needs no torch."""

import json
import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from earmark.audio.samples import Block
from earmark.core.errors import import_extra, suggestion
from earmark.core.records import Grid
from earmark.models.model import ModelUnavailableError
from earmark.models.speech.engine import Engine, NameOrPath, content_or_name

_REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<speaker>.+)-(?P<quality>\w+)")


class Piper(Engine):
    engine: Literal["piper"] = "piper"
    #: Names in `rhasspy/piper-voices`, or `.onnx` files. For a model with several speakers, add
    #: `#SPEAKER`.
    voices: Grid[NameOrPath] = tuple(
        f"en_US-{speaker}-medium" for speaker in ("ljspeech", "john", "kristin", "norman")
    )

    def identity(self, voice: str) -> list[object]:
        model, speaker = _model_and_speaker(voice)
        return [self.engine, content_or_name(model), speaker]

    def speak(self, text: str, voice: str) -> Iterator[tuple[Block, int]]:
        model, speaker = _model_and_speaker(voice)
        synthesiser = _load(model)
        speakers = synthesiser.config.speaker_id_map
        if speaker and speaker not in speakers:
            remedy = suggestion(speaker, speakers) if speakers else "It has only one."
            raise ModelUnavailableError(f"{model} has no speaker '{speaker}'. {remedy:.300}")
        # ONNX Runtime cannot be reseeded between texts, so we switch off noise to make speech
        # reproducible.
        settings = import_extra("piper", "tts").SynthesisConfig(
            speaker_id=speakers.get(speaker),
            length_scale=synthesiser.config.length_scale / self.speed,
            noise_scale=0,
            noise_w_scale=0,
            normalize_audio=False,
        )
        for sentence in synthesiser.synthesize(text, settings):
            yield sentence.audio_float_array, sentence.sample_rate


def _model_and_speaker(voice: str) -> tuple[str, str]:
    parts = re.fullmatch(r"(.*)#([^/\\.]+)", voice)
    return (parts[1], parts[2]) if parts else (voice, "")


@lru_cache(maxsize=1)
def _load(model: str) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    piper, runtime = import_extra("piper", "tts"), import_extra("onnxruntime", "tts")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1  # each core has a worker of its own
    try:
        weights, config = (_file(model, suffix) for suffix in ("", ".json"))
        return piper.PiperVoice(
            config=piper.PiperConfig.from_dict(json.loads(config.read_bytes())),
            session=runtime.InferenceSession(weights, options, ["CPUExecutionProvider"]),
        )
    except Exception as error:  # ONNX Runtime's errors have no common base class.
        reason = str(error).strip().partition("\n")[0]
        raise ModelUnavailableError(
            f"The Piper voice {model} cannot be loaded ({reason}). Give a name from "
            f"https://huggingface.co/{_REPOSITORY}, such as en_US-john-medium, or an .onnx file "
            "beside its .onnx.json."
        ) from error


def _file(model: str, suffix: str) -> Path:
    if Path(model).is_absolute():
        return Path(model + suffix)
    if not (name := _NAME.fullmatch(model)):
        raise ValueError("that is neither a file nor a voice's name")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    folder = "/".join(name.group("language", "locale", "speaker", "quality"))
    return Path(hf_hub_download(_REPOSITORY, f"{folder}/{model}.onnx{suffix}"))
