"""The options that several commands share."""

import argparse
from collections.abc import Callable
from typing import Any

from termweave.limits import MAX_BEAM

MATCH_RULES = ("inflected", "word", "substring", "wat")
MEMORY_HELP = "approved translations to reuse: TMX, PO, XLIFF or a table; may be repeated"
GLOSSARY_HELP = "CSV, TSV, xlsx or TBX; each sentence's terms are found from its source"


def add_translation_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="text, .tsv, .jsonl, .po, .xlf, .json, Android .xml, .md or .html (default: stdin)",
    )
    parser.add_argument(
        "--model",
        required=True,
        metavar="M",
        help="a model folder, a Hugging Face name or folder, or an endpoint such as http://HOST/v1",
    )
    parser.add_argument(
        "-o",
        "--output",
        help="a file like INPUT, .jsonl for details, or a folder (default: standard output)",
    )
    parser.add_argument(
        "--format",
        choices=("text", "tsv", "jsonl"),
        help="how to read INPUT (default: by its name; standard input is text)",
    )
    terms = parser.add_argument_group("terms")
    terms.add_argument("--terms", metavar="FILE", help="a WAT term list, a block for each record")
    terms.add_argument("--glossary", metavar="FILE", help=GLOSSARY_HELP)
    terms.add_argument("--tm", action="append", default=[], metavar="FILE", help=MEMORY_HELP)
    add_model_arguments(parser)


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    for side in ("source", "target"):
        parser.add_argument(f"--{side}-lang", metavar="L", help="unless M is a model folder")
    parser.add_argument(
        "--any-pair", action="store_true", help="even if the model's files name other languages"
    )
    parser.add_argument("--model-name", metavar="N", help="the model to ask an endpoint for")
    parser.add_argument(
        "--prompt", metavar="FILE", help="a template in place of a chat model's prompt"
    )
    decoding = parser.add_argument_group("decoding (the model folder has the defaults)")
    decoding.add_argument(
        "--repair",
        choices=("none", "mslevt", "search"),
        help="what mends a draft that misses a term; none only counts the misses",
    )
    decoding.add_argument(
        "--match", choices=MATCH_RULES, help="when a term counts as present (usually inflected)"
    )
    decoding.add_argument("--beam", type=count_up_to(MAX_BEAM), metavar="N", help="beam size")
    decoding.add_argument("--device", help="cpu or cuda (default: cuda if there is one)")
    decoding.add_argument(
        "--precision",
        choices=("int8", "bfloat16", "float32", "float64"),
        help="of the arithmetic (default: int8 on a CPU, bfloat16 on a GPU)",
    )
    decoding.add_argument(
        "--int8", dest="precision", action="store_const", const="int8", help="--precision int8"
    )


def model_options(args: argparse.Namespace) -> dict[str, Any]:
    """Give what `add_model_arguments` read, as arguments of `Translator.load`."""
    names = "source_lang target_lang any_pair model_name prompt repair match beam device precision"
    return {name: getattr(args, name) for name in names.split()}


def count_up_to(most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and 1 <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {most}")
        return int(text)

    return parse
