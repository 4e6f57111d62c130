"""`whisper:REPO`: speech recognition in this process, on clips of any length."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from earmark.audio.edits import converted
from earmark.audio.transcode import file_recipe
from earmark.core.errors import InputError, suggestion
from earmark.models.audio_fitting import describe_conversion
from earmark.models.local.batching_model import BatchingModel, Prepared
from earmark.models.local.pretrained import import_transformers, loading
from earmark.models.local.weights import Weights, find_weights
from earmark.models.model import RequestError
from earmark.models.prompt import AudioPart, Prompt, Reply, Sent

_RATE_HZ = 16000
_WINDOW_FRAMES = 30 * _RATE_HZ
# These are Whisper's own long-form settings. A window with repetitions or low confidence is decoded
# again at a higher temperature, and a window without speech is skipped.
_LONG_FORM = {
    "return_timestamps": True,
    "condition_on_prev_tokens": False,
    "temperature": (0.0, 0.2, 0.4, 0.6, 0.8, 1.0),
    "compression_ratio_threshold": 1.35,
    "logprob_threshold": -1.0,
    "no_speech_threshold": 0.6,
}


class Whisper(BatchingModel):
    """Transcribes the prompt's audio and ignores its text."""

    def identity(self) -> list[object]:
        decoding = _LONG_FORM | self._language
        return [*super().identity(), decoding, self.settings.seed, self._weights.pin]

    def pin(self) -> str | None:
        return self._weights.pin or super().pin()

    def accepts(self, stored: Reply) -> bool:
        return stored.latency_s is not None or self.batch_size() > 1

    def prepare(self, prompt: Prompt) -> Prepared:
        if not prompt.audio:
            raise RequestError("a recogniser needs audio, and this prompt has none")
        features, sent = zip(*map(self._features, prompt.audio), strict=True)
        return Prepared(features, sent, kind=None)

    def answer(self, batch: Sequence[Prepared], is_measured: bool) -> list[Reply]:
        clips = [features for each in batch for features in each.inputs]
        window = self._processor.feature_extractor.nb_max_frames
        is_long = [clip["input_features"].shape[-1] > window for clip in clips]
        # transformers would treat a short clip differently if a long one were in its batch.
        texts = {
            kind: self._transcribe([c for c, k in zip(clips, is_long, strict=True) if k == kind])
            for kind in sorted(set(is_long))
        }
        in_order = (texts[kind].pop(0) for kind in is_long)
        return [Reply(text="\n".join(islice(in_order, len(each.inputs)))) for each in batch]

    def _features(self, part: AudioPart) -> tuple[Any, Sent]:
        original, locations = file_recipe(part.path)
        recipe = converted(original, _RATE_HZ, channels=1)
        samples = recipe.samples(locations)[:, 0].astype(np.float32)
        # With its default settings, the extractor would silently keep only the first 30 s.
        features = self._processor.feature_extractor(
            samples,
            sampling_rate=_RATE_HZ,
            truncation=False,
            padding="longest" if len(samples) > _WINDOW_FRAMES else "max_length",
            return_attention_mask=True,
            return_tensors="pt",
        )
        return features, describe_conversion(original.shape, recipe.shape, "float32")

    def _transcribe(self, clips: Sequence[Any]) -> list[str]:
        from earmark.models.local.padding import stacked

        (torch, transformers), network = import_transformers(), self._network
        batch = {name: stacked([clip[name] for clip in clips]) for name in clips[0]}
        features = transformers.BatchFeature(batch).to(network.device, network.dtype)
        torch.manual_seed(self.settings.seed)
        # If no clip has speech, the empty result holds floats.
        tokens = network.generate(**features, **_LONG_FORM, **self._language).long()
        return [t.strip() for t in self._processor.batch_decode(tokens, skip_special_tokens=True)]

    @cached_property
    def _language(self) -> dict[str, str]:
        """The arguments of `generate` that make it write this language, and not translate it."""
        if not (given := self.settings.language):
            return {}
        from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

        code = TO_LANGUAGE_CODE.get(given.lower(), given.lower())
        generation = self._load("GenerationConfig")
        if not getattr(generation, "is_multilingual", True):
            if code != "en":
                raise InputError(f"{self.argument} knows only English. Use one without `.en`.")
            return {}
        if f"<|{code}|>" not in (tokens := getattr(generation, "lang_to_id", {})):
            names = [name for name, each in TO_LANGUAGE_CODE.items() if f"<|{each}|>" in tokens]
            raise InputError(
                f"{self.argument} has no language '{given}'. {suggestion(given, names)}"
            )
        return {"language": code, "task": "transcribe"}

    @cached_property
    def _weights(self) -> Weights:
        return find_weights(self.argument)

    @cached_property
    def _processor(self) -> Any:
        if (model_type := self._load("AutoConfig").model_type) != "whisper":
            raise InputError(f"{self.argument} is a {model_type} model, not Whisper.")
        return self._load("WhisperProcessor")

    @cached_property
    def _network(self) -> Any:
        kind = import_transformers()[1].WhisperForConditionalGeneration
        with loading(self.argument):
            return self.placement.load(kind, self.argument, revision=self._weights.commit)

    def _load(self, class_name: str) -> Any:
        kind = getattr(import_transformers()[1], class_name)
        with loading(self.argument):
            return kind.from_pretrained(self.argument, revision=self._weights.commit)
