"""Putting one bare term into somebody else's draft, in two passes of the model and no search.

The first pass finds the likeliest places for the term. The second scores it there, with the words
that could follow it. The costs are those of term search, which takes the drafts that remain.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice
from typing import NamedTuple

import numpy as np

from termweave.backends.base import ScoringBackend, Tokens
from termweave.decoding import draft_guide as costs
from termweave.records import Segment
from termweave.terms.term import Term
from termweave.terms.violations import Checker
from termweave.text.placeholders import find_placeholders
from termweave.text.tokens import EOS, as_bytes, is_slot

PLACES = 4


class Splice(NamedTuple):
    """The term takes the place of the draft's words from `first` up to `last`."""

    first: int
    last: int


def missing_bare_term(segment: Segment) -> Term | None:
    """Return the term, if it is all that a draft lacks and has only one way to be written."""
    if not segment.from_draft or [own.kind for own in segment.violations] != ["missing"]:
        return None
    term = segment.violations[0].term
    is_plain = term and not term.source and len(term.targets) == 1
    return term if term and is_plain and not find_placeholders(term.text) else None


class TokenisedDraft:
    def __init__(self, backend: ScoringBackend, segment: Segment) -> None:
        term = missing_bare_term(segment)
        assert term
        self.query, self.term = backend.query(segment, True), backend.codec.encode_target(term.text)
        words = backend.codec.encode_draft(segment.text, self.query.slots)
        self.tokens, self.starts = [*chain(*words)], [0, *accumulate(map(len, words))]
        self._ended, self._leaving = [*self.tokens, EOS], np.zeros(len(self.starts))
        # Placeholders and punctuation are never dropped: a quote would be left open.
        texts = (backend.codec.vocabulary.decode(word).strip() for word in words)
        is_mark = (bool(text) and not any(map(str.isalnum, text)) for text in texts)
        self._stays = [*(m or is_slot(w[0]) for m, w in zip(is_mark, words, strict=True)), True]
        self._leaving[-1] = costs.LEAVING_AT_THE_END

    def splices(self, term_logs: np.ndarray) -> Iterator[Splice]:
        """List the edits at the likeliest places, from each token's score at each place."""
        opening = term_logs[self.starts, 0] - self._leaving
        for first in np.argsort(-opening, kind="stable")[:PLACES].tolist():
            for last in range(first, first + costs.LONGEST_DROP + 1):
                yield Splice(first, last)
                if self._stays[last]:
                    break

    def spliced(self, splice: Splice, following: int | None = None) -> Tokens:
        """Return the edited tokens: all, with the end mark, or so many after the term."""
        start, end = (self.starts[own] for own in splice)
        return [*self.tokens[:start], *self.term, *self._ended[end:][:following]]

    def score(self, splice: Splice, logs: np.ndarray) -> float:
        """`logs` end with those of the term, and of the token that follows it."""
        cost = self._leaving[splice.first] + costs.DROPPING_A_WORD * (splice.last - splice.first)
        return logs[-1 - len(self.term) : -1].sum() + max(logs[-1], -costs.MAX_RETURN_COST) - cost


@dataclass(frozen=True)
class Insertion:
    backend: ScoringBackend

    def __call__(self, segments: Sequence[Segment], checker: Checker) -> list[Segment]:
        """Mend each draft whose best edit is sound, and leave the others as they are."""
        drafts = [TokenisedDraft(self.backend, segment) for segment in segments]
        rows = zip(segments, drafts, self._best_splices(drafts), strict=True)
        return [self._mended(*row, checker) for row in rows]

    def _best_splices(self, drafts: list[TokenisedDraft]) -> Iterator[Splice]:
        queries, outputs = [own.query for own in drafts], [own.tokens for own in drafts]
        anywhere = self.backend.score_terms(queries, outputs, [[own.term] for own in drafts])
        splices = [list(own.splices(logs)) for own, (logs,) in zip(drafts, anywhere, strict=True)]
        rows = list(zip(drafts, splices, strict=True))
        pairs = [(draft.query, draft.spliced(splice, 1)) for draft, own in rows for splice in own]
        logs = iter(self.backend.score_tokens(pairs))
        for draft, own in rows:
            yield own[int(np.argmax(list(map(draft.score, own, islice(logs, len(own))))))]

    def _mended(
        self, segment: Segment, draft: TokenisedDraft, splice: Splice, checker: Checker
    ) -> Segment:
        codec = self.backend.codec
        if splice.first == 0 and checker.matcher.capitalised(codec.decode(draft.term)):
            return segment  # a search may begin it with a capital
        tokens, start = draft.spliced(splice)[:-1], draft.starts[splice.first]
        is_word = 0 < splice.first < splice.last
        if is_word and not codec.vocabulary.spellings[draft.tokens[start]].startswith(b" "):
            # The replaced word had no space before it, as after a bracket or a tag.
            tokens[start : start + len(draft.term)] = as_bytes(codec.decode(draft.term))
        text = codec.decode(tokens, draft.query.slots)
        if checker.violations(segment.source, text, segment.terms):
            return segment
        return replace(segment, text=text, stage="search")
