"""The constraint for terms: an automaton for each sentence, built as its states are reached."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, compress

import numpy as np

from termweave.arrays import pad_array
from termweave.decoding.constraints import Constraint
from termweave.decoding.patterns import (
    AFTER_MARK,
    AFTER_SPACE,
    AT_START,
    AVOIDED,
    Pattern,
    Position,
    Requirement,
    Trie,
)
from termweave.text.codec import Codec
from termweave.text.tokens import EOS, FIELD_SLOTS, FIRST_BYTE, FIRST_SLOT, PAD

# In nats. It is finite, so that a required term outranks a wording to avoid.
AVOIDED_COST = 40.0
# The share of a term that counts as done: its first token is by far the hardest to place.
CREDIT_FOR_BEGINNING, CREDIT_FOR_TEXT, CREDIT_FOR_SPACE = 0.5, 0.49, 5e-5


class Speller:
    """Converts between a model's tokens and the bytes that the automaton reads."""

    def __init__(self, codec: Codec) -> None:
        self._codec, self.is_spaced = codec, bool(codec.space)
        self._tokens = {text: token for token, text in enumerate(codec.vocabulary.spellings)}
        self._longest, self.space = max(map(len, self._tokens)), self._tokens[b" "]
        # The end and a tag end a word. A field may end in a letter, so it reads as one.
        self.spellings = list(codec.vocabulary.spellings)
        self.spellings[FIRST_SLOT:FIRST_BYTE] = [b"\n"] * (FIRST_BYTE - FIRST_SLOT)
        self.spellings[FIRST_SLOT : FIRST_SLOT + FIELD_SLOTS] = ["ʬ".encode()] * FIELD_SLOTS
        self.spellings[EOS] = b"\n"
        self.tokens_from = lru_cache(20_000)(self._tokens_from)

    def _tokens_from(self, text: str) -> list[int]:
        """List the token that goes on with `text` from each byte; last, the one that begins it."""
        tokens, encoded = self._codec.encode_target(text), text.encode()
        lengths = (len(self._codec.vocabulary.spellings[token]) for token in tokens)
        usual = dict(zip(accumulate(lengths, initial=-self.is_spaced), tokens, strict=False))
        rest = (usual.get(i) or self._longest_token(encoded[i:]) for i in range(len(encoded)))
        return [*rest, self.space, tokens[0]]

    def _longest_token(self, text: bytes) -> int:
        prefixes = (text[:size] for size in range(min(len(text), self._longest), 0, -1))
        return next(self._tokens[prefix] for prefix in prefixes if prefix in self._tokens)


class Automaton:
    """Follows one sentence's terms."""

    def __init__(
        self,
        speller: Speller,
        required: Sequence[Requirement],
        avoided: Sequence[Pattern],
        ignores_case: bool = False,
    ) -> None:
        self.speller, self.required = speller, required
        self._trie = Trie(required, avoided, ignores_case)
        self._reads: dict[tuple[Position, int], tuple[Position, list[int]]] = {}
        self._states: dict[tuple[Position, tuple[int, ...]], State] = {}
        self._openings: dict[tuple[tuple[int, ...], int], list[int]] = {}

    def state(self, position: Position, missing: tuple[int, ...]) -> "State":
        key = position, missing
        return self._states.get(key) or self._states.setdefault(key, State(self, *key))

    def wanted_tokens(self) -> set[int]:
        """Return the tokens with which the required patterns are usually written."""
        patterns = (pattern for own in self.required for pattern in own.patterns)
        return {token for own in patterns for token in self.speller.tokens_from(own.text)}

    def read(self, position: Position, token: int) -> tuple[Position, list[int]]:
        if (key := (position, token)) not in self._reads:
            self._reads[key] = self._trie.read(position, self.speller.spellings[token])
        return self._reads[key]

    def openings(self, missing: tuple[int, ...], context: int) -> list[int]:
        """List the tokens that begin a missing term. Many states ask for the same list."""
        if (key := (missing, context)) not in self._openings:
            patterns = (p for own in compress(self.required, missing) for p in own.patterns)
            tokens = (token for own in patterns for token in self._first_tokens(own, context))
            self._openings[key] = list(dict.fromkeys(tokens))
        return self._openings[key]

    def _first_tokens(self, pattern: Pattern, context: int) -> list[int]:
        speller = self.speller
        tokens = speller.tokens_from(pattern.text)
        if context < pattern.context:
            return (
                [] if pattern.opens_text else [tokens[-1] if speller.is_spaced else speller.space]
            )
        if context == AFTER_SPACE or not speller.is_spaced:
            return tokens[:1]
        if context == AT_START and tokens[-1] == speller.space:
            return [tokens[0], tokens[-1]]  # a space would leave the output at its start
        return [tokens[-1], tokens[0]] if context == AFTER_MARK else tokens[-1:]


class State(dict[int, tuple["State", float]]):
    """A position and the matches still missing. It maps a token to the next state and its cost."""

    def __init__(self, automaton: Automaton, position: Position, missing: tuple[int, ...]) -> None:
        self._automaton, self._position, self.missing = automaton, position, missing
        self._begun = sorted(self._begun_matches(), key=lambda match: -match[0])
        spaced = CREDIT_FOR_SPACE * (position.context == AFTER_SPACE and any(missing))
        self.work_left = sum(missing) - (self._begun[0][0] if self._begun else spaced)

    def __bool__(self) -> bool:
        return True

    def __missing__(self, token: int) -> tuple["State", float]:
        position, matched = self._automaton.read(self._position, token)
        missing = self.missing
        if matched:
            missing = tuple(max(0, n - matched.count(group)) for group, n in enumerate(missing))
        self[token] = self._automaton.state(position, missing), AVOIDED_COST * (AVOIDED in matched)
        return self[token]

    def _begun_matches(self) -> Iterator[tuple[float, int]]:
        """Yield the credit and the next token of each missing pattern that the output has begun."""
        for node, counted in self._position.threads:
            for group, pattern in node.leads_to:
                if group != AVOIDED and self.missing[group] and group not in counted:
                    tokens = self._automaton.speller.tokens_from(pattern.text)
                    share = node.depth / (len(tokens) - 2)
                    yield CREDIT_FOR_BEGINNING + CREDIT_FOR_TEXT * share, tokens[node.depth]

    @cached_property
    def suggestions(self) -> list[int]:
        """The tokens that go on with a missing term, the most nearly done first, or begin one."""
        openings = self._automaton.openings(self.missing, self._position.context)
        return list(dict.fromkeys([*(token for _, token in self._begun), *openings]))


class TermConstraint(Constraint):
    """Asks for the required patterns of each sentence, and charges for the avoided ones."""

    def __init__(self, automata: Sequence[Automaton]) -> None:
        first = (a.state(Position(), tuple(own.times for own in a.required)) for a in automata)
        self.given, self.state = {}, {"state": np.fromiter(first, object)[:, None]}

    def suggest(self) -> np.ndarray:
        states = self.state["state"]
        return pad_array([state.suggestions for state in states.flat], PAD).reshape(
            *states.shape, -1
        )

    def advance(self, tokens: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        states = self.state["state"][..., None].repeat(tokens.shape[2], axis=2)
        alive, costs, work_left = scores > -np.inf, np.zeros(tokens.shape), np.zeros(tokens.shape)
        moves = list(map(State.__getitem__, states[alive], tokens[alive].tolist()))
        states[alive] = np.fromiter((state for state, _ in moves), object, len(moves))
        costs[alive], work_left[alive] = [c for _, c in moves], [s.work_left for s, _ in moves]
        self.ahead = {"state": states}
        return scores - costs, work_left
