"""`termweave translate`."""

import argparse

from termweave.cli.options import add_translation_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_translation_arguments(parser)
    parser.set_defaults(draft=None, second_draft=None)


def run(args: argparse.Namespace) -> int:
    from termweave.cli.translation import translate_input

    return translate_input(args, from_drafts=False)
