"""The engine of our own networks: LeCA drafts, and MSLevT or the search repairs."""

from collections.abc import Sequence

import torch

from termweave.decoding.engine import Engine, Sentence
from termweave.decoding.refinement import EditBiases, EditInput, Refiner
from termweave.decoding.searcher import LecaSearcher, Query
from termweave.decoding.starts import Start, StartMaker
from termweave.errors import InputError, TermweaveError
from termweave.models.folder import Bundle
from termweave.models.leca import TERM_POSITION, Leca
from termweave.models.mslevt import Mslevt
from termweave.terms.ordering import TermAligner
from termweave.terms.vectors import WordVectors
from termweave.text.codec import Codec
from termweave.text.subwords import Vocabulary


class LecaEngine(Engine):
    drafting_stage = "leca"
    gains_from_processes = True

    def __init__(self, bundle: Bundle, device: torch.device) -> None:
        vocabulary = Vocabulary.load(bundle.subwords)
        codec = Codec(vocabulary, bundle.source_lang, bundle.target_lang, bundle.text)
        super().__init__(codec, bundle.decoding)
        self.models = [Leca.load(path, device) for path in bundle.leca]
        if any(model.config.vocabulary_size != len(vocabulary) for model in self.models):
            raise InputError("these are not the subwords of this model", bundle.subwords)
        self._searcher = LecaSearcher(self.models, vocabulary, self._patterns)
        if bundle.repair == "mslevt":
            self._load_mslevt(bundle, device)

    def _load_mslevt(self, bundle: Bundle, device: torch.device) -> None:
        """Needed before `edit` and `orders`."""
        if not (bundle.mslevt and bundle.vectors):
            raise TermweaveError("this model was trained without MSLevT; use the repair `search`")
        model = Mslevt.load(bundle.mslevt, device)
        self.refiner = Refiner(model, self.codec, self.matcher, bundle.decoding.rounds)
        aligner = TermAligner(
            WordVectors.load(bundle.vectors),
            self.codec.target,
            self.matcher,
            bundle.decoding.ordering,
        )
        self._starts = StartMaker(self.codec, self._searcher, aligner)
        self.biases = EditBiases.load(bundle.tuning) if bundle.tuning else EditBiases()

    def use_int8(self) -> None:
        """MSLevT sees too few sentences to gain."""
        for model in self.models:
            model.use_int8()

    def fits(self, source: str) -> bool:
        """Whether LeCA has seen sentences this long."""
        longest = self.models[0].config.longest_source
        return len(source) * 4 < longest or len(self.codec.encode_source(source)[0]) <= longest

    def edit(self, sentences: Sequence[Sentence]) -> None:
        queries = list(map(self._query, sentences))
        starts = self._start(sentences, self.refiner.model.config.edits_draft)
        jobs = [
            EditInput(query.source, sentence.tokens, start.canvas)
            for sentence, query, start in zip(sentences, queries, starts, strict=True)
        ]
        outputs = self.refiner.refine(jobs, self.biases)
        for sentence, query, tokens in zip(sentences, queries, outputs, strict=True):
            self._accept(sentence, tokens, query, "mslevt")

    def orders(self, sentences: Sequence[Sentence]) -> list[list[str]]:
        """Each draft's terms, in the order that MSLevT is given them."""
        return [start.order for start in self._start(sentences, edits_draft=False)]

    def _start(self, sentences: Sequence[Sentence], edits_draft: bool) -> list[Start]:
        sources = [self._query(sentence).source for sentence in sentences]
        terms = [[self.wording(term, s.text) for term in s.terms] for s in sentences]
        return self._starts.make(sources, terms, [s.tokens for s in sentences], edits_draft)

    def _query(self, sentence: Sentence, repairing: bool = False) -> Query:
        terms = [term.text for term in sentence.terms]
        source, slots = self.codec.encode_source(sentence.source, terms)
        return Query(source[:TERM_POSITION], list(map(self._encode_term, terms)), slots)
