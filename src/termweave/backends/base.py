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
    reads_terms = False  # whether it was trained to follow terms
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

    reads_inline_terms = False  # whether it was trained on sources that have terms in them

    def __init__(self, codec: Codec, decoding: SearchSettings, device: torch.device) -> None:
        super().__init__(codec.source.language, codec.target.language, codec.settings, decoding)
        self.codec, self.device, self.speller = codec, device, Speller(codec)
        self.scoring = self.repair_scoring = Scoring.from_settings(decoding)
        self._utf8 = Utf8Tables(codec.vocabulary.spellings)

    @abstractmethod
    def query(self, segment: Segment, inline: bool) -> Query:
        """Encode a segment. With `inline`, each term replaces its source side in the source."""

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
        queries = [
            self.query(segment, self.reads_inline_terms or segment.stage != "empty")
            for segment in segments
        ]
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

    def score_characters(self, pairs: Sequence[tuple[Query, str]]) -> list[np.ndarray]:
        """Score each text as the output of its query: a log-probability for each character.

        A token's goes to its first character that is not a space. The last entry is for the end.
        """
        keys = [(*query.inputs, *query.slots, text) for query, text in pairs]
        distinct = dict(zip(keys, pairs, strict=True))
        queries, texts = [q for q, _ in distinct.values()], [text for _, text in distinct.values()]
        outputs = [[*chain(*self.codec.encode_draft(t, q.slots))] for q, t in distinct.values()]
        found = self._teacher_force(queries, outputs, [[*own, EOS] for own in outputs], axis=2)
        scores = {
            key: np.bincount([*self.codec.token_starts(text, output), len(text)], logs[:, 0])
            for key, text, output, logs in zip(distinct, texts, outputs, found, strict=True)
        }
        return [scores[key] for key in keys]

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
        queries = [self.query(Segment(segment.source), inline=False) for segment in segments]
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
