"""The time that LeCA takes to reach the dev BLEU of fairseq's baseline. Neither is given terms.

The baseline is the one that the workflow trained, so give `--threads` what that had.
"""

import shutil
from collections.abc import Iterator

import torch

from benchmarks.demo import Demo
from benchmarks.timing import machine, print_table, spread, timed
from termweave import Translator
from termweave.allocator import reuse_freed_memory
from termweave.config.networks import LecaSettings, TermSampling, TrainingSettings
from termweave.files import read_lines
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.model_folder import SUBWORDS, LecaManifest, ModelFiles
from termweave.stages.leca import train_leca


def train(demo: Demo, updates: int) -> float:
    """Its seconds. The schedule falls to zero, so each length is a run of its own."""
    training = TrainingSettings(
        updates=updates, warmup=60, learning_rate=0.008, validate_every=updates
    )
    settings = LecaSettings(terms=TermSampling(without_terms=1), training=training)
    corpora = demo.folder / "encoded/train", demo.folder / "encoded/dev"
    files = (
        demo.results / "subwords.model",
        settings,
        0,
        demo.scratch / "leca",
        demo.scratch / "work",
    )
    seconds, _ = timed(lambda: train_leca(*corpora, *files))
    shutil.rmtree(demo.scratch / "work")
    return seconds


def dev_bleu(demo: Demo) -> float:
    manifest, dev = LecaManifest(source_lang="en", target_lang="ja"), demo.split("dev")
    others = {SUBWORDS: demo.results / "subwords.model"}
    translator = Translator.load(ModelFiles(manifest, [demo.scratch / "leca"], others))
    return SacrebleuScorer("ja").bleu(
        [t.text for t in translator.translate(dev.sources)], dev.references
    )


def rows(demo: Demo, lengths: list[int], repeats: int) -> Iterator[list[object]]:
    goal = 0.0
    if demo.fairseq():
        goal = float(list(read_lines(demo.baselines / "learning-rates.tsv"))[1].split("\t")[1])
        yield ["fairseq", "`baselines.minutes`", f"{goal:.2f}"]
    for updates in lengths:
        seconds, bleu = [train(demo, updates)], dev_bleu(demo)
        if bleu >= goal:
            seconds += [train(demo, updates) for _ in range(repeats - 1)]
        yield [f"LeCA, {updates:,} updates", spread(seconds), f"{bleu:.2f}"]
        if bleu >= goal:
            return


def main() -> None:
    parser = Demo.parser(__doc__)
    parser.add_argument("--updates", type=int, nargs="+", default=[800, 1100, 1500, 2000])
    args = parser.parse_args()
    reuse_freed_memory()
    torch.set_num_threads(args.threads)
    header = ["System", "Seconds", "BLEU on dev"]
    print_table(
        f"Training, on {machine(args.threads)}",
        header,
        rows(Demo(args), args.updates, args.repeats),
    )


if __name__ == "__main__":
    main()
