"""What a model makes of a term's source side alone."""

from collections.abc import Iterable

from termweave.backends.base import ScoringBackend
from termweave.decoding.query import Query
from termweave.decoding.scoring import GREEDY
from termweave.records import Segment
from termweave.terms.wording import is_function_word

BEAM = 3
MOST_REMEMBERED = 100_000


class Glosses:
    """Remembers its answers, since a glossary asks for the same ones again and again."""

    def __init__(self, backend: ScoringBackend) -> None:
        self._backend, self._known = backend, dict[str, str | None]()

    def __call__(self, sides: Iterable[str]) -> dict[str, str | None]:
        """Translate each source side. One that gives no content word or phrase gets None."""
        if len(self._known) > MOST_REMEMBERED:
            self._known.clear()
        backend, wanted = self._backend, set(sides)
        new = sorted({side.lower() for side in wanted} - self._known.keys())
        found = backend.search(list(map(self.query, new)), BEAM, GREEDY)
        for side, (best, *_) in zip(new, found, strict=True):
            word = backend.codec.decode(best).strip("。. ")
            self._known[side] = word if self._is_content(word) else None
        return {side: self._known[side.lower()] for side in wanted}

    def query(self, side: str) -> Query:
        return self._backend.query(Segment(side.lower()), inline=False)

    def _is_content(self, word: str) -> bool:
        is_word = len(word) > 1 and word.replace(" ", "").replace("-", "").isalpha()
        return is_word and not is_function_word(word, self._backend.target.language)
