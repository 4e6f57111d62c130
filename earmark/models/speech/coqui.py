"""Coqui TTS, through its maintained fork `coqui-tts`."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np

from earmark.audio.samples import Block
from earmark.core.errors import InputError, import_extra, suggestion
from earmark.core.records import Grid
from earmark.models.model import ModelUnavailableError, RequestError
from earmark.models.speech.engine import Engine, NameOrPath, content_or_name

_DEFAULT_VOICE = "default"


class Coqui(Engine):
    engine: Literal["coqui"] = "coqui"
    #: One of `tts --list_models`, or a folder with config.json and a .pth file.
    model: NameOrPath
    #: The model's speakers, if it has several.
    voices: Grid[str] = (_DEFAULT_VOICE,)
    #: The language, for a multilingual model.
    language: str = "en"

    def identity(self, voice: str) -> list[object]:
        return [self.engine, content_or_name(self.model), voice, self.language]

    def speak(self, text: str, voice: str) -> Iterator[tuple[Block, int]]:
        synthesiser = _load(self.model, self.speed)
        speakers = synthesiser.speakers if synthesiser.is_multi_speaker else [_DEFAULT_VOICE]
        if voice not in speakers:
            remedy = suggestion(voice, speakers)
            raise ModelUnavailableError(f"{self.model} has no voice '{voice}'. {remedy:.300}")
        import_extra("torch", "coqui").manual_seed(0)
        try:
            samples = synthesiser.tts(
                text,
                speaker=voice if synthesiser.is_multi_speaker else None,
                language=self.language if synthesiser.is_multi_lingual else None,
                speed=self.speed,
            )
        except (RuntimeError, ValueError, AssertionError) as error:
            raise RequestError(str(error).strip().partition("\n")[0]) from error
        yield np.asarray(samples, np.float32), synthesiser.synthesizer.output_sample_rate


@lru_cache(maxsize=1)
def _load(model: str, speed: float) -> Any:
    os.environ.setdefault("TRAINER_TELEMETRY", "0")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        torch, api = import_extra("torch", "coqui"), import_extra("TTS.api", "coqui")
        torch.set_num_threads(1)  # The samples would otherwise depend on the number of threads.
        synthesiser = api.TTS(**_arguments_for(model)).to(
            "cuda" if torch.cuda.is_available() else "cpu"
        )
    except InputError:
        raise
    except Exception as error:  # Coqui raises a bare Exception for terms that were not accepted
        reason = str(error).strip().partition("\n")[0]
        raise ModelUnavailableError(
            f"Coqui cannot load {model} ({reason}). Choose a model from `tts --list_models` and "
            "accept its terms with `tts`, or give a folder with config.json and a .pth file."
        ) from error
    network = synthesiser.synthesizer.tts_model
    if hasattr(network, "length_scale"):  # VITS and similar models ignore the argument `speed`.
        network.length_scale /= speed
    return synthesiser


def _arguments_for(model: str) -> dict[str, str]:
    if not (folder := Path(model)).is_absolute():
        return {"model_name": model}
    weights = max(folder.glob("*.pth"), key=lambda file: file.stat().st_size, default=None)
    if weights is None:
        raise ValueError("it holds no .pth file")
    return {"model_path": str(weights), "config_path": str(folder / "config.json")}
