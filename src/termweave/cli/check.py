"""`termweave check`: list the translations that miss a term or break a placeholder."""

import argparse

from termweave.cli.options import GLOSSARY_HELP, MATCH_RULES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="PO, XLIFF, TMX, TSV or JSON Lines; others need --source",
    )
    add("--source", metavar="FILE", help="what the JSON, Android, Markdown or HTML files translate")
    add("--glossary", metavar="FILE", help=GLOSSARY_HELP)
    add("--match", choices=MATCH_RULES, default="inflected", help="when a term counts as present")
    add("--source-lang", metavar="L", help="if a file omits it (default: en)")
    add("--target-lang", metavar="L", help="if a file and the glossary omit it")
    add("--format", choices=("text", "json"), default="text", help="how to print the faults")
    add("--fail-on-untranslated", action="store_true", help="count an empty translation as a fault")


def run(args: argparse.Namespace) -> int:
    from termweave.cli.checking import check_files

    return check_files(args)
