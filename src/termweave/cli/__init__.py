"""The `termweave` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from termweave import __version__
from termweave.errors import TermweaveError

COMMANDS = {
    "translate": "translate text or a catalogue, with required terms",
    "post-edit": "put missing terms into existing translations",
    "check": "list the translations that miss a term or break a placeholder",
    "serve": "answer DeepL's API, so that translation tools can call termweave",
    "score": "score translations against references and terms",
    "run": "run the training workflow in the current folder",
}
EXIT_FAULTS, EXIT_ERROR = 1, 2
# What a shell reports for a process that SIGINT, SIGPIPE or SIGTERM ended.
EXIT_INTERRUPTED = 130
EXIT_PIPE_CLOSED = 141
EXIT_TERMINATED = 143


def main(argv: Sequence[str] | None = None) -> int:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("termweave").setLevel(logging.INFO)
    # An exception, unlike the default action, lets workers and a partial output be cleared away.
    previous = signal.signal(signal.SIGTERM, lambda *_: sys.exit(EXIT_TERMINATED))
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more on its way out, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_PIPE_CLOSED
    except (TermweaveError, OSError) as error:
        print_error(error)
        return EXIT_ERROR
    finally:
        signal.signal(signal.SIGTERM, previous)
    return status


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0] not in COMMANDS:
        _overview().parse_args(argv[:1])  # prints the help or an error, and exits
    name, *arguments = argv
    command = import_module(f"{__name__}.{name.replace('-', '_')}")
    parser = argparse.ArgumentParser(f"termweave {name}", description=COMMANDS[name])
    command.add_arguments(parser)
    if name == "run" and not {"-h", "--help"} & set(arguments):  # the rest are Snakemake's
        return command.run(argparse.Namespace(arguments=arguments))
    return command.run(parser.parse_intermixed_args(["--help"] if name == "run" else arguments))


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "termweave", description="Machine translation that always contains the terms you require."
    )
    parser.add_argument("--version", action="version", version=f"termweave {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def print_error(error: Exception) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.filename:
        message = f"{error.filename}: {error.strerror}"
    print(f"termweave: {message}", file=sys.stderr)
