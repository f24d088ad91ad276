"""The interface between `Translator` and a model. docs/adding-a-model.md has an example."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, pairwise

import numpy as np

from termweave.arrays import cut_batches
from termweave.config.networks import SearchSettings
from termweave.config.text import TextSettings
from termweave.decoding.automaton import Automaton, Speller
from termweave.decoding.beam import BeamSearch
from termweave.decoding.constraints import Stepper
from termweave.decoding.forcing import Forcing
from termweave.decoding.patterns import Pattern
from termweave.decoding.query import Query, constraints_for
from termweave.decoding.scoring import GREEDY, Scoring
from termweave.decoding.stepper import NetworkStepper
from termweave.decoding.well_formed import Utf8Tables, WellFormed
from termweave.records import Segment, Stage
from termweave.runtime.placement import Placement
from termweave.runtime.runner import Runner
from termweave.terms.term import required
from termweave.terms.violations import Checker
from termweave.text.codec import Codec
from termweave.text.tokens import BOS, EOS
from termweave.text.words import WordSplitter

Tokens = list[int]
# What one batch may hold: hypotheses times the vocabulary, and times the input's length. On a CPU,
# more would fall out of the processor's cache.
BATCH_LIMITS = {"cpu": (4_500_000, 7_000), "cuda": (100_000_000, 100_000)}
FEWEST_ROWS = 48
WORK_WORTH_A_PROCESS = 500_000_000  # bytes of weights times sentences


class Backend(ABC):
    """A model that gives text. Its translations are checked, but cannot be repaired."""

    stage: Stage = "pretrained"
    reads_terms = False  # whether it was trained to follow terms
    reads_hints = False  # whether it follows a note and examples, as a chat model does
    drafts_read = 0  # by a post-editor, after the source
    smallest_share = 0  # records that are worth a process of their own; 0 if none ever are
    shared_drafts: Callable[[Sequence[Segment], int], list[str]] | None = None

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

    def draft(self, segments: Sequence[Segment], beam: int) -> list[str]:
        """Translate, unless another job has left the same drafts."""
        return (self.shared_drafts or self.translate)(segments, beam)

    def first_pass(self, segments: Sequence[Segment], beam: int) -> list[Segment]:
        texts = zip(segments, self.draft(segments, beam), strict=True)
        return [replace(segment, text=text, stage=self.stage) for segment, text in texts]

    def resuming(self, name: str) -> AbstractContextManager[None]:
        """Keep what the run with this name has paid for, until the block succeeds."""
        return nullcontext()

    def prepare_to_fork(self) -> None:  # noqa: B027
        """Load now what each worker process would otherwise load for itself."""

    def fits(self, source: str) -> bool:
        """Tell whether the model can take a sentence this long."""
        return True

    def affinities(self, segments: Sequence[Segment]) -> list[list[float]]:
        """Rate how likely each of a segment's terms is to belong in its translation."""
        return [[0.0] * len(segment.terms) for segment in segments]


class TextBackend(Backend):
    """A model that gives only text, but can be told what is wrong with it."""

    @abstractmethod
    def ask_again(self, segments: Sequence[Segment], checker: Checker) -> list[Segment]:
        """Name each segment's violations to the model, and take its correction if that is sound."""

    @abstractmethod
    def force(self, segments: Sequence[Segment], checker: Checker) -> list[Segment]:
        """Translate again with the terms enforced, if the model has a way to."""


