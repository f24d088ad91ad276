"""Following a sentence's terms through its output, byte by byte.

Bytes make a term count however it is cut into tokens, even where a token holds half a character.
The patterns share a trie. A hypothesis follows every match that it has begun, so repeated, nested
and overlapping terms need no special case.
"""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from termweave.text.languages import is_word_character

# What precedes a position. A pattern names the least that it needs, and a later one includes it.
IN_WORD, AFTER_MARK, AFTER_SPACE, AT_START = range(4)
AVOIDED = -1  # the group of the patterns to avoid
HEAD = 3  # characters of a pattern that are looked for before a token is read byte by byte


class Pattern(NamedTuple):
    text: str
    whole_word: bool = False  # no letter or digit may touch it
    opens_text: bool = False

    @property
    def context(self) -> int:
        """What must precede it."""
        if self.opens_text:
            return AT_START
        return AFTER_MARK if self.whole_word and is_word_character(self.text[0]) else IN_WORD


class Requirement(NamedTuple):
    """Asks for `times` matches, each of any one of the patterns."""

    patterns: Sequence[Pattern]
    times: int = 1


@dataclass(eq=False)
class Node:
    depth: int = 0
    children: dict[int, "Node"] = field(default_factory=dict)
    leads_to: list[tuple[int, Pattern]] = field(default_factory=list)  # with the group of each
    # The groups that end here: at once, and if the word ends too.
    ends: set[int] = field(default_factory=set)
    ends_with_word: set[int] = field(default_factory=set)

    @property
    def goes_on(self) -> bool:
        return bool(self.children or self.ends_with_word)

    def may_enclose(self, length: int) -> bool:
        """Tell whether a required match could grow from here round the last `length` bytes."""
        return self.depth >= length and self.leads_to[0][0] != AVOIDED  # those are added last


class Thread(NamedTuple):
    """A match that has begun."""

    node: Node
    counted: frozenset[int] = frozenset()  # groups that it has matched already


class Position(NamedTuple):
    """All that the automaton remembers of an output."""

    threads: tuple[Thread, ...] = ()
    context: int = AT_START
    pending: bytes = b""  # the bytes of an unfinished character
    before_pending: tuple[Thread, ...] = ()  # the threads that may end if it is not a letter
    # Bytes back to the start of an avoided wording, while a required match may yet enclose it.
    avoided: int = 0


class Trie:
    def __init__(
        self, required: Sequence[Requirement], avoided: Sequence[Pattern], ignores_case: bool
    ) -> None:
        self._ignores_case = ignores_case
        self._roots: dict[int, Node] = {}
        groups = [*enumerate(own.patterns for own in required), (AVOIDED, avoided)]
        for group, pattern in ((group, p) for group, patterns in groups for p in patterns):
            node = self._roots.setdefault(pattern.context, Node())
            for byte in self._folded(pattern.text.encode()):
                node = node.children.get(byte) or node.children.setdefault(
                    byte, Node(node.depth + 1)
                )
                node.leads_to.append((group, pattern))
            bounded = pattern.whole_word and is_word_character(pattern.text[-1])
            (node.ends_with_word if bounded else node.ends).add(group)
        # Whole characters: a pattern's first byte alone would begin half of Japanese.
        texts = {p.text for _, patterns in groups for p in patterns}
        heads = {self._folded(text[:HEAD].encode()) for text in texts}
        self._has_head = re.compile(b"|".join(map(re.escape, heads)) or b"(?!)").search
        starts = (text[:size] for text in texts for size in range(1, HEAD))
        self._shorter_heads = tuple({self._folded(own.encode()) for own in starts})

    def read(self, position: Position, text: bytes) -> tuple[Position, list[int]]:
        """Return the position after `text`, and the group of each match that it completed."""
        matched: list[int] = []
        text = self._folded(text)
        if self._is_unrelated(position, text) and (context := _context_after(text)) is not None:
            return Position(context=context), matched  # as for most tokens
        for byte in text:
            position = self._read_byte(position, byte, matched)
        return position, matched

    def _is_unrelated(self, position: Position, text: bytes) -> bool:
        """Tell whether `text` surely goes on with no match, ends none and begins none."""
        if position.pending or position.avoided or not text:
            return False
        for node, _ in position.threads:
            if node.ends_with_word or text[0] in node.children:
                return False
        return not (text.endswith(self._shorter_heads) or self._has_head(text))

    def _read_byte(self, position: Position, byte: int, matched: list[int]) -> Position:
        threads, context, pending, waiting, avoided = position
        if not pending:
            waiting, roots = threads, self._roots.items()
            threads += tuple(Thread(n) for c, n in roots if c <= context and byte in n.children)
        pending += bytes([byte])
        kind = _character_kind(pending)
        if threads or waiting:
            moved = [Thread(n.children[byte], own) for n, own in threads if byte in n.children]
            ends = [(node.ends, counted, node.depth) for node, counted in moved]
            if kind not in (None, IN_WORD):
                ends += [(n.ends_with_word, own, n.depth + len(pending)) for n, own in waiting]
            ended = [(group, length) for own, _, length in ends for group in own]
            groups = {group for own, counted, _ in ends for group in own - counted} - {AVOIDED}
            threads = tuple(Thread(n, own | groups) for n, own in moved if n.goes_on)
            avoided = _unexcused(avoided and avoided + 1, ended)
            matched += groups
        if avoided and not any(node.may_enclose(avoided) for node, _ in threads):
            matched.append(AVOIDED)
            avoided = 0
        if kind is None:
            return Position(threads, context, pending, waiting, avoided)
        is_blank = (context, kind) == (AT_START, AFTER_SPACE)
        return Position(threads, AT_START if is_blank else kind, avoided=avoided)

    def _folded(self, text: bytes) -> bytes:
        return text.lower() if self._ignores_case else text


def _unexcused(avoided: int, ended: list[tuple[int, int]]) -> int:
    """A required match excuses an avoided wording inside it, as サーバー does サーバ."""
    avoided = max([avoided, *(length for group, length in ended if group == AVOIDED)])
    is_enclosed = any(length >= avoided for group, length in ended if group != AVOIDED)
    return 0 if is_enclosed else avoided


@cache
def _context_after(text: bytes) -> int | None:
    """Return the context after whole characters, or None if it depends on what came before."""
    characters = text.decode(errors="replace")
    if "\ufffd" in characters or not characters.strip(" "):
        return None
    return _character_kind(characters[-1].encode())


@cache
def _character_kind(encoded: bytes) -> int | None:
    """Return the context after one character, or None while its bytes are incomplete."""
    character = codecs.getincrementaldecoder("utf-8")("replace").decode(encoded)[-1:]
    if not character:
        return None
    return (
        IN_WORD if is_word_character(character) else AFTER_SPACE if character == " " else AFTER_MARK
    )
