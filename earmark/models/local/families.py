"""How each family of audio-language models is loaded and prompted, where it departs from the rest.

A family is found by the `model_type` in a checkpoint's configuration.
"""

import base64
import io
from collections.abc import Hashable, Sequence
from typing import Any

import soundfile
import transformers

from earmark.audio.samples import Block

Parts = Sequence[str | Block]


class Family:
    """A model that follows transformers' conventions."""

    #: Whether a test shows that a batch gives the same replies as single prompts.
    IS_TESTED = False
    #: Whether the padding of a batch would change what its audio encoder makes of a clip.
    HEARS_PADDING = False
    NETWORK_CLASS = "AutoModelForMultimodalLM"
    MAX_CLIPS: int | None = None
    #: Whether the processor must have a chat template of its own.
    NEEDS_CHAT_TEMPLATE = True

    def __init__(self, config: Any) -> None:
        self.config = config

    def packages(self) -> dict[str, str]:
        """Return the modules that it needs besides the extra `local`, each with its pip name."""
        return {}

    def load_processor(self, repository: str, **options: Any) -> Any:
        return transformers.AutoProcessor.from_pretrained(repository, **options)

    def batch_kind(self, inputs: Any) -> Hashable:
        """Prompts share a batch only if this is equal."""
        return tuple(sorted(inputs))

    def processor_options(self, processor: Any, parts: Parts) -> dict[str, Any]:
        return {}

    def inputs(self, processor: Any, parts: Parts, system: str | None) -> Any:
        options = self.processor_options(processor, parts)
        content = [
            _text(part) if isinstance(part, str) else {"type": "audio", "audio": part}
            for part in parts
        ]
        return processor.apply_chat_template(
            _messages(content, [_text(system)] if system else None),
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            **({"processor_kwargs": options} if options else {}),
        )


class Qwen2Audio(Family):
    IS_TESTED = True


class QwenOmni(Family):
    """Only its text model, the Thinker, is loaded. The whole model would also synthesise speech."""

    IS_TESTED = True
    PROCESSOR_CLASS: str

    def load_processor(self, repository: str, **options: Any) -> Any:
        """Load the processor without its image and video parts, which would need torchvision."""

        class AudioOnly(getattr(transformers, self.PROCESSOR_CLASS)):  # type: ignore[misc]
            def check_argument_for_proper_class(self, name: str, part: Any) -> Any:
                return part and super().check_argument_for_proper_class(name, part)

        tokenizer = transformers.AutoTokenizer.from_pretrained(repository, **options)
        extractor = transformers.WhisperFeatureExtractor.from_pretrained(repository, **options)
        stored, _ = AudioOnly.get_processor_dict(repository, **options)
        template = stored.get("chat_template") or tokenizer.chat_template
        return AudioOnly(feature_extractor=extractor, tokenizer=tokenizer, chat_template=template)


class Qwen25Omni(QwenOmni):
    NETWORK_CLASS = "Qwen2_5OmniThinkerForConditionalGeneration"
    PROCESSOR_CLASS = "Qwen2_5OmniProcessor"

    def processor_options(self, processor: Any, parts: Parts) -> dict[str, Any]:
        """It would pad every clip to 300 s, and compute features that the model then drops."""
        extractor = processor.feature_extractor
        longest = max((len(part) for part in parts if not isinstance(part, str)), default=0)
        seconds = 2 + longest // extractor.sampling_rate
        frames = min(seconds * extractor.sampling_rate, extractor.n_samples)
        return {"audio_kwargs": {"max_length": frames}}


class Qwen3Omni(QwenOmni):
    NETWORK_CLASS = "Qwen3OmniMoeThinkerForConditionalGeneration"
    PROCESSOR_CLASS = "Qwen3OmniMoeProcessor"

    def batch_kind(self, inputs: Any) -> Hashable:
        """A clip that is shorter than the encoder's chunks would be padded to their length."""
        frames = inputs["input_features"].shape[-1] if "input_features" in inputs else 0
        chunk_frames = 2 * self.config.thinker_config.audio_config.n_window
        return super().batch_kind(inputs), min(frames, chunk_frames)


class AudioFlamingo3(Family):
    """Music Flamingo is built on it."""

    IS_TESTED = True
    NETWORK_CLASS = "AutoModelForSeq2SeqLM"
    MAX_CLIPS = 1


class Voxtral(Family):
    """Its tokenizer formats the chat. It takes audio only as files, and then no system message."""

    IS_TESTED = True
    NEEDS_CHAT_TEMPLATE = False

    def packages(self) -> dict[str, str]:
        return {"mistral_common": "mistral-common"}

    def inputs(self, processor: Any, parts: Parts, system: str | None) -> Any:
        rate_hz = processor.feature_extractor.sampling_rate
        content = [
            _text(part)
            if isinstance(part, str)
            else {"type": "audio", "base64": _base64_wav(part, rate_hz)}
            for part in ([system, *parts] if system else parts)
        ]
        return processor.apply_chat_template(_messages(content))


class GraniteSpeech(Family):
    """Its chat template takes plain text, in which a token marks the place of each clip."""

    IS_TESTED = True
    HEARS_PADDING = True
    NEEDS_CHAT_TEMPLATE = False  # The tokenizer has it.

    def packages(self) -> dict[str, str]:
        # Without peft, transformers would skip the adapter and give wrong replies.
        adapter = {"peft": "peft"} if self.config.has_lora_adapter else {}
        return {"torchaudio": "torchaudio", **adapter}

    def inputs(self, processor: Any, parts: Parts, system: str | None) -> Any:
        content = "".join(
            f"{part}\n" if isinstance(part, str) else processor.audio_token for part in parts
        )
        text = processor.tokenizer.apply_chat_template(
            _messages(content.rstrip("\n"), system),
            chat_template=processor.chat_template,
            add_generation_prompt=True,
            tokenize=False,
        )
        clips = [part for part in parts if not isinstance(part, str)]
        return processor(text, clips or None, return_tensors="pt")


class Gemma3n(Family):
    IS_TESTED = True
    HEARS_PADDING = True

    def packages(self) -> dict[str, str]:
        """Its vision encoder is always built, even if no image is given."""
        return {"timm": "timm", "torchvision": "torchvision"}


_FAMILIES: dict[str, type[Family]] = {
    "qwen2_audio": Qwen2Audio,
    "qwen2_5_omni": Qwen25Omni,
    "qwen3_omni_moe": Qwen3Omni,
    "audioflamingo3": AudioFlamingo3,
    "musicflamingo": AudioFlamingo3,
    "voxtral": Voxtral,
    "granite_speech": GraniteSpeech,
    "gemma3n": Gemma3n,
}

#: These publish their own code, which does not follow transformers' conventions.
SERVED_BY_VLLM = {
    "phi4mm": "Phi-4-multimodal",
    "phi4_multimodal": "Phi-4-multimodal",
    "ultravox": "Ultravox",
}


def family_of(config: Any) -> Family:
    return _FAMILIES.get(config.model_type, Family)(config)


def _text(text: str) -> dict[str, object]:
    return {"type": "text", "text": text}


def _messages(content: object, system: object = None) -> list[dict[str, object]]:
    user = {"role": "user", "content": content}
    return [{"role": "system", "content": system}, user] if system else [user]


def _base64_wav(samples: Block, rate_hz: int) -> str:
    file = io.BytesIO()
    soundfile.write(file, samples, rate_hz, format="WAV", subtype="FLOAT")
    return base64.b64encode(file.getvalue()).decode()
