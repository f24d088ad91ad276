"""The cells of an xlsx workbook, as its sheets show them."""

import re
import warnings
from datetime import date, time
from io import BytesIO
from typing import Any

from babel.dates import format_datetime
from babel.numbers import format_decimal

from termweave.errors import InputError
from termweave.files import StrPath, read_bytes
from termweave.formats.tables import Row

_SHORT_DATE = "mm-dd-yy"  # Excel shows this built-in format in the reader's own notation
_DATE_PART = re.compile(r'"[^"]*"|\\.|AM/PM|(?<=[hH]:)mm?|mm?(?=:s)|([a-zA-Z])\1*')
_DATE_LETTERS = {"m": "M", "h": "H", "d": "d", "y": "y", "s": "s"}
_LAYOUT = re.compile(r"\[(?!\$[^-\]])[^\]]*\]|[_*].")  # colours, locales and padding


def read_sheets(path: StrPath) -> list[list[Row]]:
    """Read each visible sheet. A formula is its saved value, and a merged cell fills its rows."""
    import openpyxl  # slow to import, and only workbooks need it

    raw = BytesIO(read_bytes(path))
    with warnings.catch_warnings(action="ignore"):
        try:
            book = openpyxl.load_workbook(raw, data_only=True)
        except Exception as error:  # a damaged workbook raises whatever zipfile or expat does
            raise InputError(f"not a readable xlsx workbook ({error})", path) from error
    return [_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _rows(sheet: Any) -> list[Row]:
    rows = {number: list(map(_shown, cells)) for number, cells in enumerate(sheet.iter_rows(), 1)}
    for merged in sheet.merged_cells.ranges:
        for number in range(merged.min_row + 1, merged.max_row + 1):
            rows[number][merged.min_col - 1] = rows[merged.min_row][merged.min_col - 1]
    return [(number, cells) for number, cells in rows.items() if any(cells)]


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    pattern = re.sub(r"\[\$([^-\]]+)[^\]]*\]", r'"\1"', _LAYOUT.sub("", cell.number_format))
    if isinstance(value, date | time):
        pattern = "m/d/yyyy" if pattern == _SHORT_DATE else pattern.partition(";")[0]
        parts = _DATE_PART.sub(lambda part: _date_part(part, "AM/PM" in pattern), pattern)
        return format_datetime(value, parts, locale="en_US")
    if not isinstance(value, int | float):
        return str(value)
    if not re.search("[0#]", pattern) or "?/" in pattern:
        return f"{value:.11g}"
    quoted = re.sub(r'"([^"]*)"|\\(.)', lambda own: f"'{own[1] or own[2]}'", pattern)
    return format_decimal(value, ";".join(quoted.replace("''", "").split(";")[:2]), "en_US")


def _date_part(part: re.Match[str], has_meridiem: bool) -> str:
    """Turn a part of Excel's date format into CLDR's."""
    text, letter = part[0], (part[1] or "").lower()
    if text[0] in '"\\':
        return f"'{text[1:].removesuffix(chr(34))}'"
    if not letter:
        return "a" if text == "AM/PM" else text
    if letter == "d" and len(text) > 2:
        return "E" * len(text)
    own = "h" if letter == "h" and has_meridiem else _DATE_LETTERS.get(letter)
    return own * len(text) if own else f"'{text}'"
