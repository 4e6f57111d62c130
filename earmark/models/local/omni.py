"""Qwen2.5-Omni with audio input and text output only, without vision and speech synthesis."""

from typing import Any

import transformers

MODEL_TYPE = "qwen2_5_omni"
#: The full model would load a speech synthesiser too, and return audio.
NETWORK_CLASS = "Qwen2_5OmniThinkerForConditionalGeneration"


def load_processor(repository: str) -> Any:
    """Load the processor without its image and video parts, which would need torchvision."""

    class AudioOnly(transformers.Qwen2_5OmniProcessor):  # type: ignore[misc]
        def check_argument_for_proper_class(self, name: str, part: Any) -> Any:
            return part and super().check_argument_for_proper_class(name, part)

    tokenizer = transformers.AutoTokenizer.from_pretrained(repository, trust_remote_code=False)
    stored, _ = AudioOnly.get_processor_dict(repository)
    return AudioOnly(
        feature_extractor=transformers.WhisperFeatureExtractor.from_pretrained(repository),
        tokenizer=tokenizer,
        chat_template=stored.get("chat_template") or tokenizer.chat_template,
    )
