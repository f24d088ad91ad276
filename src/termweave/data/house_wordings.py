"""A test set for glossaries: terms with source sides, and one of them given an unusual wording."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any

from termweave.data.alignment import Alignment
from termweave.data.segment import read_words
from termweave.files import StrPath, write_lines
from termweave.terms.aligned_sampling import AlignedPair, AlignedSampler, with_swaps

MOST_TERMS, DRAWS = 3, 5


def write_house_set(
    words: tuple[StrPath, StrPath], aligned: StrPath, languages: tuple[str, str], output: StrPath
) -> None:
    """Write a record for each sentence in which a term's wording can be swapped for another's.

    A record has `source`, `reference` and `terms`, and the same after the swap under
    `house_reference` and `house_terms`. `usual` is the wording that was swapped out.
    """
    links, sides = Alignment(aligned).links, zip(*map(read_words, words), strict=True)
    pairs = [
        AlignedPair(source.words, target, links[i]) for i, (source, target) in enumerate(sides)
    ]
    sampler = AlignedSampler(pairs, *languages)
    records = (next(_records(pair, sampler), None) for pair in pairs)
    write_lines(output, (json.dumps(record, ensure_ascii=False) for record in records if record))


def _records(pair: AlignedPair, sampler: AlignedSampler) -> Iterator[dict[str, Any]]:
    source, reference = "".join(pair.source).strip(), "".join(pair.target.words).strip()
    rng = Random(source)
    for terms in filter(None, (sampler.draw(pair, MOST_TERMS, rng) for _ in range(DRAWS))):
        usual, house = terms[0], sampler.swapped(terms[0], rng)
        swapped = with_swaps(pair, [house])
        # The usual wording must be gone for good, or a right translation would seem to keep it.
        is_gone = house != usual and usual.target.lower() not in swapped.lower()
        if is_gone and house.target not in reference:
            yield {
                "source": source,
                "reference": reference,
                "terms": {term.source: term.target for term in terms},
                "house_reference": swapped,
                "house_terms": {term.source: term.target for term in (house, *terms[1:])},
                "usual": usual.target,
            }
