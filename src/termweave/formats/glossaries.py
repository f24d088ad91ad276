"""Reading a glossary file: CSV, TSV, xlsx or TBX."""

import re
from collections.abc import Iterable, Iterator

import regex

from termweave.errors import InputError
from termweave.files import StrPath, suffix_of
from termweave.formats.concepts import DO_NOT_TRANSLATE, FORBIDDEN, Concept
from termweave.formats.glossary_columns import Columns, HeaderReader
from termweave.formats.spreadsheets import read_sheets
from termweave.formats.tables import Row, read_delimited
from termweave.formats.tbx import read_tbx
from termweave.text.languages import UNSPACED_SCRIPT, uses_spaces

_ROWS_ABOVE_HEADER = 20
_UNSPACED = regex.compile(UNSPACED_SCRIPT)
_YES = frozenset({"yes", "y", "true", "1", "x", "✓", "✔", "○", "〇", "はい"})
_NO = frozenset({"no", "n", "false", "0", "-", "×", "いいえ"})
_ERROR = re.compile(r"#(?:N/A|[A-Z/0_]{3,12}[!?])")
_GAP = re.compile(rf"{_ERROR.pattern}|(?i:n/a|n\.a\.)|NA|TBD|[-–—―－ー?？]+")
_MAY_BE_ABBREVIATED = re.compile(r"(?i)n/?a|not (?:applicable|available)|tbd|to be \w+|\W+")
_SEPARATOR = re.compile(r"[|;；\n]| / ")
_SEPARATOR_OUTSIDE_BRACKETS = re.compile(r"(?:[|;；\n]| / )(?![^()（）]{0,500}[)）])")


def read_concepts(path: StrPath, source_lang: str, target_lang: str | None) -> Iterator[Concept]:
    suffix = suffix_of(path)
    header = HeaderReader(source_lang, target_lang)
    if suffix in (".tbx", ".xml"):
        yield from read_tbx(path, source_lang, target_lang)
    elif suffix in (".xlsx", ".xlsm"):
        yield from _read_workbook(path, header)
    elif suffix in (".xls", ".ods", ".numbers", ".json"):
        raise InputError("save the glossary as CSV, TSV, xlsx or TBX", path)
    else:
        yield from _read_table(_filled(read_delimited(path, header.is_header)), header, path)


def _filled(rows: Iterable[Row]) -> list[Row]:
    stripped = ((number, [cell.strip() for cell in cells]) for number, cells in rows)
    return [row for row in stripped if any(row[1])]


def _read_workbook(path: StrPath, header: HeaderReader) -> Iterator[Concept]:
    """Every sheet with a header counts, which leaves out covers and notes; or else every sheet."""
    sheets = [rows for rows in map(_filled, read_sheets(path)) if rows]
    headed = [rows for rows in sheets if _header_index(rows, header) is not None]
    tables = [rows for rows in sheets if any(_filled_count(cells) > 1 for _, cells in rows)]
    for rows in headed or tables:
        yield from _read_table(rows, header, path)


def _header_index(rows: list[Row], header: HeaderReader) -> int | None:
    top = rows[:_ROWS_ABOVE_HEADER]
    found = [index for index, (_, cells) in enumerate(top) if header.is_header(cells)]
    return found[0] if found else None


def _read_table(rows: list[Row], header: HeaderReader, path: StrPath) -> Iterator[Concept]:
    index = _header_index(rows, header)
    if index is None:
        columns, body = _bare_columns(rows, header, path)
    else:
        number, names = rows[index]
        body = [row for row in rows[index + 1 :] if row[1] != names]
        try:
            columns = header.columns(names)
        except InputError as error:
            raise InputError(error.cause, path, number) from error
    for number, cells in body:
        if any(cells[columns.width :]):
            cause = "the row has more cells than the header; quote a term that holds the separator"
            raise InputError(cause, path, number)
        yield _concept(number, cells + [""] * (columns.width - len(cells)), columns)


