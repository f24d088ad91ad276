"""How fast a machine trains, estimated from what it is, so that equal machines choose alike."""

from pathlib import Path
from typing import Literal, Self

from termweave.config.base import Section

Device = Literal["cpu", "gpu"]
MOST_CORES = 8  # that a training job takes
CORE_SCALING = 0.65  # speed grows with the number of cores to this power
# Microseconds to train on a token: a fixed part, and a part for each million parameters.
# They were fitted on one H100, and on two AMD EPYC cores with and without bfloat16.
TOKEN_COST = {"gpu": (2.3, 0.016), "bfloat16": (32, 10.5), "float32": (32, 30)}


class Machine(Section):
    device: Device
    cores: int = 2
    bfloat16: bool = True

    @classmethod
    def here(cls, device: Device, cores: int) -> Self:
        if device == "gpu":
            return cls(device=device)
        flags = Path("/proc/cpuinfo")
        has_bfloat16 = flags.exists() and "avx512_bf16" in flags.read_text()
        return cls(device=device, cores=min(cores, MOST_CORES), bfloat16=has_bfloat16)

    def tokens_per_minute(self, parameters: int) -> float:
        precision = "bfloat16" if self.bfloat16 else "float32"
        fixed, growing = TOKEN_COST["gpu" if self.device == "gpu" else precision]
        return 60e6 / (fixed + growing * parameters / 1e6) * (self.cores / 2) ** CORE_SCALING

    def __str__(self) -> str:
        return "a GPU" if self.device == "gpu" else f"{self.cores} core{'s' * (self.cores > 1)}"
