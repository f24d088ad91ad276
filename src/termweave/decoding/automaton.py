"""The term automaton: all patterns of all hypotheses, matched at once as arrays.

A sentence's patterns lie end to end on P positions. A hypothesis has one flag a position, set if
its text ends with the pattern up to there (the shift-and method). Repeated, nested, overlapping
and self-similar terms therefore need no special case.
"""

from collections.abc import Sequence

import numpy as np

from termweave.decoding.patterns import BOUNDARY, NOTHING, TEXT_START, Alphabet, Demand
from termweave.decoding.rules import Rule
from termweave.text.tokens import PAD

# In nats. It is finite, so that a required term outranks a wording to avoid.
AVOIDED_COST = 40.0

_POSITION = np.dtype(
    [
        ("symbol", np.int32),
        ("other_case", np.int32),
        ("token", np.int64),
        ("credit", np.float64),
        ("first", bool),
        ("last", bool),
        ("group", np.int64),  # 0 for what is avoided and for padding; terms count from 1
    ]
)
_PADDING = (NOTHING, NOTHING, PAD, 0.0, True, False, 0)


class TermAutomaton(Rule):
    def __init__(self, alphabet: Alphabet, demands: Sequence[Demand]) -> None:
        self._alphabet = alphabet
        rows = [_positions(demand) for demand in demands]
        width = max(1, *map(len, rows))
        table = np.array([row + [_PADDING] * (width - len(row)) for row in rows], dtype=_POSITION)
        self.given = {name: table[name].copy() for name in _POSITION.names or ()}
        self.given["is_boundary"] = table["symbol"] == BOUNDARY
        opens = table["first"] & np.isin(table["symbol"], (BOUNDARY, TEXT_START))
        self.state = {
            "matched": opens[:, None],
            "needed": (table["group"] > 0)[:, None],  # the positions of terms still missing
            "missing": np.array([[len(demand.groups)] for demand in demands]),
        }

    def suggest(self) -> np.ndarray:
        """The next token of each missing term; first, that of the term most nearly done."""
        given, matched = self.given, self.state["matched"]
        first = given["first"][:, None]
        is_next = _shifted(matched, first) & self.state["needed"] & (given["token"] != PAD)[:, None]
        tokens = np.where(is_next, given["token"][:, None], PAD)
        done = np.where(first, 0, np.roll(given["credit"], 1, axis=1)[:, None])
        furthest = np.where(is_next, done, -1).argmax(axis=2)[..., None]
        return np.concatenate([np.take_along_axis(tokens, furthest, axis=2), tokens], axis=2)

    def advance(self, tokens: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shape = tokens.shape
        sentence = np.arange(shape[0]).repeat(shape[1] * shape[2])
        matched, needed, missing = (
            array.repeat(shape[2], axis=1).reshape(tokens.size, *array.shape[2:])
            for array in (self.state["matched"], self.state["needed"], self.state["missing"])
        )
        alive = np.flatnonzero(scores > -np.inf)
        completed = self._read(tokens.ravel(), alive, sentence, matched)
        avoided = self._tick_off(completed, sentence, needed, missing)
        credit = np.zeros(tokens.size)
        candidate, position = _set_flags(matched & needed)
        np.maximum.at(credit, candidate, self.given["credit"][sentence[candidate], position])
        self.ahead = {
            "matched": matched.reshape(*shape, -1),
            "needed": needed.reshape(*shape, -1),
            "missing": missing.reshape(shape),
        }
        return scores - AVOIDED_COST * avoided.reshape(shape), (missing - credit).reshape(shape)

    def _read(
        self, tokens: np.ndarray, reading: np.ndarray, sentence: np.ndarray, matched: np.ndarray
    ) -> np.ndarray:
        """Feed the candidates their symbols, in place. Returns the patterns that they completed."""
        given, alphabet = self.given, self._alphabet
        passed = np.zeros_like(matched)
        for offset in range(alphabet.symbols.shape[1]):
            reading = reading[alphabet.lengths[tokens[reading]] > offset]
            if not len(reading):
                break
            rows, token = sentence[reading], tokens[reading]
            symbol = alphabet.symbols[token, offset, None]
            accepts = (given["symbol"][rows] == symbol) | (given["other_case"][rows] == symbol)
            accepts |= given["is_boundary"][rows] & alphabet.ends_word[token, offset, None]
            accepts &= _shifted(matched[reading], given["first"][rows])
            matched[reading] = accepts
            passed[reading] |= accepts
        return passed & given["last"][sentence]

    def _tick_off(
        self, completed: np.ndarray, sentence: np.ndarray, needed: np.ndarray, missing: np.ndarray
    ) -> np.ndarray:
        """Strike completed terms off, in place. Returns who wrote something to be avoided."""
        avoided = np.zeros(len(sentence), dtype=bool)
        candidate, position = _set_flags(completed)
        group = self.given["group"][sentence[candidate], position]
        avoided[candidate[group == 0]] = True
        is_new = needed[candidate, position]
        candidate, group = np.unique(np.stack([candidate[is_new], group[is_new]]), axis=1)
        np.subtract.at(missing, candidate, 1)
        hit, position = _set_flags(self.given["group"][sentence[candidate]] == group[:, None])
        needed[candidate[hit], position] = False
        return avoided


def _positions(demand: Demand) -> list[tuple[int | float, ...]]:
    return [
        (*step, index == 0, index == len(pattern) - 1, group)
        for group, patterns in enumerate([demand.avoided, *demand.groups])
        for pattern in patterns
        for index, step in enumerate(pattern)
    ]


def _shifted(matched: np.ndarray, first: np.ndarray) -> np.ndarray:
    """The positions that may match next: those after a match, and the first of each pattern."""
    return np.roll(matched, 1, axis=-1) | first


def _set_flags(flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`np.nonzero`, which is many times slower on two dimensions than on one."""
    return np.divmod(np.flatnonzero(flags), flags.shape[1])
