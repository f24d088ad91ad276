"""The one beam search: free, or steered by rules that say how much a hypothesis has left to do.

Shapes: B sentences, K hypotheses a sentence, C candidate tokens a hypothesis.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from termweave.decoding.offers import likeliest, likeliest_of
from termweave.decoding.rules import Rule, Stepper
from termweave.decoding.scoring import Scoring
from termweave.decoding.well_formed import WellFormed
from termweave.text.tokens import BOS, EOS, PAD

SHRINK_AT = 0.2  # finished sentences leave the batch once they are this share of it


class Hypothesis(NamedTuple):
    score: float
    tokens: list[int]


class Lengths(NamedTuple):
    """Of one sentence's output, in tokens."""

    expected: float
    limit: int  # past it, only what is still missing gets written


class Candidates(NamedTuple):
    """Each is [B, K * C]."""

    tokens: np.ndarray
    scores: np.ndarray
    work_left: np.ndarray


class BeamSearch:
    """Once a sentence passes its length limit, the hypotheses with the least left to do come first.

    Each rule's first suggestion always lessens that, so every search ends with all rules met.
    """

    def __init__(
        self,
        stepper: Stepper,
        well_formed: WellFormed,
        rules: Sequence[Rule],
        lengths: Sequence[Lengths],
        beam: int,
        scoring: Scoring,
    ) -> None:
        self._stepper, self._well_formed, self._rules = stepper, well_formed, [well_formed, *rules]
        self._beam, self._scoring = beam, scoring
        self._expected, limits = np.array(lengths, dtype=float).T
        self._finished: list[list[Hypothesis]] = [[] for _ in limits]
        self._sentences, self._limits = np.arange(len(limits)), limits
        # Under a length penalty a score may yet rise, so the search waits for a beam of endings.
        self._best = np.full((len(limits), beam if scoring.length_penalty else 1), -np.inf)
        self._done = np.zeros(len(limits), dtype=bool)
        self._prefixes = np.full((len(limits), beam, 1), BOS)
        self._parents = np.zeros((len(limits), beam), dtype=np.int64)
        self._scores = np.full((len(limits), beam), -np.inf)
        self._scores[:, 0] = 0
        for rule in self._rules:
            rule.start(beam)

    def run(self) -> list[list[Hypothesis]]:
        """Each sentence's finished hypotheses, the best first."""
        while not self._done.all():
            if self._done.mean() >= SHRINK_AT:
                self._keep(np.flatnonzero(~self._done))
            latest = torch.from_numpy(self._prefixes[..., -1].copy())
            candidates = self._extend(self._stepper.step(latest, torch.from_numpy(self._parents)))
            ranking = self._rank(candidates)
            self._finish(candidates, ranking[:, : self._beam])
            self._advance(candidates, ranking)
        return [sorted(found, key=lambda h: -h.score) for found in self._finished]

    @property
    def _length(self) -> int:
        """Of a hypothesis once the current step has added its token."""
        return self._prefixes.shape[2]

    def _extend(self, probabilities: Tensor) -> Candidates:
        tokens, scores = self._propose(probabilities)
        scores[(self._scores == -np.inf) | self._done[:, None]] = -np.inf
        work_left = np.zeros(tokens.shape)
        for rule in self._rules:
            scores, work = rule.advance(tokens, scores)
            work_left += work
        scores[(tokens == EOS) & ((work_left > 0) | (self._length == 1))] = -np.inf
        scores += self._scores[..., None] - self._scoring.repeats(self._prefixes, tokens)
        return Candidates(*(a.reshape(len(a), -1) for a in (tokens, scores, work_left)))

    def _propose(self, probabilities: Tensor) -> tuple[np.ndarray, np.ndarray]:
        """[B, K, C] tokens, the model's best and the rules' suggestions, and log-probabilities."""
        offers = [likeliest_of(rule.suggest(), probabilities) for rule in self._rules]
        self._well_formed.bar(probabilities)
        offers.append(likeliest(probabilities, min(self._beam + 1, probabilities.shape[2])))
        chances, tokens = (
            torch.cat(part, dim=2).cpu().numpy() for part in zip(*offers, strict=True)
        )
        usable = (chances >= 0) & (tokens != PAD)
        suggested = tokens.shape[2] - offers[-1][1].shape[2]
        for column in range(suggested):
            usable[..., column + 1 :] &= tokens[..., column + 1 :] != tokens[..., column, None]
        scores = np.log(chances.astype(np.float64).clip(1e-38))
        return tokens, np.where(usable, scores, -np.inf)

    def _rank(self, candidates: Candidates) -> np.ndarray:
        """[B, K * C] candidate indices, the most deserving first."""
        tokens, merit, work_left = candidates
        if len(self._rules) > 1:
            waiting = self._scoring.cost_of_waiting(self._length, self._expected)
            merit = merit - waiting[:, None] * work_left
            places = _places_within_banks(merit, np.ceil(work_left - 0.01))
            merit -= self._scoring.cost_of_crowding * places
        overdue = self._length > self._limits
        if not overdue.any():
            return np.argsort(-merit, axis=1, kind="stable")
        urgency = np.where(tokens == EOS, -1, work_left) * overdue[:, None]
        return np.lexsort((-merit, np.where(merit == -np.inf, np.inf, urgency)), axis=1)

    def _finish(self, candidates: Candidates, leaders: np.ndarray) -> None:
        rows = np.arange(len(leaders))[:, None]
        ends = candidates.tokens[rows, leaders] == EOS
        if not ends.any():
            return
        scores = candidates.scores[rows, leaders]
        scores = self._scoring.final(scores, self._length, self._expected[:, None])
        scores[~ends] = -np.inf
        parents = leaders // (candidates.tokens.shape[1] // self._beam)
        for row, place in np.argwhere(scores > -np.inf):
            tokens = self._prefixes[row, parents[row, place], 1:].tolist()
            self._finished[self._sentences[row]].append(Hypothesis(scores[row, place], tokens))
        self._best = np.sort(np.hstack([self._best, scores]))[:, -self._best.shape[1] :]

    def _advance(self, candidates: Candidates, ranking: np.ndarray) -> None:
        rows = np.arange(len(ranking))[:, None]
        scores = np.where(candidates.tokens == EOS, -np.inf, candidates.scores)
        first_alive = np.argsort(scores[rows, ranking] == -np.inf, axis=1, kind="stable")
        chosen = ranking[rows, first_alive[:, : self._beam]]
        self._parents, columns = np.divmod(chosen, ranking.shape[1] // self._beam)
        self._scores = scores[rows, chosen]
        hope = self._scoring.hope(self._scores.max(axis=1), self._length, self._expected)
        overdue = self._length > self._limits
        self._done |= (hope <= self._best[:, 0]) | (overdue & (self._best[:, -1] > -np.inf))
        tokens = candidates.tokens[rows, chosen][..., None]
        self._prefixes = np.concatenate([self._prefixes[rows, self._parents], tokens], axis=2)
        for rule in self._rules:
            rule.choose(self._parents, columns)

    def _keep(self, rows: np.ndarray) -> None:
        self._sentences, self._limits = self._sentences[rows], self._limits[rows]
        self._best, self._done, self._scores = (
            self._best[rows],
            self._done[rows],
            self._scores[rows],
        )
        self._prefixes, self._parents = self._prefixes[rows], self._parents[rows]
        self._expected = self._expected[rows]
        self._stepper.select(torch.from_numpy(rows))
        for rule in self._rules:
            rule.select(rows)


def _places_within_banks(merit: np.ndarray, banks: np.ndarray) -> np.ndarray:
    """How many better candidates share each one's bank (after Post and Vilar 2018)."""
    rows, index = np.arange(len(merit))[:, None], np.arange(merit.shape[1])
    order = np.lexsort((-merit, banks), axis=1)
    opens_bank = np.diff(banks[rows, order], axis=1, prepend=np.nan) != 0
    places = np.empty(merit.shape)
    places[rows, order] = index - np.maximum.accumulate(index * opens_bank, axis=1)
    return places
