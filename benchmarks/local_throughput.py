"""Throughput of `hf:`, against a plain batched transformers loop and against one prompt at a time.

python -m benchmarks.local_throughput [--clips 256] [--runs 3]

The model has random weights. On a GPU it has the size of Qwen2.5-Omni-3B's Thinker, and on a CPU it
is narrow. No side's time includes loading the weights. Earmark's includes its scores and report.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import soundfile
import torch

import earmark
from benchmarks.timing import time_ratios
from earmark.models.model import load_model
from earmark.tables.sheet_writing import write_sheet
from tests.support.corpora import write_noise
from tests.support.tiny_models import write_qwen_omni

QUESTION = "What is the main sound in this recording?"
NEW_TOKENS = 32


def sizes(encoder: tuple[int, ...], decoder: tuple[int, ...]) -> dict[str, dict[str, Any]]:
    """Each is the width, the layers, the heads and the width of the feed-forward layer."""
    width, layers, heads, inner = decoder
    eighth = width // heads // 16
    names = ("d_model", "encoder_layers", "encoder_attention_heads", "encoder_ffn_dim")
    rope = {"rope_type": "default", "rope_theta": 1e6}
    return {
        "encoder": dict(zip(names, encoder, strict=True), output_dim=width),
        "decoder": {
            "hidden_size": width,
            "num_hidden_layers": layers,
            "num_attention_heads": heads,
            "intermediate_size": inner,
            "initializer_range": 0.02,
            "rope_parameters": rope | {"mrope_section": [2 * eighth, 3 * eighth, 3 * eighth]},
        },
    }


def write_model(folder: Path) -> Path:
    if not torch.cuda.is_available():
        return write_qwen_omni(folder, **sizes((32, 2, 2, 64), (64, 4, 4, 128)))
    real = sizes((1280, 32, 20, 5120), (2048, 36, 16, 11008))
    real["decoder"]["vocab_size"] = 151_936
    torch.set_default_dtype(torch.bfloat16)
    try:
        return write_qwen_omni(folder, **real)
    finally:
        torch.set_default_dtype(torch.float32)


def write_questions(folder: Path, count: int) -> list[Path]:
    dice, paths = random.Random(0), [folder / f"{number}.wav" for number in range(count)]
    for path in paths:
        write_noise(path, duration_s=dice.uniform(8, 30))
    rows = [{"audio": path.name, "question": QUESTION, "answer": "noise"} for path in paths]
    write_sheet(folder / "questions.csv", rows)
    return paths


def plain_loop(processor: Any, network: Any, paths: list[Path], batch_size: int) -> None:
    """What a model card shows, with the clips in the order of the table."""
    for start in range(0, len(paths), batch_size):
        clips = (soundfile.read(path, dtype="float32")[0] for path in paths[start:][:batch_size])
        contents = (
            [{"type": "audio", "audio": clip}, {"type": "text", "text": QUESTION}] for clip in clips
        )
        inputs = processor.apply_chat_template(
            [[{"role": "user", "content": content}] for content in contents],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": True},
        ).to(network.device, network.dtype)
        stop = processor.tokenizer.eos_token_id
        tokens = network.generate(
            **inputs, max_new_tokens=NEW_TOKENS, eos_token_id=stop, pad_token_id=stop
        )
        processor.batch_decode(tokens[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=256)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, os.environ["EARMARK_CACHE"] = Path(scratch), f"{scratch}/cache"
        spec = f"hf:{write_model(folder / 'model')}"
        paths = write_questions(folder, arguments.clips)
        model: Any = load_model(spec)  # While it exists, every run shares its weights.
        parts = (model._checkpoint.processor, model._checkpoint.network)

        def evaluate(**keywords: Any) -> None:
            run = earmark.evaluate_model(
                folder / "questions.csv",
                spec,
                folder / "run",
                settings={"max_tokens": NEW_TOKENS},
                embed_minutes=0,
                fresh=True,
                **keywords,
            )
            assert run.is_complete, run.header.notes

        evaluate(limit=2)  # to warm up
        sides = {
            "Earmark": evaluate,
            "a plain batched loop": partial(plain_loop, *parts, paths, model.batch_size()),
            "one at a time": partial(evaluate, batch_size=1),
        }
        print(f"{len(paths)} clips on {model.placement.name}, in batches of {model.batch_size()}")
        timers = {name: partial(seconds_of, work) for name, work in sides.items()}
        for peer, ratio in time_ratios(timers, arguments.runs).items():
            print(f"{1 / ratio:.2f} times the throughput of {peer}")


if __name__ == "__main__":
    main()
