"""Score translations against references, required terms or both, and compare systems."""

import argparse
import json
from typing import Any

from termweave.errors import TermweaveError

# sacrebleu's others download a model, or need packages that termweave does not install.
TOKENIZERS = ("none", "13a", "intl", "char", "zh", "ja-mecab", "ko-mecab")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "hypotheses",
        nargs="+",
        metavar="HYPOTHESES",
        help="translations, one a line; further files are compared with the first",
    )
    parser.add_argument("--lang", required=True, metavar="L", help="their language, such as ja")
    parser.add_argument("--ref", metavar="FILE", help="reference translations, one a line")
    parser.add_argument("--terms", metavar="FILE", help="required terms, as a WAT term list")
    parser.add_argument(
        "--tokenize",
        choices=TOKENIZERS,
        help="sacrebleu's tokenizer for BLEU, TER and RIBES (default: by language)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, unrounded")


def run(args: argparse.Namespace) -> int:
    if args.ref is None and args.terms is None:
        raise TermweaveError("nothing to score against: give --ref, --terms or both")
    rows = _score(args)
    if args.json:
        print(*map(json.dumps, rows), sep="\n")
    else:
        _print_table(rows)
    return 0


def _score(args: argparse.Namespace) -> list[dict[str, Any]]:
    from termweave.formats.term_lists import read_term_list
    from termweave.metrics.scoring import read_translations, score
    from termweave.metrics.significance import compare

    systems = read_translations(*args.hypotheses, *filter(None, [args.ref]))
    references = systems.pop() if args.ref else None
    terms = read_term_list(args.terms, expected=len(systems[0])) if args.terms else None
    shared = terms, args.lang, args.tokenize
    rows = [score(lines, references, *shared) for lines in systems]
    if len(rows) == 1:
        return rows
    return [
        {"system": path}
        | row
        | (compare(lines, systems[0], references, *shared) if references else {})
        for path, row, lines in zip(args.hypotheses, rows, systems, strict=True)
    ]


def _print_table(rows: list[dict[str, Any]]) -> None:
    """Print a line for each score, and a column for each system. The signature is one for all."""
    from termweave.metrics.columns import COLUMNS

    names = [name for name in rows[0] if name != "signature"]
    columns = [[COLUMNS[name].show(row[name]) or "-" for name in names] for row in rows]
    widths = [max(map(len, cells)) for cells in columns]
    for name, *cells in zip(names, *columns, strict=True):
        print(f"{COLUMNS[name].label:<10} {'  '.join(map(str.ljust, cells, widths))}".rstrip())
    if signature := rows[0].get("signature"):
        print(f"{COLUMNS['signature'].label:<10} {signature}")
