"""Drafting and repairing single sentences. `Translator` decides which need what."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from termweave.config.networks import SearchSettings
from termweave.decoding.patterns import Demand, PatternMaker
from termweave.decoding.scoring import GREEDY, Scoring
from termweave.decoding.searcher import Query, Searcher
from termweave.errors import TermweaveError
from termweave.records import Record, Stage
from termweave.terms.matching import Matcher, Term
from termweave.terms.requirements import Requirements
from termweave.text.codec import Codec

SEARCH_BEAM_FACTOR = 2  # hypotheses with and without each term must all find room


@dataclass
class Sentence:
    source: str
    terms: list[Term] = field(default_factory=list)
    text: str = ""
    tokens: list[int] = field(default_factory=list)  # of `text`, where a network wrote it
    stage: Stage = "empty"
    given_draft: str | None = None  # somebody else's translation, to keep to


class Engine(ABC):
    """What LeCA and pretrained models share."""

    drafting_stage: Stage
    gains_from_processes = False  # on a CPU, rather than from threads
    _searcher: Searcher

    def __init__(self, codec: Codec, settings: SearchSettings) -> None:
        self.codec, self._settings = codec, settings
        self.matcher = Matcher(codec.target.language, settings.match)
        self.requirements = Requirements(
            self.matcher, codec.target.finds_placeholders, codec.target.widens
        )
        self._scoring = self._repair_scoring = Scoring.from_settings(settings)
        self._repair_beam = SEARCH_BEAM_FACTOR * settings.beam
        self._encode_term = lru_cache(20_000)(codec.encode_target)
        self._patterns = PatternMaker(codec, self.matcher)

    @abstractmethod
    def fits(self, source: str) -> bool:
        """Whether the network can take a sentence this long."""

    @abstractmethod
    def _query(self, sentence: Sentence, repairing: bool = False) -> Query:
        """The sentence as the network reads it."""

    def check_task(self, has_drafts: bool, has_second_drafts: bool) -> None:
        if has_second_drafts:
            raise TermweaveError("this model was not trained to read a second draft")

    def improve(self, records: Sequence[Record]) -> list[str]:
        """The records' drafts. Only a post-editor changes them."""
        return [record.draft or "" for record in records]

    def use_int8(self) -> None:
        # It cost t5-small 3 chrF: a few huge activations leave the others too few bits.
        raise TermweaveError("int8 is for models that termweave trained, not for pretrained ones")

    def edit(self, sentences: Sequence[Sentence]) -> None:
        """Post-edit this engine's own drafts with MSLevT, the terms protected."""
        raise TermweaveError("this model has no MSLevT; use the repair `search`")

    def is_right(self, sentence: Sentence, with_terms: bool = True) -> bool:
        text = self.requirements.normalise(sentence.text, sentence.terms)
        return self.requirements.are_met(sentence.source, text, sentence.terms, with_terms)

    def draft(self, sentences: Sequence[Sentence]) -> None:
        """Translate freely, which may miss terms."""
        queries = list(map(self._query, sentences))
        found = self._searcher.search(queries, self._settings.beam, self._scoring)
        for sentence, query, (best, *_) in zip(sentences, queries, found, strict=True):
            self._accept(sentence, best, query, self.drafting_stage)

    def search(
        self, sentences: Sequence[Sentence], with_terms: bool = True, strict: bool = False
    ) -> None:
        """Decode again, enforcing the placeholders and, `with_terms`, the terms.

        `strict` leaves nothing to the context: no capitalised term, no sign of a placeholder.
        """
        plain = replace(self._repair_scoring, length_penalty=0, length_reward=0, repeat_cost=0)
        for guided, scoring in ((False, self._repair_scoring), (True, plain)):
            group = [s for s in sentences if (s.given_draft is not None) == guided]
            queries = [self._constrained_query(s, with_terms, strict) for s in group]
            found = self._searcher.search(queries, self._repair_beam, scoring)
            stage = "search" if with_terms or guided else self.drafting_stage
            for sentence, query, outputs in zip(group, queries, found, strict=True):
                # The best output that is right in every way, or failing that the best.
                for tokens in [*outputs, outputs[0]]:
                    self._accept(sentence, tokens, query, stage)
                    if self.is_right(sentence, with_terms):
                        break

    def mend_placeholders(self, sentences: Sequence[Sentence]) -> None:
        self.search([s for s in sentences if not self.is_right(s, False)], with_terms=False)

    def wording(self, term: Term, text: str) -> str:
        """The term's target that the text holds, or else the preferred one."""
        return next((t for t in term.targets if self.matcher.find(t, text)), term.text)

    def affinities(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """For each sentence, how much its source alone calls for each of its terms."""
        queries = [self._query(Sentence(sentence.source)) for sentence in sentences]
        drafts = [best for best, *_ in self._searcher.search(queries, 1, GREEDY)]
        terms = [[self._encode_term(term.text) for term in s.terms] for s in sentences]
        chances = self._searcher.term_chances(queries, drafts, terms)
        return [[term.max(axis=0).mean() for term in own] for own in chances]

    def _constrained_query(self, sentence: Sentence, with_terms: bool, strict: bool) -> Query:
        query, patterns = self._query(sentence, repairing=True), self._patterns
        terms = sentence.terms if with_terms else []
        source, held = ("", []) if strict else (sentence.source, sentence.terms)
        signs = self.requirements.stray_signs(self.codec.source.prose(source), held)
        avoided = [patterns.pattern(sign, False) for sign in signs]
        for wording in self.requirements.forbidden(terms):
            avoided.append(patterns.pattern(wording, self.matcher.needs_boundaries))
        groups = [list(patterns.for_term(term, not strict)) for term in terms]
        draft = sentence.given_draft
        tokens = None if draft is None else self.codec.encode_draft(draft, query.slots)
        return replace(query, demand=Demand(groups, avoided), draft=tokens)

    def _accept(self, sentence: Sentence, tokens: list[int], query: Query, stage: Stage) -> None:
        sentence.text = self.codec.decode(tokens, query.slots)
        sentence.tokens, sentence.stage = tokens, stage