def _bare_columns(
    rows: list[Row], header: HeaderReader, path: StrPath
) -> tuple[Columns, list[Row]]:
    wanted = f"{header.source_lang} and {header.target_lang or 'one other language'}"
    start = next((i for i, (_, cells) in enumerate(rows) if _filled_count(cells) > 1), None)
    if start is None:
        raise InputError("no row has two cells, parted by a comma, semicolon or tab", path)
    for number, cells in rows[start : start + 3]:
        if len(languages := header.languages(cells)) > 1:
            cause = f"needs columns for {wanted}, but has {', '.join(languages)}"
            raise InputError(cause, path, number)
    number, cells = rows[start]
    if header.names_columns(cells):
        cause = f"needs columns for {wanted}, but has {', '.join(filter(None, cells))}"
        raise InputError(cause, path, number)
    used: set[int] = set()
    for number, cells in rows[start:]:
        used.update(index for index, cell in enumerate(cells) if cell)
        if len(used) > 2:
            cause = f"more than two columns need a header row that names {wanted}"
            raise InputError(cause, path, number)
    source, target = sorted(used)
    if _looks_reversed([cells[source:] for _, cells in rows[start:][:100]], header.source_lang):
        cause = f"the first column should be {header.source_lang}; swap the two, or add a header"
        raise InputError(cause, path, rows[start][0])
    return Columns(target + 1, [source], [target]), rows[start:]


def _looks_reversed(rows: list[list[str]], source_lang: str) -> bool:
    """Judged by script, so only where one language is written without spaces."""
    first = sum(bool(_UNSPACED.search("".join(cells[:1]))) for cells in rows)
    second = sum(bool(_UNSPACED.search("".join(cells[1:]))) for cells in rows)
    right, wrong = (second, first) if uses_spaces(source_lang) else (first, second)
    return wrong - right > len(rows) / 2


def _filled_count(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _concept(line: int, cells: list[str], columns: Columns) -> Concept:
    concept = Concept(
        line, [cells[i] for i in columns.sources if cells[i] and not _ERROR.fullmatch(cells[i])]
    )
    concept.target_lang = columns.target_lang
    for mark in (cells[index].lower() for index in columns.exact):
        if mark and mark not in _YES | _NO | {"exact"}:
            raise InputError(f"the column `exact` takes yes or no, not {mark!r}", line=line)
        concept.exact = bool(mark) and mark not in _NO
    concept.untranslated = _says_untranslated(cells, columns)
    if concept.untranslated:
        return concept
    # A separator that the source has too belongs to the term.
    splits = not any(map(_SEPARATOR.search, concept.sources))
    concept.targets = _wordings(_without_gaps(cells, columns.targets, concept.sources), splits)
    if not (columns.forbidden or columns.status):
        return concept
    # A "forbidden" column either lists wordings, or says yes or no of the row's target.
    marks = [cells[index] for index in columns.forbidden]
    concept.forbidden = _wordings(
        [mark for mark in marks if mark.lower() not in _YES | _NO and not _GAP.fullmatch(mark)],
        splits,
    )
    if any(mark.lower() in _YES for mark in marks) or any(
        FORBIDDEN.match(cells[index]) for index in columns.status
    ):
        concept.targets, concept.forbidden = [], concept.forbidden + concept.targets
    return concept


def _without_gaps(cells: list[str], columns: list[int], sources: list[str]) -> list[str]:
    """Leave out a spreadsheet's errors, and the marks that people put where they have no term."""
    gaps = _ERROR if any(map(_MAY_BE_ABBREVIATED.fullmatch, sources)) else _GAP
    return [cells[index] for index in columns if not gaps.fullmatch(cells[index])]


def _says_untranslated(cells: list[str], columns: Columns) -> bool:
    if any(map(DO_NOT_TRANSLATE.fullmatch, cells)):
        # An entry for the phrase "do not translate" is an entry like any other.
        return not any(DO_NOT_TRANSLATE.fullmatch(cells[index]) for index in columns.sources)
    if not (columns.do_not_translate or columns.translate):
        return False
    return any(cells[index].lower() in _YES for index in columns.do_not_translate) or any(
        cells[index].lower() in _NO for index in columns.translate
    )


def _wordings(cells: list[str], splits: bool) -> list[str]:
    if splits and any(map(_SEPARATOR.search, cells)):
        cells = [part for cell in cells for part in _SEPARATOR_OUTSIDE_BRACKETS.split(cell)]
    return [cell for cell in cells if cell.strip()]
