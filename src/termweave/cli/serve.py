"""`termweave serve`."""

import argparse
import os
import re
from pathlib import Path
from typing import Any

from termweave.cli.options import GLOSSARY_HELP, MEMORY_HELP, add_model_arguments, model_options
from termweave.errors import TermweaveError

KEY_VARIABLE = "TERMWEAVE_SERVER_KEY"
_WITH_PAIR = re.compile(r"([a-z]{2,3}(?:_\w+)?)-([a-z]{2,3}(?:_\w+)?)=(.+)")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    several = "one for each pair: a model folder, or en-de=NAME for any other model"
    add("--model", action="append", required=True, metavar="M", help=several)
    add("--glossary", action="append", default=[], metavar="FILE", help=GLOSSARY_HELP)
    add("--tm", action="append", default=[], metavar="FILE", help=MEMORY_HELP)
    add("--host", default="127.0.0.1", help=f"any other than loopback needs {KEY_VARIABLE}")
    add("--port", type=int, default=8000, metavar="P", help="default: 8000")
    add("--data", type=Path, metavar="FOLDER", help="where uploaded glossaries are kept")
    add("--timeout", type=float, default=120, metavar="S", help="for one request (default: 120)")
    add("--workers", type=int, metavar="N", help="default: one a core, up to 4; on a GPU, 1")
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> int:
    try:
        from termweave.server.app import serve
    except ModuleNotFoundError as error:
        raise TermweaveError(
            'the server needs the `server` extra: pip install ".[server]"'
        ) from error
    from platformdirs import user_data_path

    from termweave.server.guard import is_loopback
    from termweave.server.worker import Setup

    key = os.environ.get(KEY_VARIABLE, "")
    if not (key or is_loopback(args.host)):
        raise TermweaveError(f"to listen on {args.host}, set an API key in {KEY_VARIABLE}")
    if not (0 <= args.port < 2**16 and 0 < args.timeout < 10**6 and (args.workers or 1) > 0):
        raise TermweaveError("--port is from 0 to 65535, and --timeout and --workers are positive")
    models = [_options(model, args) for model in args.model]
    setup = Setup(models, args.data or user_data_path("termweave"), args.glossary, args.tm)
    serve(setup, args.host, args.port, key, args.timeout, args.workers)
    return 0


def _options(model: str, args: argparse.Namespace) -> dict[str, Any]:
    match = _WITH_PAIR.fullmatch(model)
    own = (
        dict(zip(("source_lang", "target_lang", "model"), match.groups(), strict=True))
        if match
        else {}
    )
    return model_options(args) | {"model": model} | own
