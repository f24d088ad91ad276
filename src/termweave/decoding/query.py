"""One sentence as beam search takes it, and the constraints that a batch of them calls for."""

from collections.abc import Sequence
from dataclasses import dataclass

from termweave.decoding.automaton import Automaton, TermConstraint
from termweave.decoding.beam import Lengths
from termweave.decoding.constraints import Constraint
from termweave.decoding.draft_guide import Draft, DraftGuide
from termweave.decoding.slot_order import SlotOrder
from termweave.text.slots import Slot
from termweave.text.tokens import FIRST_SLOT

MAX_TERM_TOKENS = 512  # an encoder reads no more; the search still places the rest


@dataclass(frozen=True)
class Query:
    inputs: list[int]  # what the encoder reads
    lengths: Lengths
    slots: Sequence[Slot] = ()
    orders_slots: bool = False  # whether each slot must be written once, in a valid order
    automaton: Automaton | None = None  # the terms to enforce
    draft: Draft | None = None  # a translation to stay close to


def output_lengths(expected: float, terms: Sequence[Sequence[int]]) -> Lengths:
    """Allow twice the `expected` tokens, and room for the terms besides."""
    room = min(sum(map(len, terms)), MAX_TERM_TOKENS)
    return Lengths(expected + 1, 10 + room + int(2 * (expected + 1)))


def constraints_for(batch: Sequence[Query]) -> list[Constraint]:
    """The queries of a batch all have a draft or none, and likewise an automaton."""
    constraints: list[Constraint] = []
    if drafts := [query.draft for query in batch if query.draft is not None]:
        constraints.append(DraftGuide(drafts, list(map(_wanted_tokens, batch))))
    if automata := [query.automaton for query in batch if query.automaton]:
        constraints.append(TermConstraint(automata))
    if any(query.slots and query.orders_slots for query in batch):
        constraints.append(SlotOrder([query.slots for query in batch]))
    return constraints


def _wanted_tokens(query: Query) -> list[int]:
    tokens = query.automaton.wanted_tokens() if query.automaton else set()
    return [*tokens, *(FIRST_SLOT + slot.symbol for slot in query.slots)]
