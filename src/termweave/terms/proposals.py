"""A post-editor's proposal for a draft, and which of its edits to take."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel

from termweave.terms.term import Term
from termweave.terms.violations import Checker
from termweave.text.languages import WORD_CHARACTER

_UNIT = regex.compile(rf"\s*(?:{WORD_CHARACTER}+|\S)|\s+", regex.V1)


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    gain: float = 0.0  # nats by which the draft with this edit alone beats the draft


class Proposal(NamedTuple):
    draft: str
    edits: tuple[Edit, ...] = ()
    gain: float = 0.0  # of all the edits together

    @property
    def rewrite(self) -> str:
        return apply_edits(self.draft, self.edits)

    def text(self, margin: float, is_harmless: Callable[[str], bool] = lambda _: True) -> str:
        """Apply the edits that gain more than the margin, or all if together they gain more."""
        winners = [
            edit
            for edit in self.edits
            if edit.gain > margin and is_harmless(apply_edits(self.draft, [edit]))
        ]
        options = [
            (0.0, self.draft),
            (sum(edit.gain - margin for edit in winners), apply_edits(self.draft, winners)),
            (self.gain - margin * len(self.edits), self.rewrite),
        ]
        harmless = (
            option for option in options if option[1] == self.draft or is_harmless(option[1])
        )
        return max(harmless, key=lambda option: option[0])[1]


def accepted_edits(
    proposals: Sequence[Proposal], margin: float, checker: Checker, terms: Sequence[Term] = ()
) -> str:
    """Join the drafts, with the edits that beat the margin and cost no term or placeholder."""

    def faults(draft: str, text: str) -> set[str]:
        return {violation.message for violation in checker.violations(draft, text, terms)}

    def is_harmless(draft: str, text: str) -> bool:
        return faults(draft, text) <= faults(draft, draft)

    return "".join(own.text(margin, partial(is_harmless, own.draft)) for own in proposals)


def edits_between(draft: str, rewrite: str) -> tuple[Edit, ...]:
    """List the stretches of words that differ, in order."""
    before, after = _UNIT.findall(draft), _UNIT.findall(rewrite)
    edges = [0, *accumulate(map(len, before))]
    return tuple(
        Edit(edges[old.start], edges[old.stop], "".join(after[new.start : new.stop]))
        for old, new in differing_stretches(before, after)
    )


def differing_stretches(
    before: Sequence[str], after: Sequence[str]
) -> Iterator[tuple[range, range]]:
    """Yield the indices on each side of every gap in the longest common subsequence."""
    for same, group in groupby(Indel.opcodes(before, after), lambda step: step.tag == "equal"):
        steps = list(group)
        if not same:
            first, last = steps[0], steps[-1]
            yield range(first.src_start, last.src_end), range(first.dest_start, last.dest_end)


def apply_edits(draft: str, edits: Iterable[Edit]) -> str:
    for start, end, text, _ in sorted(edits, reverse=True):
        draft = draft[:start] + text + draft[end:]
    return draft
