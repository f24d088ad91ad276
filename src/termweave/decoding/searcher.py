"""Decoding sentences in batches of similar length, with any kind of network."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import numpy as np
import torch
from torch import Tensor

from termweave.decoding.automaton import TermAutomaton
from termweave.decoding.beam import BeamSearch, Lengths
from termweave.decoding.draft_guide import Draft, DraftGuide
from termweave.decoding.patterns import Demand, PatternMaker
from termweave.decoding.rules import Ensemble, Rule, Stepper
from termweave.decoding.scoring import Scoring
from termweave.decoding.slot_order import SlotOrder
from termweave.decoding.well_formed import WellFormed
from termweave.hardware import mixed_precision
from termweave.models.leca import Leca, LecaExample, LecaStepper, with_terms
from termweave.models.tensors import batches_by_length, decoding_tokens, pad
from termweave.text.slots import Slot
from termweave.text.subwords import BaseVocabulary
from termweave.text.tokens import FIRST_SLOT

MAX_TERM_TOKENS = 512  # the encoder reads no more; the search still places the rest


@dataclass(frozen=True)
class Query:
    """One sentence to decode."""

    source: list[int]
    terms: Sequence[list[int]] = ()  # shown to the encoder
    slots: Sequence[Slot] = ()
    demand: Demand | None = None  # if given, it and the slots are enforced
    draft: Draft | None = None  # if given, the output keeps to it

    @property
    def inputs(self) -> list[int]:
        inputs = with_terms(self.source, self.terms)
        return inputs[:-1][: len(self.source) + MAX_TERM_TOKENS] + inputs[-1:]

    def lengths(self, ratio: float) -> Lengths:
        expected = max(ratio * len(self.source), sum(map(len, self.draft or ()))) + 1
        terms = min(sum(map(len, self.terms)), MAX_TERM_TOKENS)
        return Lengths(expected, 10 + terms + int(2 * expected))


class Searcher(ABC):
    def __init__(
        self,
        vocabulary: BaseVocabulary,
        patterns: PatternMaker,
        device: torch.device,
        length_ratio: float,
    ) -> None:
        self._vocabulary, self._alphabet = vocabulary, patterns.alphabet
        self._device, self._length_ratio = device, length_ratio

    @abstractmethod
    def _steppers(self, batch: list[Query]) -> list[Stepper]:
        """One for each member of the ensemble."""

    @abstractmethod
    def _probabilities(self, batch: list[Query], drafts: list[list[int]]) -> Tensor:
        """[queries, draft length + 1, vocabulary]: the next token after each prefix of a draft."""

    @torch.inference_mode()
    def search(
        self, queries: Sequence[Query], beam: int, scoring: Scoring
    ) -> list[list[list[int]]]:
        """Each query's outputs, the best first. The queries are all of one kind."""
        outputs: list[list[list[int]]] = [[] for _ in queries]
        lengths = [max(len(query.inputs), sum(map(len, query.draft or ()))) for query in queries]
        for indices in self.batches(lengths, max(beam, 2)):
            with mixed_precision(self._device):
                found = self._begin([queries[i] for i in indices], beam, scoring).run()
            for index, hypotheses in zip(indices, found, strict=True):
                outputs[index] = [hypothesis.tokens for hypothesis in hypotheses]
        return outputs

    @torch.inference_mode()
    def term_chances(
        self,
        queries: Sequence[Query],
        drafts: Sequence[list[int]],
        terms: Sequence[Sequence[list[int]]],
    ) -> list[list[np.ndarray]]:
        """For each term of each query, [draft length + 1, term length] log-probabilities.

        They say how likely the network finds each of the term's tokens at each place in the draft.
        """
        found: list[list[np.ndarray]] = [[] for _ in queries]
        lengths = [max(len(q.inputs), len(d) + 1) for q, d in zip(queries, drafts, strict=True)]
        for indices in self.batches(lengths, 5):
            batch = [queries[i] for i in indices], [drafts[i] for i in indices]
            wanted = pad([list(chain(*terms[i])) for i in indices], self._device)
            with mixed_precision(self._device):
                picked = self._probabilities(*batch).take_along_dim(wanted[:, None], dim=2)
            for index, logs in zip(indices, np.log(picked.cpu().numpy() + 1e-12), strict=True):
                edges = pairwise([0, *accumulate(map(len, terms[index]))])
                found[index] = [logs[: len(drafts[index]) + 1, start:end] for start, end in edges]
        return found

    def batches(self, lengths: Sequence[int], copies: int) -> Iterator[list[int]]:
        """The indices of each batch, where every sentence takes `copies` rows."""
        return batches_by_length(lengths, decoding_tokens(self._device) // copies)

    def _begin(self, batch: list[Query], beam: int, scoring: Scoring) -> BeamSearch:
        stepper = Ensemble(self._steppers(batch))
        well_formed = WellFormed(len(self._vocabulary), [query.slots for query in batch])
        lengths = [query.lengths(self._length_ratio) for query in batch]
        return BeamSearch(stepper, well_formed, self._rules(batch), lengths, beam, scoring)

    def _rules(self, batch: list[Query]) -> list[Rule]:
        rules: list[Rule] = []
        if drafts := [query.draft for query in batch if query.draft is not None]:
            rules.append(DraftGuide(drafts, list(map(_wanted_tokens, batch))))
        demands = [query.demand for query in batch if query.demand is not None]
        if any(demand.groups or demand.avoided for demand in demands):
            rules.append(TermAutomaton(self._alphabet, demands))
        if demands and any(query.slots for query in batch):
            rules.append(SlotOrder([query.slots for query in batch]))
        return rules


class LecaSearcher(Searcher):
    def __init__(
        self, models: Sequence[Leca], vocabulary: BaseVocabulary, patterns: PatternMaker
    ) -> None:
        super().__init__(vocabulary, patterns, models[0].device, models[0].config.length_ratio)
        self._models = models

    def _steppers(self, batch: list[Query]) -> list[Stepper]:
        inputs = [query.inputs for query in batch]
        return [LecaStepper(model, inputs) for model in self._models]

    def _probabilities(self, batch: list[Query], drafts: list[list[int]]) -> Tensor:
        examples = [LecaExample(q.inputs, draft) for q, draft in zip(batch, drafts, strict=True)]
        return self._models[0].probabilities(examples)


def _wanted_tokens(query: Query) -> list[int]:
    patterns = (
        (pattern for group in query.demand.groups for pattern in group) if query.demand else ()
    )
    tokens = {step.token for pattern in patterns for step in pattern}
    return [*tokens, *(FIRST_SLOT + slot.symbol for slot in query.slots)]
