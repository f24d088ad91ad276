"""Matrix products in 8-bit integers, through oneDNN: a faster, approximate way to run on a CPU."""

import numpy as np
import torch
from torch import Tensor

# Weights get seven bits: AVX2 adds pairs of products in 16 bits, where eight would overflow.
LARGEST_WEIGHT = 63
LARGEST_INPUT, INPUT_ZERO = 127, 128
TINY = 1e-20
SMALLEST_MATRIX = 250_000  # weights; with fewer, rounding the input costs more than it saves


class Int8Product:
    """`F.linear`, without a bias. Each row of the input has a scale of its own."""

    def __init__(self, weight: Tensor) -> None:
        weight = weight.detach()
        self._scales = _largest(weight)[:, 0] / LARGEST_WEIGHT
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)
        rounded = (weight / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)

    def __call__(self, states: Tensor) -> Tensor:
        rows = states.reshape(-1, states.shape[-1]).float()
        scales = _largest(rows).div_(LARGEST_INPUT)
        shifted = (rows / scales).add_(INPUT_ZERO + 0.5)
        rounded = torch.from_numpy(shifted.numpy().astype(np.uint8))  # torch's cast is far slower
        weights = self._packed, self._scales, self._zeros, None
        in_fp32 = 1.0, 0, torch.float32, "none", (), ""  # no scale, zero or activation after it
        products = torch.ops.onednn.qlinear_pointwise(rounded, 1.0, INPUT_ZERO, *weights, *in_fp32)
        return products.mul_(scales).view(*states.shape[:-1], -1)


def _largest(rows: Tensor) -> Tensor:
    return rows.abs().amax(dim=1, keepdim=True).clamp_(min=TINY)
