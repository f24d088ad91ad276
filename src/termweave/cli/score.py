"""Score translations against references, required terms or both."""

import argparse
import json

from termweave.errors import TermweaveError

# sacrebleu's others download a model, or need packages that termweave does not install.
TOKENIZERS = ("none", "13a", "intl", "char", "zh", "ja-mecab", "ko-mecab")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hypotheses", metavar="HYPOTHESES", help="translations, one a line")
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
    from termweave.metrics.columns import COLUMNS
    from termweave.metrics.scoring import score_files

    if args.ref is None and args.terms is None:
        raise TermweaveError("nothing to score against: give --ref, --terms or both")
    scores = score_files(args.hypotheses, args.ref, args.terms, args.lang, args.tokenize)
    if args.json:
        print(json.dumps(scores))
        return 0
    for name, value in scores.items():
        print(f"{COLUMNS[name].label:<10} {COLUMNS[name].show(value)}")
    return 0
