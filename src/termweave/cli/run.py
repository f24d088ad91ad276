"""Run the workflow in the current folder; takes Snakemake's arguments."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from termweave.config.lines import key_lines

PACKAGE = Path(__file__).resolve().parent.parent
# Any of these says how many jobs run at once, or leaves that to a profile.
_SETS_CORES = re.compile(r"-[a-z]*[cj]\w*|--(cores|jobs|profile|executor)(=.*)?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Describe the usual arguments. Snakemake is what parses them."""
    add = parser.add_argument
    add(
        "targets",
        nargs="*",
        metavar="TARGET",
        help="files to make (default: scores, report, model)",
    )
    add("--configfile", metavar="FILE", help="the experiment (default: config.yaml, else the demo)")
    add("-n", action="store_true", help="show what would run, and why")
    add("--cores", metavar="N", help="cores to use (default: all)")
    add("--profile", metavar="DIR", help="where to run, such as workflow/profiles/slurm")
    add("--forcerun", metavar="RULE", help="run a rule again, and all that follows it")
    add("--dag", action="store_true", help="print the graph of jobs for Graphviz")
    parser.epilog = "Every argument goes to Snakemake; `snakemake --help` lists the others."


def run(args: argparse.Namespace) -> NoReturn:
    parts = [part for argument in args.arguments for part in argument.split("=", 1)]
    for argument in parts if {"--configfile", "--configfiles"} & set(parts) else ["config.yaml"]:
        if argument.endswith((".yaml", ".yml")) and Path(argument).is_file():
            key_lines(argument)  # Snakemake would not name the line of broken YAML
    # In place of this process, so that Snakemake gets the signals meant for it.
    os.execv(sys.executable, snakemake_command(args.arguments))


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    root = workflow_root()
    cores = [] if any(map(_SETS_CORES.fullmatch, arguments)) else ["--cores", "all"]
    resolved = [_packaged(argument, root) for argument in arguments]
    return [sys.executable, "-m", "snakemake", *cores, f"--snakefile={root}/Snakefile", *resolved]


def workflow_root() -> Path:
    """Where the Snakefile is: inside an installed wheel, or at the top of a checkout."""
    packaged = PACKAGE / "_workflow"
    return packaged if packaged.is_dir() else PACKAGE.parent.parent


def _packaged(argument: str, root: Path) -> str:
    """`config/aspec.yaml` and `workflow/profiles/slurm` mean ours, unless they exist here."""
    ours = argument.startswith(("config/", "workflow/profiles/")) and (root / argument).exists()
    return str(root / argument) if ours and not Path(argument).exists() else argument
