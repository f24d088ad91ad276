"""From lists of tokens to padded tensors."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from termweave.arrays import pad_array
from termweave.text.tokens import PAD


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def pad(rows: Sequence[Sequence[int]], device: torch.device, fill: int = PAD) -> Tensor:
    return to_device(pad_array(rows, fill), device)


def attention_mask(tokens: Tensor) -> Tensor:
    return (tokens != PAD)[:, None, None, :]
