"""Finding where each term belongs in a draft, and so in which order the terms should stand."""

from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import Literal

import numpy as np

from termweave.terms.matching import Matcher, Span
from termweave.terms.vectors import WordVectors
from termweave.text.words import WordSplitter

Ordering = Literal["pinned", "greedy"]

NO_BLOCK = -2.0  # below any cosine
NATS_PER_COSINE = 4.0  # the weight of fastText's opinion against LeCA's


class TermAligner:
    def __init__(self, vectors: WordVectors, splitter: WordSplitter, ordering: Ordering) -> None:
        self._vectors, self._splitter, self.ordering = vectors, splitter, ordering

    def places(
        self, terms: Sequence[str], draft: str, openings: np.ndarray, matcher: Matcher
    ) -> list[int]:
        """For each term, find the index in the draft of the word that it is aligned with.

        `openings` is [terms, characters + 1]: LeCA's log-probability that the term begins there.
        The paper's ordering does without it.
        """
        words = self._splitter.split(draft)
        edges = [0, *accumulate(map(len, words))]
        if self.ordering == "pinned":
            spans = [matcher.find(term, draft) for term in terms]
            return self._pinned(terms, spans, words, edges, openings)
        if len(words) < sum(len(self._splitter.split(term)) for term in terms):
            rng = Random(draft)  # seeded by the sentence alone, whatever batch it is in
            return [rng.choice(edges) for _ in rng.sample(terms, len(terms))]
        return [edges[block] for block in assign_greedily(self.similarities(terms, words))]

    def similarities(self, terms: Sequence[str], words: Sequence[str]) -> np.ndarray:
        """[terms, words]: each term's cosine with the block of as many words that starts there."""
        embedded = self._vectors.embed(words)
        sums = np.concatenate([np.zeros((1, embedded.shape[1])), embedded.cumsum(axis=0)])
        cosines = np.full((len(terms), len(words)), NO_BLOCK)
        for row, term in enumerate(terms):
            term_words = self._splitter.split(term)
            blocks = sums[len(term_words) :] - sums[: -len(term_words)]
            vector = self._vectors.embed(term_words).mean(axis=0)
            norms = np.linalg.norm(blocks, axis=1) * np.linalg.norm(vector)
            cosines[row, : len(blocks)] = blocks @ vector / (norms + 1e-12)
        return cosines

    def _pinned(
        self,
        terms: Sequence[str],
        spans: list[Span | None],
        words: list[str],
        edges: list[int],
        openings: np.ndarray,
    ) -> list[int]:
        """Terms that the draft holds stay where they are; the rest share the blocks optimally."""
        from scipy.optimize import linear_sum_assignment  # takes half a second to import

        places = [span[0] if span else edges[-1] for span in spans]
        loose = [index for index, span in enumerate(spans) if span is None]
        if loose:
            cosines = self.similarities([terms[index] for index in loose], words).clip(0)
            fit = NATS_PER_COSINE * cosines + openings[loose][:, edges[:-1]]
            for row, block in zip(*linear_sum_assignment(fit, maximize=True), strict=True):
                places[loose[row]] = edges[block]
        return places


def assign_greedily(cosines: np.ndarray) -> list[int]:
    """Section 2.2, step 4: of two terms that want one block, the less similar takes its next."""
    blocks: dict[int, int] = {}
    for flat in np.argsort(-cosines, axis=None, kind="stable").tolist():
        term, block = divmod(flat, cosines.shape[1])
        if term not in blocks and block not in blocks.values():
            blocks[term] = block
    return [blocks[term] for term in range(len(cosines))]
