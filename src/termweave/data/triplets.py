"""Post-editing triplets: sources, drafts and post-edits, in parallel files."""

from collections.abc import Sequence

from termweave.errors import InputError
from termweave.files import StrPath, read_in_step, write_lines


def read_columns(paths: Sequence[StrPath]) -> list[list[str]]:
    """The lines of each file, without the empty ones at the end."""
    rows = [[line.strip() for line in row] for row in read_in_step(paths)]
    while rows and not any(rows[-1]):
        rows.pop()
    if not rows:
        raise InputError("holds no sentence", paths[0])
    return list(map(list, zip(*rows, strict=True)))


def copy_columns(paths: Sequence[StrPath], outputs: Sequence[StrPath]) -> None:
    """The last files are written, so that a column can be checked against others."""
    for output, lines in zip(outputs, read_columns(paths)[-len(outputs) :], strict=True):
        write_lines(output, lines)
