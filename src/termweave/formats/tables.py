"""Rows of CSV and TSV files."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from termweave.errors import InputError
from termweave.files import StrPath, plain_lines, read_lines
from termweave.limits import MAX_GLOSSARY_ENTRIES

# A line or row number, and its cells.
Row = tuple[int, list[str]]

# A title or a note may stand above the header, in this many lines at most.
HEADER_LINES = 20
_DELIMITERS = ("\t", ",", ";")
_SAMPLE_LINES = 200
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_OPEN_CELL = re.compile(r'(?:^|\t)"(?:[^"\t]|"")*+$')
_CLOSED_CELL = re.compile(r'(?:[^"\t]|"")*+"(?=\t|$)')
_CELL_LINES = 50  # that one quoted cell may have
_FORMULA = re.compile(r"(?![-+][\d.,]+$)[-+=@]")


def split_tabs(line: str) -> list[str]:
    """The cells of a TSV line. Quotes are text, unless plainly a spreadsheet added them."""
    cells = line.split("\t")
    if '"' not in line:
        return cells
    filled = [cell for cell in cells if cell]
    quotes_all = len(cells) > 1 and all(map(_QUOTED.fullmatch, filled))
    return [
        cell[1:-1].replace('""', '"')
        if _QUOTED.fullmatch(cell) and (quotes_all or '""' in cell or "\n" in cell)
        else cell
        for cell in cells
    ]


def tab_rows(lines: Iterable[str], name: StrPath) -> Iterator[Row]:
    """Split TSV into rows. A quoted cell may have line breaks, as a spreadsheet writes it."""
    numbered, ahead = enumerate(lines, 1), deque[tuple[int, str]]()
    while row := (ahead.popleft() if ahead else next(numbered, None)):
        number, line = row
        while '"' in line and _OPEN_CELL.search(line):
            if not (rest := _rest_of_cell(ahead, numbered)):
                break
            line = "\n".join([line, *rest])
            if "\t" not in line:
                cause = "a quotation runs over several lines: it may be one cell or several rows"
                raise InputError(f"{cause}; use JSON Lines, or plain text", name, number)
        yield number, split_tabs(line)


def _rest_of_cell(ahead: deque[tuple[int, str]], lines: Iterator[tuple[int, str]]) -> list[str]:
    """Take the lines up to the one that closes the cell, or none if no line does."""
    for index in range(_CELL_LINES):
        ahead.extend(islice(lines, index + 1 - len(ahead)) if index >= len(ahead) else ())
        line = ahead[index][1] if index < len(ahead) else "\t"
        if _CLOSED_CELL.match(line):
            return [ahead.popleft()[1] for _ in range(index + 1)]
        if "\t" in line or '"' in line.replace('""', ""):
            break
    return []


def as_cell(text: str) -> str:
    """Write a text as one TSV cell, which a spreadsheet shows and never computes."""
    text = "'" * bool(_FORMULA.match(text)) + text.replace("\t", " ")
    return '"' + text.replace('"', '""') + '"' if text.startswith('"') else text


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def read_delimited(path: StrPath, is_header: Callable[[list[str]], bool]) -> list[Row]:
    """Rows under the delimiter that gives a header, or else splits the most lines."""
    sample = list(islice(plain_lines(_lines(path), path), _SAMPLE_LINES))

    def fit(delimiter: str) -> tuple[bool, int]:
        rows = [_loose_cells(line, delimiter) for line in sample]
        return any(map(is_header, rows[:HEADER_LINES])), sum(len(cells) > 1 for cells in rows)

    delimiter = max(_DELIMITERS, key=fit)
    try:
        return _limited(_quoted_rows(path, delimiter), path)
    except InputError:
        if delimiter != "\t":
            raise
    # Typed by hand, with quotes that are text.
    return _limited(tab_rows(_lines(path), path), path)


def stream_delimited(path: StrPath, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """Rows under the delimiter that gives a header, or else tabs. The file may be of any size."""
    sample = list(islice(_lines(path), HEADER_LINES))
    for delimiter in _DELIMITERS:
        if any(is_header(_loose_cells(line, delimiter)) for line in sample):
            if delimiter != "\t":
                return _quoted_rows(path, delimiter)
            break
    return tab_rows(read_lines(path), path)


def _lines(path: StrPath) -> Iterator[str]:
    # Excel's "Macintosh" CSV ends its rows with CR alone.
    return (row for line in read_lines(path) for row in line.split("\r"))


def _loose_cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))


def _quoted_rows(path: StrPath, delimiter: str) -> Iterator[Row]:
    lines = (f"{line}\n" for line in _lines(path))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        cause = f"broken CSV ({error}); check this row's quotes"
        raise InputError(cause, path, number) from error


def _limited(rows: Iterator[Row], path: StrPath) -> list[Row]:
    kept = list(islice((row for row in rows if any(row[1])), MAX_GLOSSARY_ENTRIES + 1))
    if len(kept) > MAX_GLOSSARY_ENTRIES:
        raise InputError(f"more than {MAX_GLOSSARY_ENTRIES:,} rows", path, kept[-1][0])
    return kept
