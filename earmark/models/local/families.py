"""How each family of audio-language models is loaded and prompted, where it departs from the rest.

A family is found by the `model_type` in a checkpoint's configuration.
"""

import base64
import io
from collections.abc import Sequence
from typing import Any

import soundfile
import transformers

from earmark.audio.samples import Block

Parts = Sequence[str | Block]


class Family:
    """A model that follows transformers' conventions, such as Qwen2-Audio."""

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

    def inputs(self, processor: Any, parts: Parts, system: str | None) -> Any:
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
        )


class Qwen25Omni(Family):
    """Only its text model, the Thinker, is loaded. The whole model would also synthesise speech."""

    NETWORK_CLASS = "Qwen2_5OmniThinkerForConditionalGeneration"
    PROCESSOR_CLASS = "Qwen2_5OmniProcessor"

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


class Qwen3Omni(Qwen25Omni):
    NETWORK_CLASS = "Qwen3OmniMoeThinkerForConditionalGeneration"
    PROCESSOR_CLASS = "Qwen3OmniMoeProcessor"


class AudioFlamingo3(Family):
    NETWORK_CLASS = "AutoModelForSeq2SeqLM"
    MAX_CLIPS = 1


class Voxtral(Family):
    """Its tokenizer formats the chat. It takes audio only as files, and then no system message."""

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
    def packages(self) -> dict[str, str]:
        """Its vision encoder is always built, even if no image is given."""
        return {"timm": "timm", "torchvision": "torchvision"}


_FAMILIES: dict[str, type[Family]] = {
    "qwen2_5_omni": Qwen25Omni,
    "qwen3_omni_moe": Qwen3Omni,
    "audioflamingo3": AudioFlamingo3,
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
