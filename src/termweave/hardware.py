"""Choosing the device and the precision."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from termweave.errors import InputError, TermweaveError

# All but cuDNN's, which compiles anew for each length: for every batch, and every step of a search.
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def choose_device(name: str | None = None) -> torch.device:
    """CUDA where there is one, else the CPU. A job that was given a GPU never falls back."""
    if name is None and torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
    if name is None and os.environ.get("TERMWEAVE_REQUIRE_GPU") == "1":
        raise TermweaveError(
            f"this job was given a GPU, but torch {torch.__version__} cannot use it; "
            "check the driver, and that the CUDA build of torch is installed"
        )
    if name is not None and not re.fullmatch(r"cpu|cuda(:(0|[1-9]\d?))?", str(name)):
        raise InputError(f"the device must be cpu, cuda or cuda:N, not {name!r}")
    device = torch.device(name or "cpu")
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"torch {torch.__version__} finds no CUDA device {device.index or 0}")
    return device


@cache
def has_fast_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bf16 runs up to 100 times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@contextmanager
def mixed_precision(device: torch.device) -> Iterator[None]:
    """bf16 where it is fast, and fp32 elsewhere: the pointer network does not converge in fp16."""
    if not has_fast_bfloat16(device):
        yield
        return
    with torch.autocast(device.type, dtype=torch.bfloat16), sdpa_kernel(ATTENTION_KERNELS):
        yield
