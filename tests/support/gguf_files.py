"""Model files for llama-server: SmolLM2 converted, and an audio projector with random weights."""

import json

import gguf
import numpy as np

SMOLLM2_WIDTH = 576


def convert_smollm2(folder, path):
    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_vocabulary(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in _bfloat16_tensors(folder / "model.safetensors"):
        if count := heads.get(name.split(".")[-2]):  # llama.cpp interleaves the rotary halves
            halves = weights.reshape(count, 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        name = names.get_name(name, try_suffixes=[".weight"])
        if weights.ndim == 1:
            writer.add_tensor(name, weights)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(name, gguf.quantize(weights, kind), raw_dtype=kind)
    _write(writer)


def write_random_projector(path):
    """Lets the server take audio. It decodes and encodes it for real, but learns nothing."""
    width, mel_bins, stack = 32, 128, 100
    writer = gguf.GGUFWriter(path, "clip")
    writer.add_bool("clip.has_audio_encoder", True)
    writer.add_string("clip.projector_type", "ultravox")
    writer.add_float32("clip.audio.attention.layer_norm_epsilon", 1e-5)
    sizes = {
        "embedding_length": width,
        "feed_forward_length": width,
        "block_count": 1,
        "attention.head_count": 1,
        "num_mel_bins": mel_bins,
        "projection_dim": SMOLLM2_WIDTH,
        "projector.stack_factor": stack,
    }
    for key, size in sizes.items():
        writer.add_uint32(f"clip.audio.{key}", size)
    shapes = {
        "a.position_embd.weight": (1500, width),
        "a.conv1d.1.weight": (width, mel_bins, 3),
        "a.conv1d.2.weight": (width, width, 3),
        "a.conv1d.1.bias": (width, 1),
        "a.conv1d.2.bias": (width, 1),
        "mm.a.norm_pre.weight": (width * stack,),
        "mm.a.mlp.1.weight": (2 * width, width * stack),
        "mm.a.norm_mid.weight": (width,),
        "mm.a.mlp.2.weight": (SMOLLM2_WIDTH, width),
    }
    for layer in ("attn_q", "attn_k", "attn_v", "attn_out", "ffn_up", "ffn_down"):
        shapes[f"a.blk.0.{layer}.weight"] = (width, width)
        if layer != "attn_k":
            shapes[f"a.blk.0.{layer}.bias"] = (width,)
    for norm in ("a.blk.0.ln1", "a.blk.0.ln2", "a.post_ln"):
        shapes |= {f"{norm}.weight": (width,), f"{norm}.bias": (width,)}
    generator = np.random.default_rng(0)
    for name, shape in shapes.items():
        weights = generator.normal(0, 0.1, shape)
        writer.add_tensor(name, weights.astype(np.float16 if len(shape) == 3 else np.float32))
    _write(writer)


def _add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def _bfloat16_tensors(path):
    import safetensors

    for name, tensor in safetensors.deserialize(path.read_bytes()):
        halves = np.frombuffer(tensor["data"], np.uint16).reshape(tensor["shape"])
        yield name, (halves.astype(np.uint32) << 16).view(np.float32)


def _write(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
