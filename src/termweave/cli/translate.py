"""`termweave translate`."""

import argparse

from termweave.cli.options import add_translation_arguments, count_up_to
from termweave.limits import MAX_N_BEST


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_translation_arguments(parser)
    parser.add_argument(
        "--existing",
        dest="draft",
        metavar="FILE",
        help="a partial translation of a .json or Android file, whose texts are kept",
    )
    parser.add_argument(
        "--n-best",
        type=count_up_to(MAX_N_BEST),
        metavar="N",
        help="write JSON lines, each with up to N alternatives and their scores",
    )
    parser.set_defaults(second_draft=None)


def run(args: argparse.Namespace) -> int:
    from termweave.cli.translation import translate_inputs

    return translate_inputs(args, from_drafts=False)
