"""termweave, on text with a model folder, or on subword ids with a network of a given shape."""

from collections.abc import Callable
from functools import cache, partial

import torch

from benchmarks.networks import SHAPES, decode, random_network
from benchmarks.serving import serve
from termweave import Translator
from termweave.allocator import reuse_freed_memory
from termweave.models.leca import Leca


@cache
def network(shape: str, int8: bool) -> Leca:
    model = random_network(shape, torch.device("cpu")).eval()
    if int8:
        model.use_int8()
    return model


def load(model: str) -> Callable[..., list[str] | list[list[int]]]:
    reuse_freed_memory()  # as the command and the rules do
    if model in SHAPES:
        return lambda sources, length, int8=False: decode(network(model, int8), sources, length)
    translator = cache(partial(Translator.load, model, device="cpu"))

    def translate(
        sources: list[str], terms: list[list[str]], batch: int = 0, **options: object
    ) -> list[str]:
        size, loaded = batch or len(sources), translator(**options)
        parts = (slice(first, first + size) for first in range(0, len(sources), size))
        return [t.text for part in parts for t in loaded.translate(sources[part], terms[part])]

    return translate


if __name__ == "__main__":
    serve(load)
