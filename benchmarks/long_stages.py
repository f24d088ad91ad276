"""Training at the sizes of config/aspec.yaml, and distilling, on a finished experiment's text.

Without a GPU it is skipped: one such update takes a CPU an hour.
"""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import yaml

from benchmarks import ROOT
from benchmarks.timing import print_table, timed
from termweave.config.networks import LecaSettings, MslevtSettings
from termweave.stages.distil import distil
from termweave.stages.leca import train_leca
from termweave.stages.mslevt import train_mslevt

PAPER = yaml.safe_load((ROOT / "config/aspec.yaml").read_bytes())


def seconds_each(work: Callable[[int, Path], None], count: int) -> float:
    """What `count` more units add to one, so that loading and saving cancel out."""
    seconds = []
    for units in (1, 1, 1 + count):  # the first warms up
        with TemporaryDirectory() as folder:
            seconds.append(timed(partial(work, units, Path(folder)))[0])
    return (seconds[2] - seconds[1]) / count


def cut_short(network: str, updates: int) -> dict[str, Any]:
    changes = {"updates": updates, "epochs": None}
    return PAPER[network] | {"training": PAPER[network]["training"] | changes}


def rows(results: Path) -> Iterator[list[str]]:
    folder, subwords = results / "en-ja", results / "subwords.model"
    encoded, distilled = (
        [folder / kind / split for split in ("train", "dev")] for kind in ("encoded", "distilled")
    )
    own = folder / "leca/0.safetensors", subwords

    def leca(updates: int, work: Path) -> None:
        settings = LecaSettings(**cut_short("leca", updates))
        train_leca(*encoded, subwords, settings, 0, work / "model", work)

    def mslevt(updates: int, work: Path) -> None:
        settings = MslevtSettings(**cut_short("mslevt", updates))
        train_mslevt(*distilled, *own, settings, "org", work / "model", work)

    def distilling(thousands: int, work: Path) -> None:
        tools = *own, results / "vectors/ja.safetensors", LecaSettings(**PAPER["leca"]).terms
        distil(encoded[0], *tools, PAPER["distil"]["beam"], 0, 1, work / "out", 1000 * thousands)

    yield ["An update of LeCA", f"{seconds_each(leca, 10):.2f}"]
    yield ["An update of MSLevT", f"{seconds_each(mslevt, 30):.2f}"]
    yield ["Distilling 1,000 sentences with its own LeCA", f"{seconds_each(distilling, 4):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=ROOT / "results/demo")
    args = parser.parse_args()
    if not torch.cuda.is_available():
        print("Skipped: there is no GPU", file=sys.stderr)
        return
    title = f"The long stages, on {torch.cuda.get_device_name()}"
    print_table(title, ["Work", "Seconds"], rows(args.results))


if __name__ == "__main__":
    main()
