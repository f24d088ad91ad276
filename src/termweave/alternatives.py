"""The best alternatives for a text, from those for each of its parts."""

from collections.abc import Callable, Iterable, Sequence
from heapq import nlargest
from itertools import product

from termweave.records import Alternative


def combined(
    parts: Iterable[Sequence[Alternative]], count: int, join: Callable[[Sequence[str]], str]
) -> tuple[Alternative, ...]:
    """Add up the parts' scores. The first choice of each part comes first, then the best others."""
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for choices in parts:
        first, *others = (
            (score + (own.score or 0), (*texts, own.translation))
            for (score, texts), own in product(best, choices)
        )
        best = [first, *nlargest(count - 1, others)]
    return tuple(Alternative(join(texts), score) for score, texts in best)
