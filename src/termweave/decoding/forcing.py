"""Scoring given outputs in one pass. Outputs for one input share the work on their common start."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from termweave.arrays import batches_by_length, pad_array
from termweave.decoding.stepper import encode
from termweave.runtime.runner import NO_ENTRY, Runner, StepInputs

Tokens = Sequence[int]
MOST_NODES = 256  # past them, attention costs more than sharing saves


@dataclass
class PrefixTree:
    """The prefixes of some outputs for one input. The decoder reads a token for each node."""

    inputs: Tokens
    tokens: list[int] = field(default_factory=list)
    ancestors: list[list[int]] = field(default_factory=list)  # of each node, and itself
    wanted: list[list[int]] = field(default_factory=list)  # tokens to score after each node
    _nodes: dict[tuple[int, int], int] = field(default_factory=dict)

    def add(self, tokens: Tokens) -> list[int]:
        """Return the node of each token."""
        path: list[int] = []
        for token in tokens:
            path.append(self._nodes.setdefault((path[-1] if path else -1, token), len(self.tokens)))
            if path[-1] == len(self.tokens):
                self.tokens.append(token)
                self.ancestors.append(path[:])
                self.wanted.append([])
        return path

    def want(self, node: int, token: int) -> int:
        """Return the column that will have the token's probability."""
        if token not in (wanted := self.wanted[node]):
            wanted.append(token)
        return wanted.index(token)


@dataclass(frozen=True)
class Forcing:
    """Tokens are the network's own. A batch has at most `size` nodes or input tokens."""

    runner: Runner
    start: Tokens
    size: int

    def token_probs(self, inputs: Sequence[Tokens], outputs: Sequence[Tokens]) -> list[np.ndarray]:
        """Give the probability of each token of each output, after those before it."""
        trees: list[PrefixTree] = []
        latest: dict[tuple[int, ...], int] = {}
        places = []
        for own, output in zip(map(tuple, inputs), outputs, strict=True):
            if own not in latest or len(trees[latest[own]].tokens) > MOST_NODES:
                latest[own] = len(trees)
                trees.append(PrefixTree(own))
            tree = trees[latest[own]]
            nodes = tree.add([*self.start, *output[:-1]])[len(self.start) - 1 :]
            places.append((latest[own], nodes, list(map(tree.want, nodes, output))))
        probs = dict(self._run(trees))
        return [probs[tree][nodes, columns] for tree, nodes, columns in places]

    def probs_anywhere(
        self, inputs: Sequence[Tokens], outputs: Sequence[Tokens], wanted: Sequence[list[int]]
    ) -> list[np.ndarray]:
        """Give [output length + 1, wanted]: each wanted token's probability at each place."""
        trees = list(map(PrefixTree, inputs))
        for tree, output, own in zip(trees, outputs, wanted, strict=True):
            tree.wanted = [own] * len(tree.add([*self.start, *output]))
        probs = dict(self._run(trees))
        return [probs[i][len(self.start) - 1 : len(tree.tokens)] for i, tree in enumerate(trees)]

    def _run(self, trees: Sequence[PrefixTree]) -> Iterator[tuple[int, np.ndarray]]:
        sizes = [max(len(tree.tokens), len(tree.inputs) // 2) for tree in trees]
        for indices in batches_by_length(sizes, self.size):
            batch = [trees[index] for index in indices]
            state = encode(self.runner, [tree.inputs for tree in batch])
            inputs = _step_inputs(batch)
            state.add_entries(inputs.tokens.shape[1])
            found = state.step(inputs, 1)
            yield from zip(indices, found.wanted_probs, strict=True)


def _step_inputs(batch: Sequence[PrefixTree]) -> StepInputs:
    tokens = pad_array([tree.tokens for tree in batch])
    positions = pad_array([[len(own) - 1 for own in tree.ancestors] for tree in batch])
    size = tokens.shape[1]
    visible = np.tile(np.eye(size, dtype=bool), (len(batch), 1, 1))
    for row, tree in enumerate(batch):
        ancestors = pad_array(tree.ancestors, 0)  # all descend from the first node
        visible[row, np.arange(len(ancestors))[:, None], ancestors] = True
    padded = (own for tree in batch for own in [*tree.wanted, *[[]] * (size - len(tree.wanted))])
    wanted = pad_array(list(padded)).reshape(*tokens.shape, -1)
    entries = pad_array([range(len(tree.tokens)) for tree in batch], NO_ENTRY)
    return StepInputs(tokens, positions, entries, tokens, positions, visible, wanted)
