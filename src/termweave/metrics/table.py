"""scores.tsv: gathering the rows, and reading them back."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path

from termweave.files import StrPath, atomic_path, read_lines
from termweave.metrics.columns import COLUMNS
from termweave.metrics.scoring import Scores


def gather_scores(rows: Iterable[StrPath], output: StrPath) -> None:
    import pandas as pd  # Reading does without it.

    records = [json.loads(Path(row).read_bytes()) for row in rows]
    table = pd.DataFrame(records, columns=list(COLUMNS))
    for name, column in COLUMNS.items():
        table[name] = table[name].map(column.show, na_action="ignore")
    with atomic_path(output) as partial:
        table.to_csv(partial, sep="\t", index=False, lineterminator="\n")


def read_scores(path: StrPath) -> list[Scores]:
    """The rows, with None for an empty cell, and for a column that an older table lacks."""
    return [
        {name: _value(name, row.get(name, "")) for name in COLUMNS}
        for row in csv.DictReader(read_lines(path), delimiter="\t")
    ]


def _value(name: str, cell: str) -> str | float | None:
    if not cell:
        return None
    return cell if COLUMNS[name].decimals is None else float(cell)
