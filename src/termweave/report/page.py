"""report.html: one page that needs no other file and no network."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from termweave.files import StrPath, atomic_text
from termweave.metrics.columns import COLUMNS
from termweave.metrics.house_table import HOUSE_COLUMNS
from termweave.metrics.scoring import Scores
from termweave.report.charts import curve_chart, speed_chart
from termweave.report.results import read_house_scores, read_splits, read_table
from termweave.report.sentences import sentence_data


def write_report(
    results: StrPath, filters: StrPath | None, curves: Mapping[str, StrPath], output: StrPath
) -> None:
    """`curves` names the training curves; one whose file is gone is left out."""
    main, others = read_splits(results)
    script = files(__package__).joinpath("templates/sentences.js").read_text(encoding="utf-8")
    tables = {name: read_table(path) for name, path in curves.items() if Path(path).exists()}
    template = _environment().get_template("report.html")
    page = template.render(
        name=Path(results).name,
        main=main,
        others=others,
        house=read_house_scores(results, main[0].split),
        house_examples=[(scored, scored.house_examples()) for scored in main],
        curves=[(name, rows[-1], curve_chart(rows)) for name, rows in tables.items() if rows],
        filters=read_table(filters) if filters else None,
        sentences=[sentence_data(scored) for scored in main],
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic_text(output) as stream:
        stream.write(page)


def _best_value(rows: Sequence[Scores], name: str) -> float | None:
    """The value to stress in a column, if its values differ."""
    values = {row[name] for row in rows} - {None}
    if len(values) < 2 or COLUMNS[name].best is None:
        return None
    return max(values) if COLUMNS[name].best == "highest" else min(values)


def _filled_columns(rows: Sequence[Scores], names: Sequence[str]) -> list[str]:
    return [name for name in names if any(row[name] is not None for row in rows)]


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals |= {
        "columns": COLUMNS,
        "house_columns": HOUSE_COLUMNS,
        "best": _best_value,
        "filled": _filled_columns,
        "speed_chart": speed_chart,
    }
    return environment
