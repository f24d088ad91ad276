"""Cutting a record into the pieces that are translated one by one, and joining them again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import regex

from termweave.text.languages import is_word_character, uses_spaces
from termweave.text.placeholders import tag_pairs
from termweave.text.sentences import split_sentences
from termweave.text.words import WordSplitter

# Inside a line these are spaces: passed on, they would shift lines for some readers.
_ODD_BREAK = regex.compile(r"[\v\f\x1c-\x1e\x85\u2028\u2029]|\r(?!\n)")
_SPACING = regex.compile(r"[\n\t]")
_BLOCK_TAG = regex.compile(r"(?i)</?(?:p|br|hr|div|h[1-6]|[uod]l|li|d[td]|table|t[rdh])[\s/>]")
_CLAUSE_ENDS = tuple(",;:、，；：")


class Piece(NamedTuple):
    text: str
    after: str  # the whitespace and layout that follow it


def cut(
    text: str,
    splitter: WordSplitter,
    fits: Callable[[str], bool] = lambda _: True,
    whole: Iterable[tuple[int, int]] = (),
) -> tuple[str, list[Piece]]:
    """Return what stands before the first sentence, and the sentences: at least one.

    A sentence that `fits` refuses is cut further. No cut falls inside a span of `whole`.
    """
    text = _ODD_BREAK.sub(" ", text)
    spans: list[tuple[int, int]] = []
    inside = {index for start, end in whole for index in range(start + 1, end)}
    for position, end in _between_layout(text, splitter):
        for sentence in split_sentences(text[position:end], splitter.language):
            for part in _fitting(sentence, splitter, fits):
                start = spans.pop()[0] if spans and position in inside else position
                spans.append((start, position + len(part.rstrip())))
                position += len(part)
    spans = spans or [(len(text), len(text))]
    following = [*(start for start, _ in spans[1:]), len(text)]
    pieces = [Piece(text[a:b], text[b:c]) for (a, b), c in zip(spans, following, strict=True)]
    return text[: spans[0][0]], pieces


def join(lead: str, pieces: Sequence[Piece], language: str) -> str:
    """Layout and outer whitespace stay; the space between two sentences is the language's."""
    parts = [lead]
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        if following is None or piece.after.strip() or _SPACING.search(piece.after):
            gap = piece.after
        else:
            edges = piece.text[-1:] + following.text[:1]
            touching = edges.isascii() or all(map(is_word_character, edges))
            gap = " " * (uses_spaces(language) or touching)
        parts += [piece.text, gap]
    return "".join(parts)


def _between_layout(text: str, splitter: WordSplitter) -> Iterator[tuple[int, int]]:
    """The stretches between line breaks, tabs, block tags and tags that wrap the whole text."""
    placeholders = splitter.placeholders(text)
    inside = {index for p in placeholders for index in range(p.start, p.end)}
    layout = {match.span() for match in _SPACING.finditer(text) if match.start() not in inside}
    layout |= {(p.start, p.end) for p in placeholders if _BLOCK_TAG.match(p.text)}
    first, last = 0, len(text)
    for opening, closing in sorted(tag_pairs(placeholders)):
        start, end = placeholders[opening], placeholders[closing]
        if text[first : start.start].strip() or text[end.end : last].strip():
            break
        layout |= {(start.start, start.end), (end.start, end.end)}
        first, last = start.end, end.start
    position = 0
    for layout_start, layout_end in [*sorted(layout), (len(text), len(text))]:
        if stretch := text[position:layout_start].lstrip():
            yield layout_start - len(stretch), layout_start
        position = layout_end


def _fitting(text: str, splitter: WordSplitter, fits: Callable[[str], bool]) -> Iterator[str]:
    """Halve the text until its parts fit, after a clause if one ends near the middle."""
    body = text.rstrip()
    if len(body) < 2 or fits(body):
        yield text
        return
    ends = list(accumulate(map(len, splitter.split(body))))[:-1] or [len(body) // 2]
    clause_bonus = len(body) / 4
    middle = min(
        ends,
        key=lambda i: abs(i - len(body) / 2) - clause_bonus * body.endswith(_CLAUSE_ENDS, 0, i),
    )
    middle = len(body) - len(body[middle:].lstrip())
    yield from _fitting(text[:middle], splitter, fits)
    yield from _fitting(text[middle:], splitter, fits)