class ScoringBackend(Backend):
    """A model that gives next-token probabilities, so that every repair can use it."""

    reads_inline_terms = False  # whether it was trained on sources that have terms in them

    start: Sequence[int] = (BOS,)  # what the decoder reads before its first choice
    least_probability = 1e-38
    prunes_after = math.inf  # as in `Scoring`, for the first translation in int8

    def __init__(
        self, codec: Codec, decoding: SearchSettings, runner: Runner, placement: Placement
    ) -> None:
        super().__init__(codec.source.language, codec.target.language, codec.settings, decoding)
        self.codec, self.runner, self.placement = codec, runner, placement
        self.scoring = self.repair_scoring = Scoring.from_settings(decoding)
        if placement.precision == "int8":
            self.scoring = replace(self.scoring, prunes_after=self.prunes_after)
        self._utf8 = Utf8Tables(codec.vocabulary.spellings)
        entries, self._batch_tokens = BATCH_LIMITS[placement.device.partition(":")[0]]
        self._batch_rows = max(FEWEST_ROWS, entries // len(codec.vocabulary))
        if placement.device == "cpu":
            self.smallest_share = min(max(4, WORK_WORTH_A_PROCESS // (runner.size + 1)), 64)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.codec)

    @abstractmethod
    def query(self, segment: Segment, inline: bool) -> Query:
        """Encode a segment. With `inline`, each term replaces its source side in the source."""

    def stepper(self, batch: Sequence[Query]) -> Stepper:
        """Run the encoder, and return the decoder ready for its first step."""
        return NetworkStepper(self.runner, [query.inputs for query in batch], self.start)

    def network_ids(self, tokens: Tokens, query: Query) -> Tokens:
        """Convert our token ids to those of the network."""
        return tokens

    def prepare_to_fork(self) -> None:
        self.runner.prepare_to_fork()

    def repair_beam(self, beam: int) -> int:
        """Widen the beam, so that hypotheses with and without each term all find room."""
        return 2 * beam

    def batches(self, lengths: Sequence[int], copies: int) -> Iterator[list[int]]:
        """Yield the indices of each batch, where every sentence takes `copies` rows."""
        shortest = self._batch_tokens // self._batch_rows
        # The last batch is not full, and wastes least if it has the shortest sentences.
        order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
        return cut_batches(
            order, [max(own, shortest) for own in lengths], self._batch_tokens // copies
        )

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

    def search(self, queries: Sequence[Query], beam: int, scoring: Scoring) -> list[list[Tokens]]:
        """Return each query's outputs, the best first."""
        outputs: list[list[Tokens]] = [[] for _ in queries]
        sizes = [max(len(query.inputs), sum(map(len, query.draft or ()))) for query in queries]
        # The terms' constraint changes how a batch is ranked, so free queries go apart.
        for indices in self._batches_by_kind(queries, sizes, max(beam, 2)):
            batch = [queries[index] for index in indices]
            well_formed = WellFormed(self._utf8, [query.slots for query in batch])
            options = constraints_for(batch), [query.lengths for query in batch], beam, scoring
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
        texts = [text for _, text in distinct.values()]
        outputs = [[*chain(*self.codec.encode_draft(t, q.slots))] for q, t in distinct.values()]
        ended = [(q, [*own, EOS]) for (q, _), own in zip(distinct.values(), outputs, strict=True)]
        rows = zip(distinct, texts, outputs, self.score_tokens(ended), strict=True)
        scores = {
            key: np.bincount([*self.codec.token_starts(text, output), len(text)], logs)
            for key, text, output, logs in rows
        }
        return [scores[key] for key in keys]

    def score_tokens(self, pairs: Sequence[tuple[Query, Tokens]]) -> list[np.ndarray]:
        """Give the log-probability of each token of each query's output."""
        outputs = [self.network_ids(tokens, query) for query, tokens in pairs]
        found = self._forcing.token_probs([query.inputs for query, _ in pairs], outputs)
        return list(map(self._logs, found))

    def score_terms(
        self, queries: Sequence[Query], outputs: Sequence[Tokens], terms: Sequence[Sequence[Tokens]]
    ) -> list[list[np.ndarray]]:
        """Score each token of each term at each place in the output: [places, term length]."""
        wanted = [list(chain(*own)) for own in terms]
        ids = (list(map(self.network_ids, own, queries)) for own in (outputs, wanted))
        found = map(self._logs, self._forcing.probs_anywhere([q.inputs for q in queries], *ids))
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

    @property
    def _forcing(self) -> Forcing:
        return Forcing(self.runner, self.start, 2 * self._batch_rows)

    def _logs(self, probs: np.ndarray) -> np.ndarray:
        return np.log(probs.astype(np.float64) + self.least_probability)
