"""Prefill time of a 300 s clip at each pruning ratio, as a share of the unpruned model's.

python -m benchmarks.pruning_prefill

The model is a narrow Qwen2-Audio with random weights: it shows the trend, not a real model's cost.
"""

import tempfile
from pathlib import Path
from statistics import median

from earmark.models.model import ModelSettings, load_model
from earmark.models.prompt import AudioPart, Prompt
from tests.support.corpora import write_noise
from tests.support.tiny_models import write_qwen2_audio

METHODS = ("random", "frame", "fastv", "dart")
RATIOS = (0.3, 0.6, 0.9)
RUNS = 5


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        size = {"hidden_size": 64, "intermediate_size": 256, "num_hidden_layers": 12}
        folder = write_qwen2_audio(Path(scratch, "model"), **size)
        write_noise(clip := Path(scratch, "noise.wav"), duration_s=300)
        prompt = Prompt((AudioPart(clip, "noise"), "What is this?"))
        models = {
            (method, ratio): load_model(
                f"hf:{folder}",
                ModelSettings(adapt="chunk", max_tokens=1, prune=method, ratio=ratio),
            )
            for method, ratio in [(None, 0), *((m, r) for m in METHODS for r in RATIOS)]
        }
        runs = [
            {key: model.compute(prompt).cost.prefill_s for key, model in models.items()}
            for _ in range(RUNS)
        ]
    print(f"unpruned: {median(run[None, 0] for run in runs):.2f} s")
    for method in METHODS:
        shares = [median(run[method, ratio] / run[None, 0] for run in runs) for ratio in RATIOS]
        print(
            f"{method:7}", *(f"{r}: {s:.2f}" for r, s in zip(RATIOS, shares, strict=True)), sep="  "
        )


if __name__ == "__main__":
    main()
