"""Print an experiment's score table and a few translations with their terms."""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence

from termweave.errors import TermweaveError
from termweave.files import StrPath
from termweave.metrics.columns import COLUMNS
from termweave.metrics.house_table import HOUSE_COLUMNS
from termweave.report.results import ScoredSplit, read_house_scores, read_splits

SHOWN = (
    "bleu",
    "bleu_masked",
    "chrf",
    "ter",
    "cs",
    "fs",
    "fs_ci",
    "ribes",
    "rho",
    "sec_per_sentence",
)
HOUSE_SHOWN = ("glossary_bleu", "house_bleu", "bleu_lost", "usual_stays")
EXAMPLES = 4


def summarise(results: StrPath) -> str:
    main, _ = read_splits(results)
    return "\n".join(map(_printable, (line for scored in main for line in _section(scored))))


def _section(scored: ScoredSplit) -> Iterator[str]:
    rows = [{name: COLUMNS[name].show(value) for name, value in row.items()} for row in scored.rows]
    table = _table(rows, {name: COLUMNS[name].label for name in SHOWN})
    yield from ("", f"{scored.direction}, {scored.split} set", "", *table, "")
    system = scored.featured_system
    yield from _house_table(scored)
    yield f"The first translations of {system} that have terms"
    records = zip(scored.sources(), scored.details(system), strict=True)
    for source, detail in [record for record in records if record[1].terms][:EXAMPLES]:
        yield from ("", f"  source  {source}", f"  terms   {' | '.join(detail.terms)}")
        if detail.is_repaired and detail.draft and detail.draft != detail.translation:
            yield f"  draft   {detail.draft}"
        yield f"  output  {detail.translation}"


def _house_table(scored: ScoredSplit) -> list[str]:
    rows = read_house_scores(scored.folder.parent, scored.split)
    rows = [row for row in rows if row["direction"] == scored.direction]
    labels = {name: HOUSE_COLUMNS[name].label for name in HOUSE_SHOWN}
    return ["With one term in a house wording", "", *_table(rows, labels), ""] if rows else []


def _table(rows: Sequence[Mapping[str, str]], labels: Mapping[str, str]) -> list[str]:
    columns = [_padded(["system", *(row["system"] for row in rows)], "<")]
    for name, label in labels.items():
        columns.append(_padded([label, *(row[name] or "-" for row in rows)], ">"))
    return ["  " + "  ".join(cells) for cells in zip(*columns, strict=True)]


def _padded(cells: Sequence[str], align: str) -> list[str]:
    width = max(map(len, cells))
    return [f"{cell:{align}{width}}" for cell in cells]


def _printable(line: str) -> str:
    """A corpus must not send control codes to the terminal."""
    return "".join(c if c.isprintable() or c == "\u3000" else ascii(c)[1:-1] for c in line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", help="an experiment's folder, such as results/demo")
    try:
        print(summarise(parser.parse_args().results))
    except TermweaveError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
