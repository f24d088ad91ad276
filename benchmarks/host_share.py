"""The time that the training thread spends outside torch, during which a GPU would wait.

The networks are as deep as the demo's, but so narrow that their memory costs the host nothing.
They get one thread, which leaves a core for the worker that draws batches.
"""

import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from benchmarks.demo import Demo
from benchmarks.timing import in_turn, machine, print_table, spread
from termweave.allocator import reuse_freed_memory
from termweave.config.networks import TermSampling, TrainingSettings, TransformerConfig
from termweave.data.alignment import Alignment
from termweave.data.encoded import EncodedCorpus
from termweave.models.leca import Leca
from termweave.models.mslevt import Mslevt
from termweave.models.network import Network
from termweave.stages.leca import AlignedLecaDataset
from termweave.stages.mslevt import MslevtDataset
from termweave.terms.sampling import TermSampler
from termweave.text.subwords import Vocabulary
from termweave.training.batches import Dataset, IteratorState, stream_batches
from termweave.training.process_group import ProcessGroup
from termweave.training.updates import Updater

CPU = torch.device("cpu")
SETTINGS = TrainingSettings(batch_tokens=12_000)  # as on a GPU
NARROW = {"shape": TransformerConfig(width=8, heads=1, feed_forward=8)}


class TorchClock(TorchFunctionMode):
    seconds = 0.0

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        started = time.perf_counter()
        result = function(*args, **kwargs or {})
        self.seconds += time.perf_counter() - started
        return result


def measure(model: Network, dataset: Dataset, workers: int) -> float:
    """Time the updates on one pool of sentences, with the wait for the next, in µs a sentence."""
    updater, sentences = Updater(model.train(), SETTINGS, ProcessGroup(CPU)), 0
    stream = stream_batches(dataset, SETTINGS.batch_tokens, 1, IteratorState(), workers)
    updater.update([batch := next(stream)], 0)
    started = time.perf_counter()
    with closing(stream), TorchClock() as clock:
        while batch.following[:2] == (0, 0):
            updater.update([batch], 0)
            sentences, batch = sentences + len(batch.examples), next(stream)
        return 1e6 * (time.perf_counter() - started - clock.seconds) / sentences


def rows(demo: Demo, repeats: int) -> Iterator[list[str]]:
    corpus, sampling = EncodedCorpus(demo.folder / "encoded/train"), TermSampling()
    vocabulary = Vocabulary.load(demo.results / "subwords.model")
    sampler = TermSampler(sampling, vocabulary, corpus.target_lang, corpus.target.values)
    aligned = Alignment(demo.folder / "aligned/train")
    config = Leca.load(demo.model / "leca-0.safetensors", CPU).config.model_copy(update=NARROW)
    datasets = {
        Leca: AlignedLecaDataset(corpus, sampler, aligned, vocabulary, sampling),
        Mslevt: MslevtDataset(demo.folder / "distilled/train", ["reference"], True),
    }
    for kind, dataset in datasets.items():
        runs = {str(own): partial(measure, kind(config), dataset, own) for own in (0, 1)}
        yield [kind.__name__, *map(spread, in_turn(runs, repeats).values())]


def main() -> None:
    args = Demo.parser(__doc__).parse_args()
    reuse_freed_memory()
    torch.set_num_threads(1)
    title = f"Microseconds a sentence outside torch, on {machine(1)}"
    print_table(title, ["Network", "No worker", "One worker"], rows(Demo(args), args.repeats))


if __name__ == "__main__":
    main()
