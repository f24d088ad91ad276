"""How much of an update the training thread spends outside torch, while a GPU would wait.

The network gets one thread, which leaves a core for the worker that draws batches.
"""

import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from benchmarks.demo import Demo
from benchmarks.timing import machine, print_table
from termweave.allocator import reuse_freed_memory
from termweave.config.networks import TermSampling, TrainingSettings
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


class TorchClock(TorchFunctionMode):
    seconds = 0.0

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        started = time.perf_counter()
        result = function(*args, **kwargs or {})
        self.seconds += time.perf_counter() - started
        return result


def measure(model: Network, dataset: Dataset, workers: int) -> list[str]:
    """Time the updates on one pool of sentences, with the wait for the next pool."""
    updater, sentences = Updater(model.train(), SETTINGS, ProcessGroup(CPU)), 0
    with closing(
        stream_batches(dataset, SETTINGS.batch_tokens, 1, IteratorState(), workers)
    ) as stream:
        batch, started = next(stream), time.perf_counter()
        with TorchClock() as clock:
            while batch.following[:2] == (0, 0):
                updater.update([batch], 0)
                sentences, batch = sentences + len(batch.examples), next(stream)
        total = time.perf_counter() - started
    host = total - clock.seconds
    return [f"{1e6 * host / sentences:.0f}", f"{host / total:.1%}"]


def rows(demo: Demo) -> Iterator[list[object]]:
    corpus, sampling = EncodedCorpus(demo.folder / "encoded/train"), TermSampling()
    vocabulary = Vocabulary.load(demo.results / "subwords.model")
    sampler = TermSampler(sampling, vocabulary, corpus.target_lang, corpus.target.values)
    aligned = Alignment(demo.folder / "aligned/train")
    trainings = {
        "LeCA": (
            Leca.load(demo.model / "leca-0.safetensors", CPU),
            AlignedLecaDataset(corpus, sampler, aligned, vocabulary, sampling),
        ),
        "MSLevT": (
            Mslevt.load(demo.model / "mslevt.safetensors", CPU),
            MslevtDataset(demo.folder / "distilled/train", ["reference"], True),
        ),
    }
    for name, (model, dataset) in trainings.items():
        yield [name, *measure(model, dataset, 0), *measure(model, dataset, 1)]


def main() -> None:
    demo = Demo(Demo.parser(__doc__).parse_args())
    reuse_freed_memory()
    torch.set_num_threads(1)
    header = ["Network", "No worker: µs a sentence", "Share", "A worker: µs a sentence", "Share"]
    print_table(f"Time outside torch, on {machine(1)}", header, rows(demo))


if __name__ == "__main__":
    main()
