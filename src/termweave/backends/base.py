"""The interface between `Translator` and a model. docs/adding-a-model.md has an example."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

import numpy as np
import torch
from torch import Tensor

from termweave.config.networks import SearchSettings
from termweave.config.text import TextSettings
from termweave.decoding.automaton import Automaton, Speller
from termweave.decoding.beam import BeamSearch
from termweave.decoding.constraints import Stepper
from termweave.decoding.patterns import Pattern
from termweave.decoding.query import Query, constraints_for
from termweave.decoding.scoring import GREEDY, Scoring
from termweave.decoding.well_formed import Utf8Tables, WellFormed
from termweave.hardware import mixed_precision
from termweave.models.tensors import batches_by_length, decoding_tokens, pad
from termweave.records import Segment, Stage
from termweave.terms.term import required
from termweave.text.codec import Codec
from termweave.text.tokens import EOS
from termweave.text.words import WordSplitter

Tokens = list[int]
SCORING_COPIES = 5  # scoring a sentence takes about the memory of this many hypotheses


class Backend(ABC):
    """A model that gives text. Its translations are checked, but cannot be repaired."""

    stage: Stage = "pretrained"
    drafts_read = 0  # by a post-editor, after the source
    prefers_processes = False  # to threads, on a CPU

    def __init__(
        self,
        source_lang: str,
        target_lang: str,
        text: TextSettings | None = None,
        decoding: SearchSettings | None = None,
    ) -> None:
        self.source = WordSplitter(source_lang, text or TextSettings())
        self.target = WordSplitter(target_lang, text or TextSettings())
        self.decoding = decoding or SearchSettings()

    @abstractmethod
    def translate(self, segments: Sequence[Segment], beam: int) -> list[str]:
        """Translate each segment's source. The result should contain its terms, but need not."""

    def fits(self, source: str) -> bool:
        """Tell whether the model can take a sentence this long."""
        return True

    def affinities(self, segments: Sequence[Segment]) -> list[list[float]]:
        """Rate how likely each of a segment's terms is to belong in its translation."""
        return [[0.0] * len(segment.terms) for segment in segments]


