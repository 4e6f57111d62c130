"""Audio-language models of the real architectures, a few layers wide, with random weights."""

_MARKERS = {
    "audio_token": "<|AUDIO|>",
    "audio_bos_token": "<|audio_bos|>",
    "audio_eos_token": "<|audio_eos|>",
    "image_token": "<|IMAGE|>",
    "video_token": "<|VIDEO|>",
    "vision_bos_token": "<|vision_bos|>",
    "vision_eos_token": "<|vision_eos|>",
}
_ENCODER = {"d_model": 16, "encoder_layers": 1, "encoder_attention_heads": 2, "encoder_ffn_dim": 16}


def _tokenizer():
    """One token a byte."""
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    vocabulary = {character: n for n, character in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = transformers.Qwen2Tokenizer(
        vocab=vocabulary, merges=[], eos_token="<|im_end|>", extra_special_tokens=_MARKERS
    )
    tokenizer.add_tokens(["<|im_start|>"], special_tokens=True)
    return tokenizer


def _decoder(tokenizer, **changes):
    return {
        "vocab_size": len(tokenizer),
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 4,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "initializer_range": 0.3,  # large, so that attention is far from uniform
        **changes,
    }


def write_qwen2_audio(folder, **decoder_changes):
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = _tokenizer()
    extractor = transformers.WhisperFeatureExtractor(feature_size=128)
    processor = transformers.Qwen2AudioProcessor(extractor, tokenizer)
    config = transformers.Qwen2AudioConfig(
        audio_config=dict(_ENCODER),
        text_config={"model_type": "qwen2", **_decoder(tokenizer, **decoder_changes)},
        audio_token_index=processor.audio_token_id,
    )
    transformers.Qwen2AudioForConditionalGeneration(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def write_qwen_omni(folder):
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = _tokenizer()
    extractor = transformers.WhisperFeatureExtractor(feature_size=128, chunk_length=300)
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]}
    thinker = {
        "audio_config": _ENCODER | {"output_dim": 32},
        "vision_config": {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2},
        "text_config": _decoder(tokenizer, rope_parameters=rope),
        "audio_token_index": tokenizer.audio_token_id,
        "audio_start_token_id": tokenizer.audio_bos_token_id,
        "audio_end_token_id": tokenizer.audio_eos_token_id,
        "vision_start_token_id": tokenizer.vision_bos_token_id,
    }
    config = transformers.Qwen2_5OmniConfig(thinker_config=thinker, enable_audio_output=False)
    transformers.Qwen2_5OmniForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.chat_template = transformers.Qwen2AudioProcessor(extractor, tokenizer).chat_template
    tokenizer.save_pretrained(folder)
    # One file for all the processor's parts, as in the published repository.
    extractor.image_processor_type = "Qwen2VLImageProcessor"
    extractor.save_pretrained(folder)
    return folder
