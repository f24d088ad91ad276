"""Writing a Japanese term in the place of a competing word."""

from termweave.morphology.japanese import Japanese
from termweave.repairs.candidates.base import Candidates
from termweave.terms.inflection import Span


class JapaneseCandidates(Candidates):
    _words: Japanese

    def may_compete(self, text: str, span: Span, wording: str) -> bool:
        """A particle at either end belongs to the sentence, unless the term has one there too."""
        old = [own for own in self._words.tokens(text) if own.start < span[1] and span[0] < own.end]
        new = self._words.tokens(wording)
        return not any(
            old[edge].is_particle and not new[edge].is_particle for edge in (0, -1) if old and new
        )