class ScoringBackend(Backend):
    """A model that gives next-token probabilities, so that every repair can use it."""

    def __init__(self, codec: Codec, decoding: SearchSettings, device: torch.device) -> None:
        super().__init__(codec.source.language, codec.target.language, codec.settings, decoding)
        self.codec, self.device, self.speller = codec, device, Speller(codec)
        self.scoring = self.repair_scoring = Scoring.from_settings(decoding)
        self._utf8 = Utf8Tables(codec.vocabulary.spellings)

    @abstractmethod
    def query(self, segment: Segment) -> Query:
        """Encode a segment, with as much of its terms and its text as the model reads."""

    @abstractmethod
    def stepper(self, batch: Sequence[Query]) -> Stepper:
        """Run the encoder, and return the decoder ready for its first step."""

    @abstractmethod
    def log_probs(
        self, batch: Sequence[Query], outputs: Sequence[Tokens], wanted: Tensor
    ) -> Tensor:
        """Score the `wanted` tokens, [queries, output length + 1, any], after each prefix."""

    def repair_beam(self, beam: int) -> int:
        """Widen the beam, so that hypotheses with and without each term all find room."""
        return 2 * beam

    def batches(self, lengths: Sequence[int], copies: int) -> Iterator[list[int]]:
        """Yield the indices of each batch, where every sentence takes `copies` rows."""
        return batches_by_length(lengths, decoding_tokens(self.device) // copies)

    def translate(self, segments: Sequence[Segment], beam: int) -> list[str]:
        """Decode freely, but for the wordings of terms that only forbid: no prompt shows those."""
        queries = list(map(self.query, segments))
        for index, segment in enumerate(segments):
            if banned := [w for term in segment.terms if not term.targets for w in term.forbidden]:
                allowed = [target for term in segment.terms for target in term.targets]
                avoided = [Pattern(w, True) for w in banned if not any(w in t for t in allowed)]
                automaton = Automaton(self.speller, [], avoided)
                queries[index] = replace(queries[index], automaton=automaton)
        found = zip(queries, self.search(queries, beam, self.scoring), strict=True)
        return [self.codec.decode(outputs[0], query.slots) for query, outputs in found]

    @torch.inference_mode()
    def search(self, queries: Sequence[Query], beam: int, scoring: Scoring) -> list[list[Tokens]]:
        """Return each query's outputs, the best first."""
        outputs: list[list[Tokens]] = [[] for _ in queries]
        sizes = [max(len(query.inputs), sum(map(len, query.draft or ()))) for query in queries]
        # The terms' constraint changes how a batch is ranked, so free queries go apart.
        for indices in self._batches_by_kind(queries, sizes, max(beam, 2)):
            batch = [queries[index] for index in indices]
            well_formed = WellFormed(self._utf8, [query.slots for query in batch])
            options = constraints_for(batch), [query.lengths for query in batch], beam, scoring
            with mixed_precision(self.device):
                found = BeamSearch(self.stepper(batch), well_formed, *options).run()
            for index, hypotheses in zip(indices, found, strict=True):
                outputs[index] = [hypothesis.tokens for hypothesis in hypotheses] or [[]]
        return outputs

    def _batches_by_kind(
        self, queries: Sequence[Query], sizes: list[int], copies: int
    ) -> Iterator[list[int]]:
        for is_free in (True, False):
            group = [i for i, query in enumerate(queries) if (not query.automaton) == is_free]
            for batch in self.batches([sizes[index] for index in group], copies):
                yield [group[number] for number in batch]

    def score(self, queries: Sequence[Query], outputs: Sequence[Tokens]) -> list[np.ndarray]:
        """Return the log-probability of each token of each output, and of its end."""
        wanted = [[*output, EOS] for output in outputs]
        return [logs[:, 0] for logs in self._teacher_force(queries, outputs, wanted, axis=2)]

    def score_texts(self, pairs: Sequence[tuple[Query, str]]) -> list[float]:
        """Return the log-probability of each text as the output of its query."""
        outputs = [list(chain(*self.codec.encode_draft(text, q.slots))) for q, text in pairs]
        return [float(logs.sum()) for logs in self.score([q for q, _ in pairs], outputs)]

    def score_terms(
        self, queries: Sequence[Query], outputs: Sequence[Tokens], terms: Sequence[Sequence[Tokens]]
    ) -> list[list[np.ndarray]]:
        """Score each token of each term at each place in the output: [places, term length]."""
        found = self._teacher_force(queries, outputs, [list(chain(*own)) for own in terms], axis=1)
        return [
            [logs[:, start:end] for start, end in pairwise([0, *accumulate(map(len, own))])]
            for logs, own in zip(found, terms, strict=True)
        ]

    def affinities(self, segments: Sequence[Segment]) -> list[list[float]]:
        queries = [self.query(Segment(segment.source)) for segment in segments]
        outputs = [best for best, *_ in self.search(queries, 1, GREEDY)]
        terms = [[self.codec.encode_target(t.text) for t in required(s.terms)] for s in segments]
        found = self.score_terms(queries, outputs, terms)
        return [[logs.max(axis=0).mean() for logs in own] for own in found]

    @torch.inference_mode()
    def _teacher_force(
        self, queries: Sequence[Query], outputs: Sequence[Tokens], wanted: list[Tokens], axis: int
    ) -> list[np.ndarray]:
        """With `axis` 2, `wanted` has a token for each place. With 1, all are scored everywhere."""
        found = [np.empty(0)] * len(queries)
        sizes = [max(len(q.inputs), len(o) + 1) for q, o in zip(queries, outputs, strict=True)]
        for indices in self.batches(sizes, SCORING_COPIES):
            batch, own = [queries[i] for i in indices], [outputs[i] for i in indices]
            tokens = pad([wanted[i] for i in indices], self.device).unsqueeze(axis)
            with mixed_precision(self.device):
                logs = self.log_probs(batch, own, tokens.expand(-1, max(map(len, own)) + 1, -1))
            for index, rows in zip(indices, logs.cpu().numpy(), strict=True):
                found[index] = rows[: len(outputs[index]) + 1]
        return found
