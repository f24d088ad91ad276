"""Parallel corpora as tables, as a file for each language, and in ASPEC's layout."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence

from termweave.errors import InputError
from termweave.files import StrPath, read_in_step, read_lines
from termweave.formats.language_names import best_matches, language_called
from termweave.formats.tables import HEADER_LINES, stream_delimited

# The two sides, in the order of the languages asked for, and the alignment score.
Row = tuple[str, str, float]

_ASPEC_CATEGORY_TAG = re.compile(r"(?<=.)［[０-９．]+］$")


def read_parallel(first: StrPath, second: StrPath) -> Iterator[Row]:
    return ((one, other, 0.0) for one, other in read_in_step([first, second]))


def read_aspec(path: StrPath, scored: bool) -> Iterator[Row]:
    """English, Japanese and the score, which only the training files have."""
    layout = ["score"] * scored + ["doc", "sentence", "ja", "en"]
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        fields = [field.strip() for field in line.split("|||", len(layout) - 1)]
        if len(fields) != len(layout) or "|||" in fields[-1]:
            cause = f"expected `{' ||| '.join(layout)}`, found {line.count('|||') + 1} fields"
            raise InputError(cause, path, number)
        score = _score(fields[0], path, number) if scored else 0.0
        yield fields[-1], _ASPEC_CATEGORY_TAG.sub("", fields[-2]), score


def read_table(
    path: StrPath, languages: Sequence[str], needs_scores: bool = False
) -> Iterator[Row]:
    """A TSV or CSV whose header names a column for each language, and perhaps one `score`.

    A score that is no number is an error with `needs_scores`, and else the lowest.
    """
    rows = stream_delimited(path, lambda cells: all(_language_columns(cells, languages)))
    header, columns = _find_header(rows, path, languages)
    names = [cell.strip().lower() for cell in header]
    score = names.index("score") if "score" in names else None
    for number, cells in rows:
        if not "".join(cells).strip():
            continue
        if len(cells) <= max(columns) or "".join(cells[len(header) :]).strip():
            cause = f"the header has {len(header)} cells, this line {len(cells)}"
            raise InputError(cause, path, number)
        first, second = (cells[column] for column in columns)
        text = "0" if score is None else "".join(cells[score : score + 1])
        yield first, second, _score(text, path, number, needs_scores)


def _find_header(
    rows: Iterator[tuple[int, list[str]]], path: StrPath, languages: Sequence[str]
) -> tuple[list[str], list[int]]:
    both = " and ".join(languages)
    for number, cells in itertools.islice(rows, HEADER_LINES):
        found = _language_columns(cells, languages)
        if not all(found):
            continue
        columns = [column for matches in found for column in matches]
        if len(columns) != 2 or columns[0] == columns[1]:
            raise InputError(f"the header needs exactly one column each for {both}", path, number)
        return cells, columns
    raise InputError(f"no header names the columns {both}", path, 1)


def _language_columns(cells: list[str], languages: Sequence[str]) -> list[list[int]]:
    codes = [language_called(cell, tuple(languages)) or "" for cell in cells]
    return [best_matches(code, zip(codes, itertools.count())) for code in languages]


def _score(text: str, path: StrPath, line: int, is_needed: bool = True) -> float:
    try:
        score = float(text.replace(",", "."))
    except ValueError:
        score = math.nan
    if math.isnan(score) and is_needed:
        raise InputError(f"the alignment score {text[:40]!r} is not a number", path, line)
    return -math.inf if math.isnan(score) else score
