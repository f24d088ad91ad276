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


def cut_short(network: str, updates: int, batch_tokens: int) -> dict[str, Any]:
    changes = {"updates": updates, "epochs": None, "batch_tokens": batch_tokens}
    return PAPER[network] | {"training": PAPER[network]["training"] | changes}


def rows(results: Path, batches: list[int]) -> Iterator[list[str]]:
    folder, subwords = results / "en-ja", results / "subwords.model"
    encoded, distilled = (
        [folder / kind / split for split in ("train", "dev")] for kind in ("encoded", "distilled")
    )
    own = folder / "leca/0.safetensors", subwords
    for batch in batches:

        def leca(updates: int, work: Path, batch: int = batch) -> None:
            settings = LecaSettings(**cut_short("leca", updates, batch))
            train_leca(*encoded, subwords, settings, 0, work / "model", work)

        def mslevt(updates: int, work: Path, batch: int = batch) -> None:
            settings = MslevtSettings(**cut_short("mslevt", updates, batch))
            train_mslevt(*distilled, *own, settings, "org", work / "model", work)

        yield [f"An update of LeCA, in batches of {batch:,}", f"{seconds_each(leca, 3):.2f}"]
        yield [f"An update of MSLevT, in batches of {batch:,}", f"{seconds_each(mslevt, 8):.2f}"]

    def distilling(count: int, work: Path) -> None:
        tools = *own, results / "vectors/ja.safetensors", LecaSettings(**PAPER["leca"]).terms
        distil(encoded[0], *tools, PAPER["distil"]["beam"], 0, 1, work / "out", count)

    seconds = 1000 * seconds_each(distilling, 4000)
    yield ["Distilling 1,000 sentences, with the experiment's own LeCA", f"{seconds:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=ROOT / "results/demo")
    default = [PAPER["leca"]["training"]["batch_tokens"]]
    parser.add_argument("--batches", type=int, nargs="+", default=default, help="in tokens")
    args = parser.parse_args()
    if not torch.cuda.is_available():
        print("Skipped: there is no GPU", file=sys.stderr)
        return
    title = f"The long stages, on {torch.cuda.get_device_name()}"
    print_table(title, ["Work", "Seconds"], rows(args.results, args.batches))


if __name__ == "__main__":
    main()
