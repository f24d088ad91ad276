"""Rows of CSV, TSV and xlsx files."""

import csv
import re
import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from termweave.errors import InputError
from termweave.files import StrPath, read_lines
from termweave.limits import MAX_GLOSSARY_ENTRIES

# A line or row number, and its cells.
Row = tuple[int, list[str]]

# A title or a note may stand above the header, in this many lines at most.
HEADER_LINES = 20
_DELIMITERS = ("\t", ",", ";")
_SAMPLE_LINES = 200
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def split_tabs(line: str) -> list[str]:
    """The cells of a TSV line. Quotes are text, unless plainly a spreadsheet added them."""
    cells = line.split("\t")
    if '"' not in line:
        return cells
    filled = [cell for cell in cells if cell]
    quotes_all = len(cells) > 1 and all(map(_QUOTED.fullmatch, filled))
    return [
        cell[1:-1].replace('""', '"')
        if _QUOTED.fullmatch(cell) and (quotes_all or '""' in cell)
        else cell
        for cell in cells
    ]


def read_delimited(path: StrPath, is_header: Callable[[list[str]], bool]) -> list[Row]:
    """Rows under the delimiter that gives a header, or else splits the most lines."""
    sample = list(islice(_lines(path), _SAMPLE_LINES))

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
    return _limited(enumerate(map(split_tabs, _lines(path)), 1), path)


def stream_delimited(path: StrPath, is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """Rows under the delimiter that gives a header, or else tabs. The file may be of any size."""
    sample = list(islice(_lines(path), HEADER_LINES))
    for delimiter in _DELIMITERS:
        if any(is_header(_loose_cells(line, delimiter)) for line in sample):
            if delimiter != "\t":
                return _quoted_rows(path, delimiter)
            break
    return enumerate(map(split_tabs, read_lines(path)), 1)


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


def read_sheets(path: StrPath) -> list[list[Row]]:
    """The rows of each visible sheet of a workbook, with formulas as their saved values."""
    import openpyxl  # slow to import, and only workbooks need it

    with Path(path).open("rb") as raw, warnings.catch_warnings(action="ignore"):
        try:
            book = openpyxl.load_workbook(raw, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()  # some programs state them wrongly
            return [_sheet_rows(sheet.iter_rows(values_only=True)) for sheet in sheets]
        except Exception as error:  # a damaged workbook raises whatever zipfile or expat does
            raise InputError(f"not a readable xlsx workbook ({error})", path) from error


def _sheet_rows(values: Iterator[tuple[object, ...]]) -> list[Row]:
    rows = [
        (number, ["" if value is None else str(value) for value in row])
        for number, row in enumerate(values, 1)
        if row.count(None) < len(row)
    ]
    width = max((len(cells) for _, cells in rows), default=0)
    return [(number, cells + [""] * (width - len(cells))) for number, cells in rows]


def _limited(rows: Iterator[Row], path: StrPath) -> list[Row]:
    kept = list(islice((row for row in rows if any(row[1])), MAX_GLOSSARY_ENTRIES + 1))
    if len(kept) > MAX_GLOSSARY_ENTRIES:
        raise InputError(f"more than {MAX_GLOSSARY_ENTRIES:,} rows", path, kept[-1][0])
    return kept
