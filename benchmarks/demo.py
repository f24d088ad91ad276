"""The demo's results, which most benchmarks start from, and its fairseq baseline."""

import argparse
import os
import sys
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random

from benchmarks import ROOT
from benchmarks.timing import CORES, Server
from termweave.baselines.fairseq import Fairseq
from termweave.baselines.translating import load_codec
from termweave.config.corpus import TermSettings
from termweave.config.text import TextSettings
from termweave.files import read_lines
from termweave.formats.term_lists import read_term_list
from termweave.terms.sampling import sample_term_list
from termweave.text.codec import Codec


@dataclass(frozen=True)
class Sentences:
    name: str
    sources: list[str]
    references: list[str]
    terms: list[list[str]]

    def part(self, span: slice) -> "Sentences":
        return Sentences(self.name, self.sources[span], self.references[span], self.terms[span])


def read_sentences(stem: Path) -> Sentences:
    sources, references = (list(read_lines(stem.with_suffix(own))) for own in (".src", ".ref"))
    terms = read_term_list(stem.with_suffix(".dic"), len(sources))
    return Sentences(stem.name, sources, references, terms)


class Demo:
    def __init__(self, args: argparse.Namespace) -> None:
        self.results, self.threads = args.results.resolve(), args.threads
        self.folder = self.results / "en-ja"
        self.model, self.baselines = self.folder / "model", self.folder / "baselines"
        if not self.model.exists():
            sys.exit(f"{self.model} is absent: run `make demo` first")
        self.scratch = self.results / "bench"
        self.scratch.mkdir(exist_ok=True)

    @staticmethod
    def parser(description: str | None) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--results", type=Path, default=ROOT / "results/demo")
        parser.add_argument("--threads", type=int, default=CORES)
        parser.add_argument("--repeats", type=int, default=3)
        return parser

    def codec(self) -> Codec:
        return load_codec(self.results / "subwords.model", "en-ja", TextSettings())

    def split(self, name: str) -> Sentences:
        return read_sentences(self.folder / name)

    def from_training(self, count: int) -> Sentences:
        """Random pairs, with terms drawn as for test. They repeat if the corpus has too few."""
        sides = (read_lines(self.results / f"corpus/train.{language}") for language in ("en", "ja"))
        pairs = list(zip(*sides, strict=True))
        Random(0).shuffle(pairs)
        sources, references = zip(*islice(cycle(pairs), count), strict=True)
        terms = sample_term_list(references, "ja", TextSettings(), TermSettings())
        return Sentences("from the training set", list(sources), list(references), terms)

    def fairseq(self) -> Fairseq | None:
        if not (self.baselines / "plain.pt").exists():
            print("Without peers: run the demo with config/fairseq.yaml first", file=sys.stderr)
            return None
        return Fairseq.located_by(self.results / "fairseq-train.path", self.threads)

    def environment(self) -> dict[str, str]:
        return os.environ | {"OMP_NUM_THREADS": str(self.threads)}

    def serve_peer(self, fairseq: Fairseq, peer: str, checkpoint: Path) -> Server:
        command = [fairseq.programs / "python", "-m", "benchmarks.serve_peers", peer, checkpoint]
        environment = fairseq.environment({"constraints": True})
        return Server([*command, self.baselines / "data/plain/0"], environment)
