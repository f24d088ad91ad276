"""LeCA, the model that termweave trains, as a backend."""

from collections.abc import Sequence

import torch
from torch import Tensor

from termweave.backends.base import ScoringBackend, Tokens
from termweave.decoding.constraints import Ensemble, Stepper
from termweave.decoding.query import MAX_TERM_TOKENS, Query, output_lengths
from termweave.errors import InputError
from termweave.model_folder import SUBWORDS, ModelFiles
from termweave.models.leca import (
    TERM_POSITION,
    Leca,
    LecaExample,
    LecaStepper,
    inline_term,
    with_terms,
)
from termweave.records import Segment
from termweave.terms.inline import inflection_of
from termweave.terms.lookup import find_mentions
from termweave.terms.term import required
from termweave.text.codec import Codec
from termweave.text.subwords import Vocabulary

TINY = 1e-12


class LecaBackend(ScoringBackend):
    stage = "leca"
    reads_terms = True

    def __init__(self, model: ModelFiles, device: torch.device, int8: bool = False) -> None:
        manifest, vocabulary = model.manifest, Vocabulary.load(model.others[SUBWORDS])
        codec = Codec(vocabulary, manifest.source_lang, manifest.target_lang, manifest.text)
        super().__init__(codec, manifest.decoding, device)
        self.models = [Leca.load(path, device) for path in model.weights]
        self._config, self.prefers_processes = self.models[0].config, device.type == "cpu"
        self.reads_inline_terms = self._config.inline_terms
        if any(member.config.vocabulary_size != len(vocabulary) for member in self.models):
            raise InputError("these are not the subwords of this model", model.others[SUBWORDS])
        for member in self.models if int8 else ():
            member.use_int8()

    def fits(self, source: str) -> bool:
        longest = self._config.longest_source
        return len(source) * 4 < longest or len(self.codec.encode_source(source)[0]) <= longest

    def query(self, segment: Segment, inline: bool) -> Query:
        codec, terms = self.codec, required(segment.terms)
        source, slots = codec.encode_source(segment.source)
        listed = [codec.encode_target(term.text, slots) for term in terms]
        lengths = output_lengths(self._config.length_ratio * len(source[:TERM_POSITION]), listed)
        if inline and any(term.source for term in terms):
            text = self.source.normalise(segment.source)
            mentions = find_mentions(terms, text, self.source.language, self.target.language)
            replacements = {
                span: self._inline(tokens, text[slice(*span)])
                for tokens, spans in zip(listed, mentions, strict=True)
                for span in spans
            }
            source = codec.encode_replacing(text, replacements, slots)
        source = source[:TERM_POSITION]
        *inputs, end = with_terms(source, listed)
        return Query([*inputs[: len(source) + MAX_TERM_TOKENS], end], lengths, slots)

    def _inline(self, term: Tokens, mention: str) -> Tokens:
        if not self.reads_inline_terms:
            return term
        ending = inflection_of(mention, self.source.language)
        return inline_term(term, self.codec.vocabulary.encode_word(ending))

    def stepper(self, batch: Sequence[Query]) -> Stepper:
        inputs = [query.inputs for query in batch]
        return Ensemble([LecaStepper(model, inputs) for model in self.models])

    def log_probs(
        self, batch: Sequence[Query], outputs: Sequence[Tokens], wanted: Tensor
    ) -> Tensor:
        examples = list(map(LecaExample, (query.inputs for query in batch), outputs))
        return (self.models[0].probabilities(examples).gather(2, wanted) + TINY).log()
