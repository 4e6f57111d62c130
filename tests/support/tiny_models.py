"""Audio-language models of the real architectures, a few layers wide, with random weights."""

import base64
import json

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
_WHISPER_LIKE_ENCODER = {
    "hidden_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 64,
    "initializer_range": 0.3,
}


def _tokenizer(markers=_MARKERS):
    """One token a byte."""
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    vocabulary = {character: n for n, character in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = transformers.Qwen2Tokenizer(
        vocab=vocabulary, merges=[], eos_token="<|im_end|>", extra_special_tokens=markers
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


def write_qwen2_audio(folder, seed=0, **decoder_changes):
    import torch
    import transformers

    torch.manual_seed(seed)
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


def write_qwen_omni(folder, encoder=None, decoder=None):
    """`encoder` and `decoder` change their configurations."""
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = _tokenizer()
    extractor = transformers.WhisperFeatureExtractor(feature_size=128, chunk_length=300)
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]}
    thinker = {
        "audio_config": _ENCODER | {"output_dim": 32} | (encoder or {}),
        "vision_config": {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2},
        "text_config": _decoder(tokenizer, rope_parameters=rope) | (decoder or {}),
        "audio_token_index": tokenizer.audio_token_id,
        "audio_start_token_id": tokenizer.audio_bos_token_id,
        "audio_end_token_id": tokenizer.audio_eos_token_id,
        "vision_start_token_id": tokenizer.vision_bos_token_id,
    }
    config = transformers.Qwen2_5OmniConfig(thinker_config=thinker, enable_audio_output=False)
    transformers.Qwen2_5OmniForConditionalGeneration(config).save_pretrained(folder)
    return _with_omni_processor(folder, extractor, tokenizer)


def _with_omni_processor(folder, extractor, tokenizer):
    import transformers

    tokenizer.chat_template = transformers.Qwen2AudioProcessor(extractor, tokenizer).chat_template
    tokenizer.save_pretrained(folder)
    # One file for all the processor's parts, as in the published repository.
    extractor.image_processor_type = "Qwen2VLImageProcessor"
    extractor.save_pretrained(folder)
    return folder


def write_qwen3_omni(folder):
    """Its configuration asks for the speech synthesiser, as the published one does."""
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = _tokenizer()
    rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]}
    experts = {"num_experts": 2, "num_experts_per_tok": 1, "moe_intermediate_size": 16}
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2}
    thinker = {
        "audio_config": _ENCODER | {"output_dim": 32, "downsample_hidden_size": 8},
        "vision_config": vision | {"out_hidden_size": 32, "deepstack_visual_indexes": [0]},
        "text_config": _decoder(tokenizer, rope_parameters=rope, **experts),
        "audio_token_id": tokenizer.audio_token_id,
        "audio_start_token_id": tokenizer.audio_bos_token_id,
        "vision_start_token_id": tokenizer.vision_bos_token_id,
        "initializer_range": 0.3,
    }
    thinker["audio_config"]["initializer_range"] = 0.3
    config = transformers.Qwen3OmniMoeConfig(thinker_config=thinker, enable_audio_output=False)
    transformers.Qwen3OmniMoeForConditionalGeneration(config).save_pretrained(folder)
    config.enable_audio_output = True
    config.save_pretrained(folder)
    extractor = transformers.WhisperFeatureExtractor(feature_size=128)
    return _with_omni_processor(folder, extractor, tokenizer)


def _chat_template(audio_token=None):
    """With an audio token, a message holds a list of parts. Without one, it must be text."""
    parts = (
        "{% for part in message.content %}"
        f"{{{{ part.text if part.type == 'text' else '{audio_token}' }}}}"
        "{% endfor %}"
    )
    content = parts if audio_token else "{{ '' + message.content }}"
    return (
        f"{{% for message in messages %}}<|im_start|>{{{{ message.role }}}} {content}<|im_end|>"
        "{% endfor %}<|im_start|>assistant "
    )


