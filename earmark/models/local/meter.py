"""Time and memory of one generation."""

import ctypes
import re
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

_STATUS, _RESET = Path("/proc/self/status"), Path("/proc/self/clear_refs")


class Meter:
    """Starts timing when it is created. It is a logits processor, so it sees when prefill ends."""

    def __init__(self, devices: Collection[Any]) -> None:
        self._gpus = [device for device in devices if device.type in ("cuda", "mps")]
        self.is_cuda = any(device.type == "cuda" for device in devices)
        self._reset_peak()
        self._start = self._now()
        self._first_token: float | None = None

    def __call__(self, _: Any, scores: Any) -> Any:
        self._first_token = self._first_token or self._now()
        return scores

    def prefill_and_decode_s(self) -> tuple[float, float]:
        """Return the times of prefill, which includes the audio encoder, and of decoding."""
        end = self._now()
        first_token = self._first_token or end
        return first_token - self._start, end - first_token

    def peak_bytes(self) -> int | None:
        """Return the peak memory, with weights.

        Outside Linux, it is the peak since process start.
        """
        if self.is_cuda:
            return sum(map(torch.cuda.max_memory_allocated, self._gpus))
        if _STATUS.exists() and (peak := re.search(r"VmHWM:\s*(\d+)", _STATUS.read_text())):
            return int(peak[1]) * 1024
        if sys.platform == "win32":
            return None
        import resource

        peak_units = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak_units if sys.platform == "darwin" else peak_units * 1024

    def _reset_peak(self) -> None:
        if self.is_cuda:
            for device in self._gpus:
                torch.cuda.reset_peak_memory_stats(device)
        elif sys.platform == "linux":
            with suppress(OSError, AttributeError):
                # Otherwise, memory that the previous item freed would still be counted.
                ctypes.CDLL(None).malloc_trim(0)
                _RESET.write_text("5")

    def _now(self) -> float:
        for device in self._gpus:
            torch.accelerator.synchronize(device)
        return time.perf_counter()
