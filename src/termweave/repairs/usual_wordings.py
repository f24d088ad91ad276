"""Translating with the model's usual word in the place of a term that it would never choose.

A small model builds a worse sentence round a word that it has not seen in that sense. So it is
given its own word, which is then forbidden, and substitution puts the term in exactly that place.
"""

from collections.abc import Sequence
from dataclasses import replace

from termweave.backends.base import ScoringBackend
from termweave.decoding.scoring import GREEDY
from termweave.records import Segment
from termweave.terms.term import Term, required
from termweave.terms.violations import Checker
from termweave.terms.wording import is_function_word

# Log-probabilities of a wording as the translation of the source side alone.
UNUSUAL_BELOW, USUAL_ABOVE = -8.0, -3.0
MOST_REMEMBERED = 100_000


class UsualWordings:
    def __init__(self, backend: ScoringBackend) -> None:
        self._backend = backend
        self._usual: dict[tuple[str, str], str | None] = {}  # by source side and target

    def translate(self, segments: Sequence[Segment], checker: Checker, beam: int) -> list[Segment]:
        """Translate each segment, and return it with its usual wordings forbidden."""
        if len(self._usual) > MOST_REMEMBERED:
            self._usual.clear()
        self._learn({(t.source, t.text) for s in segments for t in required(s.terms) if t.source})
        pairs = [self._swapped(segment, checker) for segment in segments]
        texts = self._backend.draft([shown for shown, _ in pairs], beam)
        return [
            replace(strict, text=text, stage=self._backend.stage)
            for (_, strict), text in zip(pairs, texts, strict=True)
        ]

    def _swapped(self, segment: Segment, checker: Checker) -> tuple[Segment, Segment]:
        """Return the segment as the model is to see it, and as it is to be checked."""
        shown, strict = list(segment.terms), list(segment.terms)
        for number, term in enumerate(segment.terms):
            usual = None if term.optional else self._usual.get((term.source or "", term.text))
            is_mentioned = usual and checker.mentions(segment.source, segment.terms)[number]
            if usual and is_mentioned and not any(checker.occurrences("", usual, segment.terms)):
                shown[number] = Term(usual, term.source)
                strict[number] = replace(term, forbidden=(*term.forbidden, usual))
        return replace(segment, terms=tuple(shown)), replace(segment, terms=tuple(strict))

    def _learn(self, pairs: set[tuple[str, str]]) -> None:
        backend, new = self._backend, sorted(pairs - self._usual.keys())
        queries = {side: backend.query(Segment(side.lower()), inline=False) for side, _ in new}
        scores = backend.score_characters([(queries[side], target) for side, target in new])
        unusual = [pair for pair, own in zip(new, scores, strict=True) if own.sum() < UNUSUAL_BELOW]
        asked = [queries[side] for side, _ in unusual]
        words = [
            backend.codec.decode(best).strip("。. ")
            for best, *_ in backend.search(asked, 3, GREEDY)
        ]
        scores = backend.score_characters(list(zip(asked, words, strict=True)))
        self._usual |= dict.fromkeys(new)
        for pair, word, own in zip(unusual, words, scores, strict=True):
            if own.sum() > USUAL_ABOVE and self._is_translation(word, pair[0]):
                self._usual[pair] = word

    def _is_translation(self, word: str, side: str) -> bool:
        is_word = len(word) > 1 and word.replace(" ", "").replace("-", "").isalpha()
        return (
            is_word
            and word.lower() != side.lower()
            and not is_function_word(word, self._backend.target.language)
        )
