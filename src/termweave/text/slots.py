"""Slots: control symbols that stand for placeholders inside the networks.

A network never has to spell `%(count)s`. It places a slot, and the slot is filled afterwards.
"""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import count, pairwise

from termweave.text.placeholders import Placeholder, tag_pairs
from termweave.text.tokens import FIELD_SLOTS, TAG_SLOTS


@dataclass(frozen=True)
class Slot:
    symbol: int  # index into SLOT_NAMES
    text: str
    after: frozenset[int] = frozenset()  # the sentence's slots that must come before this one
    nesting: int = 0  # +1 opens a tag pair, -1 closes one
    depth: int | None = None  # tag pairs that must be open where this one opens


def plan_slots(placeholders: list[Placeholder]) -> list[Slot]:
    """A slot for each placeholder, with the rules that keep order and nesting right."""
    pairs = sorted(tag_pairs(placeholders))
    symbols = _symbols(len(placeholders), pairs)
    slots = [Slot(symbol, p.text) for symbol, p in zip(symbols, placeholders, strict=True)]
    tags = [index for index, p in enumerate(placeholders) if p.tag]
    if max(Counter(symbols).values(), default=0) > 1:
        # Slots that share a symbol are told apart by their order alone.
        return _chained(slots, list(range(len(slots))))
    positional = [index for index, p in enumerate(placeholders) if p.is_positional]
    if len(tags) > 2 * len(pairs) or set(tags) & set(positional):
        # A lone tag may pair with one in another sentence, and a tag that takes a value by
        # position has its place in that order. Either way, no tag may pass another.
        slots = _chained(slots, tags)
    return _nested(_chained(slots, positional), pairs)


def sample_slots() -> list[Slot]:
    """Return a slot of each symbol, filled with a placeholder that would be given that symbol."""
    tags = [f"<{close}g{number}>" for close in ("", "/") for number in range(TAG_SLOTS)]
    return list(map(Slot, count(), [*(f"{{{number}}}" for number in range(FIELD_SLOTS)), *tags]))


def _symbols(size: int, pairs: list[tuple[int, int]]) -> list[int]:
    paired = {}
    for number, (opening, closing) in enumerate(pairs):
        paired[opening] = FIELD_SLOTS + number % TAG_SLOTS
        paired[closing] = paired[opening] + TAG_SLOTS
    fields = count()
    return [paired[i] if i in paired else next(fields) % FIELD_SLOTS for i in range(size)]


def _chained(slots: list[Slot], indices: list[int]) -> list[Slot]:
    slots = list(slots)
    for earlier, later in pairwise(indices):
        slots[later] = replace(slots[later], after=slots[later].after | {earlier})
    return slots


def _nested(slots: list[Slot], pairs: list[tuple[int, int]]) -> list[Slot]:
    """Sibling pairs may change places; each stays inside the pairs that hold it in the source."""
    slots = list(slots)
    for opening, closing in pairs:
        outer = {start for start, end in pairs if start < opening and closing < end}
        inner = {end for start, end in pairs if opening < start and end < closing}
        first, last = slots[opening], slots[closing]
        slots[opening] = replace(first, after=first.after | outer, nesting=1, depth=len(outer))
        slots[closing] = replace(last, after=last.after | inner | {opening}, nesting=-1)
    return slots
