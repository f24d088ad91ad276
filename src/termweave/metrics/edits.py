"""Aligning a draft with a post-edit, and telling the kind of each edit by rule."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from termweave.terms.proposals import differing_stretches

KINDS = (
    "punctuation",
    "case",
    "spelling",
    "word order",
    "names and numbers",
    "glossary term",
    "insertion",
    "deletion",
    "other word choice",
)
SPELLING_SIMILARITY = 0.75  # so a changed ending counts too


class WordEdit(NamedTuple):
    """An insertion has no `old` word, a deletion no `new` one, and a move has the same two."""

    place: int | None  # of the old word in the draft
    old: str
    new: str


class EditContext(NamedTuple):
    source: Collection[str]  # words
    glossary: Collection[str] = ()  # the words of the targets that the source calls for


def align(draft: Sequence[str], edited: Sequence[str]) -> list[WordEdit]:
    """Beyond the longest common subsequence: moves first, then the most similar words of a gap."""
    gaps = [
        (list(old), [edited[i] for i in new]) for old, new in differing_stretches(draft, edited)
    ]
    edits = []
    for (places, _), (_, words) in product(gaps, gaps):
        for place in list(places):
            if draft[place] in words:
                edits.append(_paired(draft, place, draft[place], places, words))
    for places, words in gaps:
        while places and words:
            pairs = product(places, words)
            place, word = max(pairs, key=lambda pair: _similarity(draft[pair[0]], pair[1]))
            edits.append(_paired(draft, place, word, places, words))
        edits += [WordEdit(place, draft[place], "") for place in places]
        edits += [WordEdit(None, "", word) for word in words]
    return edits


def kind_of(edit: WordEdit, context: EditContext) -> str:
    """The first rule that applies."""
    _, old, new = edit
    words = [word for word in (old, new) if word]
    rules = {
        "punctuation": not any(map(str.isalnum, old + new)),
        "word order": old == new,
        "case": old.lower() == new.lower(),
        "glossary term": any(word in context.glossary for word in words),
        "names and numbers": any(_is_name_or_number(word, context) for word in words),
        "insertion": not old,
        "deletion": not new,
        "spelling": _similarity(old, new) >= SPELLING_SIMILARITY,
    }
    return next((kind for kind, applies in rules.items() if applies), "other word choice")


def mended(needed: Sequence[WordEdit], made: Sequence[WordEdit]) -> list[WordEdit]:
    """The needed edits whose old word the system took out, and whose new word it put in."""
    removed, added = {edit.place for edit in made}, Counter(edit.new for edit in made)
    found = []
    for edit in needed:
        if (not edit.old or edit.place in removed) and (not edit.new or added[edit.new]):
            added[edit.new] -= 1
            found.append(edit)
    return found


def broken(needed: Sequence[WordEdit], made: Sequence[WordEdit]) -> list[WordEdit]:
    """The system's edits of words that were right, and its insertions that nobody wanted."""
    wrong, wanted = {edit.place for edit in needed}, {edit.new for edit in needed}
    return [e for e in made if (e.place not in wrong if e.old else e.new not in wanted)]


def _paired(
    draft: Sequence[str], place: int, word: str, places: list[int], words: list[str]
) -> WordEdit:
    places.remove(place)
    words.remove(word)
    return WordEdit(place, draft[place], word)


def _similarity(old: str, new: str) -> float:
    return Levenshtein.normalized_similarity(old.lower(), new.lower())


def _is_name_or_number(word: str, context: EditContext) -> bool:
    return any(map(str.isdigit, word)) or (word[0].isupper() and word in context.source)
