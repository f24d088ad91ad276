"""Where and in which precision a model decodes. It imports torch only if there may be a GPU."""

import os
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from termweave.errors import InputError

Precision = Literal["int8", "bfloat16", "float32", "float64"]

# NVIDIA's driver, AMD's, and that of Windows's subsystem for Linux.
_GPU_DRIVERS = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")


class Placement(NamedTuple):
    device: str
    precision: Precision


def choose_placement(device: str | None = None, precision: Precision | None = None) -> Placement:
    """By default, a GPU in bfloat16 if there is one, and else the CPU in int8."""
    if precision not in (None, *get_args(Precision)):
        raise InputError(
            f"the precision must be {', '.join(get_args(Precision))}, not {precision!r}"
        )
    if precision == "int8" and device not in (None, "cpu"):
        raise InputError("int8 runs on the CPU only")
    if precision == "int8" or device == "cpu" or (device is None and not _may_have_gpu()):
        return Placement("cpu", precision or "int8")
    from termweave.hardware import choose_device

    chosen = choose_device(device)
    return Placement(str(chosen), precision or ("int8" if chosen.type == "cpu" else "bfloat16"))


def _may_have_gpu() -> bool:
    has_driver = any(Path(driver).exists() for driver in _GPU_DRIVERS)
    return has_driver or os.environ.get("TERMWEAVE_REQUIRE_GPU") == "1"


def decoding_tokens(device: str) -> int:
    """Input tokens times beam. On a CPU, larger batches fall out of the processor's cache."""
    return 20_000 if device == "cpu" else 100_000
