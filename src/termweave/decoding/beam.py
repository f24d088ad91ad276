"""The one beam search: free, or steered by constraints.

Shapes: B sentences, K hypotheses a sentence, C candidate tokens a hypothesis.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from termweave.allocator import collector_paused
from termweave.decoding.constraints import DROPPED, Constraint, Stepper
from termweave.decoding.scoring import Scoring
from termweave.decoding.well_formed import WellFormed
from termweave.text.tokens import BOS, EOS, PAD

TOP_SUGGESTIONS = 3  # of each constraint, besides its first
SPARE_CANDIDATES = 2  # for the end mark, and for a token that may not be written
SHRINK_AT = 0.12  # finished sentences leave the batch once they are this share of it


class Hypothesis(NamedTuple):
    score: float
    tokens: list[int]


class Lengths(NamedTuple):
    """The length of one sentence's output, in tokens."""

    expected: float
    limit: int  # past it, only what is still missing gets written


class Candidates(NamedTuple):
    """Each is [B, K * C]."""

    tokens: np.ndarray
    scores: np.ndarray
    work_left: np.ndarray


class BeamSearch:
    """Decodes one batch.

    Once a sentence passes its length limit, the hypotheses with the least work left come first.
    A constraint's first suggestion always reduces that work, so the search ends with all met.
    """

    def __init__(
        self,
        stepper: Stepper,
        well_formed: WellFormed,
        constraints: Sequence[Constraint],
        lengths: Sequence[Lengths],
        beam: int,
        scoring: Scoring,
    ) -> None:
        self._stepper, self._well_formed, self._constraints = (
            stepper,
            well_formed,
            [well_formed, *constraints],
        )
        self._beam, self._scoring = beam, scoring
        self._expected, limits = np.array(lengths, dtype=float).T
        self._finished: list[list[Hypothesis]] = [[] for _ in limits]
        self._sentences, self._limits = np.arange(len(limits)), limits
        endings = max(scoring.endings, beam if scoring.length_penalty else 1)
        self._best = np.full((len(limits), endings), -np.inf)
        self._done = np.zeros(len(limits), dtype=bool)
        self._prefixes = np.full((len(limits), beam, 1), BOS)
        self._parents = np.zeros((len(limits), beam), dtype=np.int64)
        self._scores = np.full((len(limits), beam), -np.inf)
        self._scores[:, 0] = 0
        for constraint in self._constraints:
            constraint.start(beam)

    @collector_paused()  # it would walk all of the automata's states again and again
    def run(self) -> list[list[Hypothesis]]:
        """Return each sentence's finished hypotheses, the best first."""
        while not self._done.all():
            if np.count_nonzero(self._done) >= SHRINK_AT * len(self._done):
                self._select(_closing_gaps(~self._done))
            candidates = self._extend()
            ranking = self._rank(candidates)
            self._finish(candidates, ranking[:, : self._beam])
            self._advance(candidates, ranking)
        return [sorted(found, key=lambda h: -h.score) for found in self._finished]

    @property
    def _length(self) -> int:
        """The length of a hypothesis once the current step has added its token."""
        return self._prefixes.shape[2]

    def _extend(self) -> Candidates:
        is_dropped = (self._scores == -np.inf) | self._done[:, None]
        tokens, scores = self._propose(np.where(is_dropped, DROPPED, self._parents))
        scores[is_dropped] = -np.inf
        work_left = np.zeros(tokens.shape)
        for constraint in self._constraints:
            scores, work = constraint.advance(tokens, scores)
            work_left += work
        scores[(tokens == EOS) & ((work_left > 0) | (self._length == 1))] = -np.inf
        scores += self._scores[..., None] - self._scoring.repeats(self._prefixes, tokens)
        return Candidates(*(a.reshape(len(a), -1) for a in (tokens, scores, work_left)))

    def _propose(self, parents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return [B, K, C] tokens, suggested or the model's best, and their log-probabilities."""
        lists = [constraint.suggest() for constraint in self._constraints]
        wanted = np.concatenate(lists, axis=2)
        latest, count = self._prefixes[..., -1], self._beam + SPARE_CANDIDATES
        top_probs, top, wanted_probs = self._stepper.step(latest, parents, wanted, count)
        if wanted.shape[2] > 2 + TOP_SUGGESTIONS:
            edges = pairwise(accumulate((own.shape[2] for own in lists), initial=0))
            picks = [_best_suggestions(wanted_probs[..., a:b], wanted[..., a:b]) for a, b in edges]
            wanted_probs, wanted = (np.concatenate(own, axis=2) for own in zip(*picks, strict=True))
        tokens = np.concatenate([wanted, top], axis=2)
        usable = np.concatenate(
            [wanted != PAD, self._well_formed.allows(top) & (top_probs > 0)], axis=2
        )
        for column in range(wanted.shape[2]):
            usable[..., column + 1 :] &= tokens[..., column + 1 :] != tokens[..., column, None]
        probs = np.concatenate([wanted_probs, top_probs], axis=2, dtype=np.float64)
        return tokens, np.where(usable, np.log(np.maximum(probs, 1e-38)), -np.inf)

    def _rank(self, candidates: Candidates) -> np.ndarray:
        """Sort the [B, K * C] candidates by score, adjusted for the work that they have left."""
        tokens, adjusted, work_left = candidates
        if len(self._constraints) > 1:
            waiting = self._scoring.cost_of_waiting(self._length, self._expected)
            adjusted = adjusted - waiting[:, None] * work_left
            places = _places_within_banks(adjusted, np.ceil(work_left - 0.01))
            adjusted -= self._scoring.cost_of_crowding * places
        overdue = self._length > self._limits
        if not overdue.any():
            return np.argsort(-adjusted, axis=1, kind="stable")
        urgency = np.where(tokens == EOS, -1, work_left) * overdue[:, None]
        return np.lexsort((-adjusted, np.where(adjusted == -np.inf, np.inf, urgency)), axis=1)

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
        length, tokens = self._length, candidates.tokens[rows, chosen][..., None]
        self._prefixes = np.concatenate([self._prefixes[rows, self._parents], tokens], axis=2)
        work_left = candidates.work_left[rows, chosen]
        self._scores = self._scoring.pruned(scores[rows, chosen], work_left, self._prefixes)
        self._done |= self._cannot_improve(length)
        for constraint in self._constraints:
            constraint.choose(self._parents, columns)

    def _cannot_improve(self, length: int) -> np.ndarray:
        upper_bound = self._scoring.upper_bound(self._scores.max(axis=1), length, self._expected)
        is_patient = length / self._scoring.patience <= self._expected
        to_beat = np.where(is_patient, self._best[:, 0], self._best[:, -1])
        return (upper_bound <= to_beat) | ((length > self._limits) & (self._best[:, -1] > -np.inf))

    def _select(self, rows: np.ndarray) -> None:
        self._sentences, self._limits = self._sentences[rows], self._limits[rows]
        self._best, self._done, self._scores = (
            self._best[rows],
            self._done[rows],
            self._scores[rows],
        )
        self._prefixes, self._parents = self._prefixes[rows], self._parents[rows]
        self._expected = self._expected[rows]
        self._stepper.select(rows)
        for constraint in self._constraints:
            constraint.select(rows)


def _closing_gaps(is_kept: np.ndarray) -> np.ndarray:
    """List the kept rows so that few change their place: the last ones fill the gaps."""
    count = np.count_nonzero(is_kept)
    rows = np.arange(count)
    rows[~is_kept[:count]] = count + np.flatnonzero(is_kept[count:])
    return rows


def _best_suggestions(probs: np.ndarray, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Keep a constraint's first suggestion, and the most probable of its others."""
    if tokens.shape[2] <= 1 + TOP_SUGGESTIONS:
        return probs, tokens
    priority = np.where((tokens == tokens[..., :1]) | (tokens == PAD), 1, -probs)
    priority[..., 0] = -2
    picks = np.argsort(priority, axis=2, kind="stable")[..., : 1 + TOP_SUGGESTIONS]
    return np.take_along_axis(probs, picks, axis=2), np.take_along_axis(tokens, picks, axis=2)


def _places_within_banks(adjusted: np.ndarray, banks: np.ndarray) -> np.ndarray:
    """Count the better candidates in each one's bank (after Post and Vilar 2018)."""
    rows, index = np.arange(len(adjusted))[:, None], np.arange(adjusted.shape[1])
    order = np.lexsort((-adjusted, banks), axis=1)
    opens_bank = np.diff(banks[rows, order], axis=1, prepend=np.nan) != 0
    places = np.empty(adjusted.shape)
    places[rows, order] = index - np.maximum.accumulate(index * opens_bank, axis=1)
    return places
