"""Time and memory of one generation."""

import ctypes
import re
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

_STATUS, _RESET = Path("/proc/self/status"), Path("/proc/self/clear_refs")


class Meter:
    """Starts when made. As a logits processor, it sees the moment at which prefill ends."""

    def __init__(self, device: Any) -> None:
        self._device = device
        self.is_gpu: bool = device.type == "cuda"
        self._reset_peak()
        self._start = self._now()
        self._first_token: float | None = None

    def __call__(self, _: Any, scores: Any) -> Any:
        self._first_token = self._first_token or self._now()
        return scores

    def prefill_and_decode_s(self) -> tuple[float, float]:
        """Prefill includes the audio encoder. Together they are the whole time."""
        end = self._now()
        first_token = self._first_token or end
        return first_token - self._start, end - first_token

    def peak_bytes(self) -> int | None:
        """Weights included. Outside Linux, a process's peak covers its whole life."""
        if self.is_gpu:
            return int(torch.cuda.max_memory_allocated(self._device))
        if _STATUS.exists() and (peak := re.search(r"VmHWM:\s*(\d+)", _STATUS.read_text())):
            return int(peak[1]) * 1024
        if sys.platform == "win32":
            return None
        import resource

        peak_units = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak_units if sys.platform == "darwin" else peak_units * 1024

    def _reset_peak(self) -> None:
        if self.is_gpu:
            torch.cuda.reset_peak_memory_stats(self._device)
        elif sys.platform == "linux":
            with suppress(OSError, AttributeError):
                ctypes.CDLL(None).malloc_trim(0)  # or the last item's freed memory would count
                _RESET.write_text("5")

    def _now(self) -> float:
        if self.is_gpu:
            torch.cuda.synchronize(self._device)
        return time.perf_counter()
