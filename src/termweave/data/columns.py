"""Columns: lists of integer sequences on disk, written as a stream and read through a map."""

import shutil
from array import array
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from termweave.files import StrPath, atomic_path

PARTS = ("values", "lengths")
Packed = tuple[Any, Any]  # buffers of 32-bit integers, one for each part


class Column:
    """`<name>.values` holds the sequences end to end, and `<name>.lengths` their lengths."""

    def __init__(self, folder: StrPath, name: str) -> None:
        self.lengths = np.fromfile(Path(folder, f"{name}.lengths"), dtype=np.int32)
        self._starts = np.concatenate([[0], np.cumsum(self.lengths)])
        self.values = np.empty(0, dtype=np.int32)
        if self._starts[-1]:  # an empty file cannot be mapped
            self.values = np.asarray(np.memmap(Path(folder, f"{name}.values"), np.int32, "r"))

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> list[int]:
        return self.values[self._starts[index] : self._starts[index + 1]].tolist()


def write_columns(
    folder: Path, names: Sequence[str], rows: Iterable[Sequence[Sequence[int]]]
) -> None:
    """Each row holds one sequence for each name."""
    blocks = ([(array("i", iter(own)), array("i", [len(own)])) for own in row] for row in rows)
    write_blocks(folder, names, blocks)


def write_blocks(folder: Path, names: Sequence[str], blocks: Iterable[Sequence[Packed]]) -> None:
    """Each block holds some rows: their values and their lengths for each name."""
    folder.mkdir(exist_ok=True)
    with ExitStack() as stack:
        files = [
            stack.enter_context((folder / f"{name}.{part}").open("wb"))
            for name in names
            for part in PARTS
        ]
        for block in blocks:
            for file, numbers in zip(files, chain.from_iterable(block), strict=True):
                file.write(numbers)


def merge_shards(shard_dirs: Sequence[StrPath], output_dir: StrPath) -> None:
    """Join folders of the same columns, in order."""
    with atomic_path(output_dir) as partial:
        partial.mkdir()
        for name in (file.name for part in PARTS for file in Path(shard_dirs[0]).glob(f"*.{part}")):
            with (partial / name).open("wb") as merged:
                for shard in shard_dirs:
                    with Path(shard, name).open("rb") as stream:
                        shutil.copyfileobj(stream, merged)
