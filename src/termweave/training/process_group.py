"""The processes that train one model together. Without torchrun, the group has one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed

from termweave.hardware import choose_device


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """Whether this is the one process that writes files."""
        return self.rank == 0

    def all_reduce(self, *values: float | torch.Tensor) -> list[float]:
        """Sum each value over the processes."""
        parts = [torch.as_tensor(v, dtype=torch.float64, device=self.device) for v in values]
        summed = torch.stack(parts)
        if self.size > 1:
            distributed.all_reduce(summed)
        return summed.tolist()


@contextmanager
def init_process_group() -> Iterator[ProcessGroup]:
    """Connect to the other processes that torchrun started, and disconnect afterwards."""
    device = choose_device()
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield ProcessGroup(device)
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield ProcessGroup(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
