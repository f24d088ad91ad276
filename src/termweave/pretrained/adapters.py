"""Bottleneck adapters (Houlsby et al. 2019), after self-attention and the feed-forward layer."""

import re

from torch import Tensor, nn

# The last projection of those two layers: T5's names, then those of the other families.
_ADAPTED = re.compile(r"\.(SelfAttention\.o|DenseReluDense\.wo|self_attn\.out_proj|fc2)$")


class Adapter(nn.Module):
    """It starts as the identity."""

    def __init__(self, width: int, bottleneck: int) -> None:
        super().__init__()
        self.down, self.up = nn.Linear(width, bottleneck), nn.Linear(bottleneck, width)
        nn.init.zeros_(self.up.weight)
        nn.init.zeros_(self.up.bias)

    def forward(self, states: Tensor) -> Tensor:
        return states + self.up(self.down(states).relu())


def add_adapters(model: nn.Module, bottleneck: int) -> dict[nn.Module, Adapter]:
    """One for each such layer of every block. Hooks apply them, so the model stays as it is."""
    adapters = {}
    for name, layer in model.named_modules():
        if _ADAPTED.search(name):
            adapter = Adapter(layer.out_features, bottleneck)
            layer.register_forward_hook(lambda _, __, output, adapter=adapter: adapter(output))
            adapters[layer] = adapter
    return adapters
