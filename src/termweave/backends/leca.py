"""LeCA, the model that termweave trains, as a backend."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError, safe_open

from termweave.backends.base import ScoringBackend, Tokens
from termweave.config.networks import ModelConfig
from termweave.decoding.query import MAX_TERM_TOKENS, Query, output_lengths
from termweave.errors import InputError
from termweave.model_folder import SUBWORDS, ModelFiles
from termweave.records import Segment
from termweave.runtime import open_runner
from termweave.runtime.placement import Placement
from termweave.terms.inline import inflection_of
from termweave.terms.lookup import find_mentions
from termweave.terms.term import required
from termweave.text.codec import Codec
from termweave.text.leca_inputs import TERM_POSITION, inline_term, with_terms
from termweave.text.subwords import Vocabulary

if TYPE_CHECKING:
    from termweave.models.leca import Leca


class LecaBackend(ScoringBackend):
    stage = "leca"
    reads_terms = True
    least_probability = 1e-12
    prunes_after = 4

    def __init__(self, model: ModelFiles, placement: Placement) -> None:
        manifest, vocabulary = model.manifest, Vocabulary.load(model.others[SUBWORDS])
        configs = list(map(_read_config, model.weights))
        if any(own.vocabulary_size != len(vocabulary) for own in configs):
            raise InputError("these are not the subwords of this model", model.others[SUBWORDS])
        codec = Codec(vocabulary, manifest.source_lang, manifest.target_lang, manifest.text)
        runner = open_runner(partial(_networks, model.weights), model.weights, placement)
        super().__init__(codec, manifest.decoding, runner, placement)
        self._config, self.reads_inline_terms = configs[0], configs[0].inline_terms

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


def _read_config(path: Path) -> ModelConfig:
    try:
        with safe_open(path, "np") as stored:
            return ModelConfig.model_validate_json(stored.metadata()["blueprint"])
    except (OSError, SafetensorError, ValueError, LookupError, TypeError) as error:
        raise InputError("missing, or not a whole Leca model", path) from error


def _networks(paths: Sequence[Path]) -> list["Leca"]:
    from termweave.models.leca import Leca
    from termweave.runtime.eager import CPU

    return [Leca.load(path, CPU) for path in paths]
