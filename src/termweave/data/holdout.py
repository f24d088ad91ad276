"""Taking dev and test sets out of a corpus that comes without them."""

import heapq
from collections.abc import Iterable, Iterator, Sequence

from termweave.config.corpus import FilterSettings, HoldOut
from termweave.data.filtering import is_overlong
from termweave.data.pairs import Pair, fingerprint, read_pairs
from termweave.errors import InputError
from termweave.files import StrPath
from termweave.text.languages import uses_spaces

# Candidates drawn for each pair wanted, since one that repeats another's side is passed over.
SPARE_FACTOR = 20
# For each pair of dev: the pairs of the corpus, and those that are long enough, at the least.
PAIRS_PER_HELD_OUT, CANDIDATES_PER_HELD_OUT = 20, 4


def hold_out(
    corpus: StrPath, split: str, languages: Sequence[str], settings: HoldOut, limits: FilterSettings
) -> list[Pair]:
    """The dev or test set. Pairs are ranked by a hash, so the corpus's order doesn't matter."""
    wanted = 2 * settings.pairs
    chosen = _candidates(corpus, languages, settings, limits)[:wanted]
    if len(chosen) < wanted:
        raise InputError(
            f"dev and test need {wanted:,} distinct pairs of {settings.min_words} words or more, "
            f"and the corpus gives {len(chosen):,}; lower corpus.hold_out.pairs or min_words"
        )
    return chosen[0::2] if split == "dev" else chosen[1::2]


def fitted(
    corpus: StrPath, languages: Sequence[str], settings: HoldOut, limits: FilterSettings
) -> HoldOut:
    """Lower what `settings` leaves unset, so that a small corpus keeps most of its sentences."""
    given, size = settings.model_fields_set, sum(1 for _ in read_pairs(corpus))
    pairs = settings.pairs if "pairs" in given else min(settings.pairs, size // PAIRS_PER_HELD_OUT)
    shortest = settings.min_words if "min_words" in given else 1
    for min_words in range(settings.min_words, shortest - 1, -1):
        tried = HoldOut(pairs=max(pairs, 1), min_words=min_words)
        offered = len(_candidates(corpus, languages, tried, limits)) // CANDIDATES_PER_HELD_OUT
        if offered >= tried.pairs:
            return tried
    if "pairs" in given:
        return tried
    return HoldOut(pairs=max(offered, 1), min_words=shortest)


def _candidates(
    corpus: StrPath, languages: Sequence[str], settings: HoldOut, limits: FilterSettings
) -> list[Pair]:
    sentences = (
        pair
        for pair in read_pairs(corpus)
        if _is_sentence(pair, languages, settings) and not is_overlong(pair, languages, limits)
    )
    most = SPARE_FACTOR * 2 * settings.pairs
    ranked = heapq.nsmallest(most, sentences, key=lambda p: (fingerprint(p.first), p.second))
    return list(_with_new_sides(ranked))


def _is_sentence(pair: Pair, languages: Sequence[str], settings: HoldOut) -> bool:
    return pair.first != pair.second and all(
        len(side.split()) >= (settings.min_words if uses_spaces(language) else 1)
        for side, language in zip(pair.sides, languages, strict=True)
    )


def _with_new_sides(pairs: Iterable[Pair]) -> Iterator[Pair]:
    seen: set[str] = set()
    for pair in pairs:
        sides = {side.casefold() for side in pair.sides}
        if seen.isdisjoint(sides):
            seen |= sides
            yield pair