def write_audio_flamingo3(folder):
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = _tokenizer({"audio_token": "<sound>"})
    extractor = transformers.WhisperFeatureExtractor(feature_size=128)
    processor = transformers.AudioFlamingo3Processor(
        extractor, tokenizer, _chat_template("<sound>")
    )
    config = transformers.AudioFlamingo3Config(
        audio_config=dict(_WHISPER_LIKE_ENCODER),
        text_config={"model_type": "qwen2", **_decoder(tokenizer)},
        audio_token_id=tokenizer.audio_token_id,
    )
    transformers.AudioFlamingo3ForConditionalGeneration(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def write_music_flamingo(folder):
    import torch
    import transformers

    torch.manual_seed(0)
    markers = {"audio_bos_token": "<|sound_bos|>", "audio_eos_token": "<|sound_eos|>"}
    tokenizer = _tokenizer({"audio_token": "<sound>", **markers})
    extractor = transformers.WhisperFeatureExtractor(feature_size=128)
    processor = transformers.MusicFlamingoProcessor(extractor, tokenizer, _chat_template("<sound>"))
    config = transformers.MusicFlamingoConfig(
        audio_config={"model_type": "audioflamingo3_encoder", **_WHISPER_LIKE_ENCODER},
        text_config={"model_type": "qwen2", **_decoder(tokenizer)},
        audio_token_id=tokenizer.audio_token_id,
        **{f"{name}_id": getattr(tokenizer, f"{name}_id") for name in markers},
    )
    transformers.MusicFlamingoForConditionalGeneration(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return folder


def write_voxtral(folder):
    """Like the published repository, it has Mistral's own tokenizer file and no chat template."""
    import torch
    import transformers

    torch.manual_seed(0)
    names = {0: "<unk>", 1: "<s>", 2: "</s>", 3: "[INST]", 4: "[/INST]", 11: "<pad>"}
    names |= {17: "[SYSTEM_PROMPT]", 18: "[/SYSTEM_PROMPT]", 24: "[AUDIO]", 25: "[BEGIN_AUDIO]"}
    names |= {5: "[AVAILABLE_TOOLS]", 6: "[/AVAILABLE_TOOLS]", 7: "[TOOL_RESULTS]"}
    names |= {8: "[/TOOL_RESULTS]", 9: "[TOOL_CALLS]", 19: "[TOOL_CONTENT]", 34: "[TRANSCRIBE]"}
    names |= {14: "[PREFIX]", 15: "[MIDDLE]", 16: "[SUFFIX]"}
    special = [names.get(rank, f"<SPECIAL_{rank}>") for rank in range(40)]
    size = len(special) + 256
    tekken = {
        "config": {
            "pattern": r"\s+|\S+",
            "num_vocab_tokens": 256,
            "default_vocab_size": size,
            "default_num_special_tokens": len(special),
            "version": "v7",
        },
        "vocab": [
            {"rank": n, "token_bytes": base64.b64encode(bytes([n])).decode(), "token_str": None}
            for n in range(256)
        ],
        "special_tokens": [
            {"rank": rank, "token_str": name, "is_control": True}
            for rank, name in enumerate(special)
        ],
        "audio": {
            "sampling_rate": 16000,
            "frame_rate": 12.5,
            "chunk_length_s": 30.0,
            "audio_encoding_config": {"num_mel_bins": 128, "hop_length": 160, "window_size": 400},
        },
    }
    config = transformers.VoxtralConfig(
        audio_config=dict(_WHISPER_LIKE_ENCODER),
        text_config={"model_type": "llama", **_decoder(range(size), head_dim=8)},
        audio_token_id=special.index("[AUDIO]"),
    )
    transformers.VoxtralForConditionalGeneration(config).save_pretrained(folder)
    transformers.WhisperFeatureExtractor(feature_size=128).save_pretrained(folder)
    (folder / "tekken.json").write_text(json.dumps(tekken))
    return folder


def write_granite_speech(folder):
    """Like the published repository, it has a LoRA adapter that acts only if there is audio."""
    import peft
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer = _tokenizer({"audio_token": "<|audio|>"})
    tokenizer.pad_token, tokenizer.chat_template = tokenizer.eos_token, _chat_template()
    projector = _WHISPER_LIKE_ENCODER | {"encoder_hidden_size": 16, "cross_attention_frequency": 1}
    config = transformers.GraniteSpeechConfig(
        encoder_config={"num_layers": 2, "hidden_dim": 16, "num_heads": 2},
        projector_config={"model_type": "blip_2_qformer", **projector},
        text_config={"model_type": "granite", **_decoder(tokenizer)},
        audio_token_index=tokenizer.audio_token_id,
        initializer_range=0.3,
    )
    network = transformers.GraniteSpeechForConditionalGeneration(config)
    network.save_pretrained(folder)
    network.add_adapter(peft.LoraConfig(r=2, target_modules=["q_proj"], init_lora_weights=False))
    transformers.PreTrainedModel.save_pretrained(network, folder)  # writes only the adapter
    extractor = transformers.GraniteSpeechFeatureExtractor()
    transformers.GraniteSpeechProcessor(extractor, tokenizer).save_pretrained(folder)
    return folder


def write_gemma3n(folder):
    import torch
    import transformers

    torch.manual_seed(0)
    names = ("boi", "boa", "eoi", "image", "eoa", "audio")
    tokenizer = _tokenizer({f"{name}_token": f"<{name}>" for name in names})
    ids = {f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in names}
    size = len(tokenizer)
    text = _decoder(
        tokenizer,
        head_dim=8,
        vocab_size_per_layer_input=size,
        hidden_size_per_layer_input=4,
        laurel_rank=4,
        num_kv_shared_layers=0,
        activation_sparsity_pattern=[0.0] * 4,
        layer_types=["sliding_attention", "full_attention"] * 2,
    )
    audio = {"hidden_size": 16, "conf_num_attention_heads": 2, "conf_num_hidden_layers": 1}
    config = transformers.Gemma3nConfig(
        text_config=text,
        vision_config={"model_args": {"channel_multiplier": 0.02}, "vocab_offset": size - 4},
        audio_config=audio | {"sscp_conv_channel_size": [4, 4], "vocab_offset": size - 2},
        initializer_range=0.3,
        **ids,
    )
    transformers.Gemma3nForConditionalGeneration(config).save_pretrained(folder)
    transformers.Gemma3nProcessor(
        transformers.Gemma3nAudioFeatureExtractor(),
        transformers.SiglipImageProcessor(),
        tokenizer,
        _chat_template("<audio>"),
    ).save_pretrained(folder)
    return folder
