"""`whisper:REPO`: speech recognition in this process, on clips of any length."""

from functools import cached_property
from typing import Any

import numpy as np

from earmark.audio.edits import converted
from earmark.audio.transcode import file_recipe
from earmark.core.errors import InputError
from earmark.models.audio_fitting import describe_conversion
from earmark.models.local.pretrained import import_transformers, loading
from earmark.models.local.weights import Weights, find_weights
from earmark.models.model import BlockingModel, RequestError
from earmark.models.prompt import AudioPart, Prompt, Reply, Sent

_RATE_HZ = 16000
_WINDOW_FRAMES = 30 * _RATE_HZ
# These are Whisper's own long-form settings. A window with repetitions or low confidence is decoded
# again at a higher temperature.
_LONG_FORM = {
    "return_timestamps": True,
    "condition_on_prev_tokens": False,
    "temperature": (0.0, 0.2, 0.4, 0.6, 0.8, 1.0),
    "compression_ratio_threshold": 1.35,
    "logprob_threshold": -1.0,
}


class Whisper(BlockingModel):
    """Transcribes the prompt's audio and ignores its text."""

    ARGUMENT = "REPO"

    def identity(self) -> list[object]:
        return [*super().identity(), _LONG_FORM, self.settings.seed, self._weights.pin]

    def pin(self) -> str | None:
        return self._weights.pin or super().pin()

    def compute(self, prompt: Prompt) -> Reply:
        if not prompt.audio:
            raise RequestError("a recogniser needs audio, and this prompt has none")
        texts, sent = zip(*map(self._transcribe, prompt.audio), strict=True)
        return Reply(text="\n".join(texts), sent=sent)

    def _transcribe(self, part: AudioPart) -> tuple[str, Sent]:
        torch, _ = import_transformers()
        processor, network = self._loaded
        original, locations = file_recipe(part.path)
        recipe = converted(original, _RATE_HZ, channels=1)
        samples = recipe.samples(locations)[:, 0].astype(np.float32)
        # With its default settings, the processor would silently keep only the first 30 s.
        features = processor(
            samples,
            sampling_rate=_RATE_HZ,
            truncation=False,
            padding="longest" if len(samples) > _WINDOW_FRAMES else "max_length",
            return_attention_mask=True,
            return_tensors="pt",
        ).to(network.device, network.dtype)
        torch.manual_seed(self.settings.seed)
        tokens = network.generate(**features, **_LONG_FORM)
        text = processor.batch_decode(tokens, skip_special_tokens=True)[0].strip()
        return text, describe_conversion(original.shape, recipe.shape, "float32")

    @cached_property
    def _weights(self) -> Weights:
        import_transformers()
        return find_weights(self.argument)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        torch, transformers = import_transformers()

        def load(kind: Any) -> Any:
            return kind.from_pretrained(self.argument, revision=self._weights.commit)

        with loading(self.argument):
            if (model_type := load(transformers.AutoConfig).model_type) != "whisper":
                raise InputError(f"{self.argument} is a {model_type} model, not Whisper.")
            processor = load(transformers.WhisperProcessor)
            network = load(transformers.WhisperForConditionalGeneration)
        return processor, (network.cuda() if torch.cuda.is_available() else network.float()).eval()
