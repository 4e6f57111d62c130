"""Where a local model's weights go."""

import logging
from dataclasses import dataclass
from typing import Any, Self

import torch

from earmark.core.errors import InputError
from earmark.models.batching import is_out_of_memory
from earmark.models.local.pretrained import require_packages
from earmark.models.model import ModelSettings

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Placement:
    #: With a `device_map`, it is the first of the devices.
    device: str
    device_map: str | None
    dtype: str

    @classmethod
    def of(cls, settings: ModelSettings) -> Self:
        device = _best_device() if settings.device == "auto" else settings.device
        kind, _, index = device.partition(":")
        counts = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(_has_apples_gpu())}
        if int(index or 0) >= counts[kind]:
            raise InputError(f"There is no device {device} here. Set device=cpu.")
        is_float32 = (settings.dtype, device) == ("auto", "cpu")
        return cls(device, settings.device_map, "float32" if is_float32 else settings.dtype)

    @property
    def is_cuda(self) -> bool:
        return self.device.startswith("cuda")

    @property
    def name(self) -> str:
        if not self.is_cuda:
            return self.device
        first, count = str(torch.cuda.get_device_name(self.device)), torch.cuda.device_count()
        return f"{count} x {first}" if self.device_map and count > 1 else first

    def load(self, kind: Any, repository: str, **options: Any) -> Any:
        """Call `from_pretrained`. The weights go straight to their device."""
        if self.device_map or self.device != "cpu":
            require_packages(repository, {"accelerate": "accelerate"})
            options["device_map"] = self.device_map or {"": self.device}
        try:
            network, report = kind.from_pretrained(
                repository, dtype=self.dtype, output_loading_info=True, **options
            )
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
            raise InputError(f"{repository} does not fit in memory. {self._remedy()}") from error
        # transformers would fill missing weights with random values.
        if missing := sorted(report["missing_keys"]):
            raise InputError(f"{repository} is missing some weights, such as {missing[0]}.")
        if self.is_cuda and {"cpu", "disk"} & {*getattr(network, "hf_device_map", {}).values()}:
            _log.warning("%s does not fit on the GPUs, so it will be slow.", repository)
        return network.eval()

    def _remedy(self) -> str:
        remedies = []
        if self.dtype == "float32":
            remedies.append("halve its size with --setting dtype=bfloat16")
        if self.is_cuda and not self.device_map:
            remedies.append("spread it over all GPUs and the CPU with --setting device_map=auto")
        remedies.append("serve a quantised version with vLLM and use it as openai:NAME")
        return f"Stop other programs that use the memory, or {', or '.join(remedies)}."


def _has_apples_gpu() -> bool:
    return bool(torch.backends.mps.is_available())


def _best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "mps" if _has_apples_gpu() else "cpu"
