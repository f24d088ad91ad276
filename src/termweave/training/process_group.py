"""The processes that train one model together. Without torchrun, the group has one."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import compress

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
        if self.size == 1:  # a number that is sent to a GPU and back would wait for its queue
            return list(map(float, values))
        parts = [torch.as_tensor(v, dtype=torch.float64, device=self.device) for v in values]
        summed = torch.stack(parts)
        distributed.all_reduce(summed)
        return summed.tolist()

    def broadcast(self, weights: Sequence[torch.Tensor]) -> None:
        """Give every process the main one's weights."""
        for weight in weights if self.size > 1 else ():
            distributed.broadcast(weight.detach(), 0)

    def sum_gradients(self, weights: Sequence[torch.Tensor]) -> None:
        """Sum each weight's gradient over the processes. Under layer drop, some have none.

        Unlike `DistributedDataParallel`, this is all that the processes exchange in an update.
        So one of them can run its batches again alone, when its memory runs out.
        """
        if self.size == 1:
            return
        counts = torch.tensor([int(w.grad is not None) for w in weights], device=self.device)
        distributed.all_reduce(counts)
        sent = []
        for weight in compress(weights, counts.tolist()):
            weight.grad = torch.zeros_like(weight) if weight.grad is None else weight.grad
            sent.append(distributed.all_reduce(weight.grad, async_op=True))
        for work in sent:
            work.wait()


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
