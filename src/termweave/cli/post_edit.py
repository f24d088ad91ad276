"""`termweave post-edit`."""

import argparse

from termweave.cli.options import add_translation_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_translation_arguments(parser)
    parser.set_defaults(n_best=None)
    parser.add_argument(
        "--draft",
        metavar="FILE",
        help="the translations: a line for each, or a file like INPUT; a catalogue holds its own",
    )
    parser.add_argument(
        "--second-draft",
        metavar="FILE",
        help="other translations, for a post-editor that reads two",
    )


def run(args: argparse.Namespace) -> int:
    from termweave.cli.translation import translate_inputs

    return translate_inputs(args, from_drafts=True)
