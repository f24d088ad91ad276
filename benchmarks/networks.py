"""Training and decoding speed of LeCA with random weights, in PyTorch. It is meant for a GPU."""

import argparse
from collections.abc import Callable
from random import Random
from statistics import median
from types import SimpleNamespace
from typing import Any

import torch

from benchmarks.timing import in_turn, machine, print_table, spread, timed
from termweave.allocator import reuse_freed_memory
from termweave.arrays import batches_by_length
from termweave.decoding.beam import BeamSearch, Lengths
from termweave.decoding.scoring import Scoring
from termweave.decoding.stepper import NetworkStepper
from termweave.decoding.well_formed import Utf8Tables, WellFormed
from termweave.hardware import choose_device, mixed_precision
from termweave.models.leca import Leca, LecaExample
from termweave.runtime.eager import EagerRunner
from termweave.runtime.placement import Placement, decoding_tokens
from termweave.runtime.runner import NextTokens
from termweave.text.tokens import BOS, EOS, FIRST_PIECE, FIXED_SPELLINGS
from termweave.training.batches import Batch, IteratorState
from termweave.training.process_group import ProcessGroup
from termweave.training.updates import Updater

SIZES = ("width", "heads", "feed_forward", "encoder_layers", "decoder_layers")
SHAPES = {"demo": (128, 4, 512, 3, 2), "base": (512, 8, 2048, 6, 6), "big": (1024, 16, 4096, 6, 6)}
VOCABULARY, LENGTH, BEAM = 4000, 20, 5
UTF8 = Utf8Tables([*FIXED_SPELLINGS, *[b"a"] * (VOCABULARY - FIRST_PIECE)])


def random_network(name: str, device: torch.device) -> Leca:
    shape = SimpleNamespace(**dict(zip(SIZES, SHAPES[name], strict=True)))
    torch.manual_seed(0)
    config = SimpleNamespace(shape=shape, vocabulary_size=VOCABULARY, segments=5, copy_hints=True)
    return Leca(config).to(device)


class NeverEnding(NetworkStepper):
    """So that the length limit sets the length."""

    def step(self, *arguments: Any) -> NextTokens:
        probs, tokens, ending = super().step(*arguments)
        return NextTokens(probs, tokens.clip(FIRST_PIECE), 0 * ending)


def decode(model: Leca, sources: list[list[int]]) -> None:
    device = model.device.type
    runner = EagerRunner([model], Placement(device, "bfloat16"))
    for batch in batches_by_length(list(map(len, sources)), decoding_tokens(device) // BEAM):
        stepper = NeverEnding(runner, [[*sources[index], EOS] for index in batch], [BOS])
        well_formed, lengths = (
            WellFormed(UTF8, [[]] * len(batch)),
            [Lengths(0, LENGTH)] * len(batch),
        )
        BeamSearch(stepper, well_formed, [], lengths, BEAM, Scoring()).run()


def sentences(count: int) -> list[list[int]]:
    rng = Random(count)
    return [rng.choices(range(FIRST_PIECE, VOCABULARY), k=LENGTH) for _ in range(count)]


def updating(model: Leca, tokens: int, optimiser: str) -> Callable[[], object]:
    settings = SimpleNamespace(optimiser=optimiser, learning_rate=1e-4, weight_decay=0, seed=1)
    vars(settings).update(update_tokens=None, batch_tokens=tokens, label_smoothing=0.1)
    updater = Updater(model, settings, ProcessGroup(model.device))
    batch = Batch(
        [LecaExample(row, row[1:]) for row in sentences(tokens // LENGTH)], IteratorState()
    )
    return lambda: updater.update([batch], 1e-4)


def training_flops(model: Leca, tokens: int) -> float:
    """Six for each token and each weight of a matrix: attention and the optimiser are left out."""
    return 6 * tokens * sum(weight.numel() for weight in model.parameters() if weight.ndim == 2)


def peak_flops(device: torch.device) -> float:
    size = 8192 if device.type == "cuda" else 2048
    matrix = torch.randn(size, size, device=device)
    with mixed_precision(device):
        seconds = [timed(lambda: (matrix @ matrix)[0, 0].item())[0] for _ in range(4)]
    return 2 * size**3 / min(seconds)


def measure(name: str, device: torch.device, args: argparse.Namespace, peak: float) -> list[object]:
    model, sources = random_network(name, device), sentences(args.sentences)
    update = updating(model, args.tokens, "muon" if name == "demo" else "adam")
    update()
    runs = {
        "update": lambda: timed(update)[0],
        "decode": lambda: timed(lambda: decode(model, sources))[0],
    }
    seconds = in_turn(runs, args.repeats)
    step = median(seconds["update"])
    share = training_flops(model, args.tokens) / step / peak
    rate = args.sentences / median(seconds["decode"])
    return [
        name,
        spread(seconds["update"]),
        f"{args.tokens / step:,.0f}",
        f"{share:.0%}",
        f"{rate:,.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=["demo", "base"])
    parser.add_argument("--tokens", type=int, default=1500, help="of each side, in an update")
    parser.add_argument("--sentences", type=int, default=50, help="to decode")
    parser.add_argument("--repeats", type=int, default=3)
    args, device = parser.parse_args(), choose_device()
    reuse_freed_memory()
    is_gpu, peak = device.type == "cuda", peak_flops(device)
    hardware = torch.cuda.get_device_name(device) if is_gpu else machine(torch.get_num_threads())
    print_table(
        f"Networks alone, on {hardware}; a large matrix product reaches {peak / 1e9:,.0f} GFLOPS",
        ["Shape", "Seconds an update", "Target tokens a second", "Of peak", "Sentences a second"],
        (measure(name, device, args, peak) for name in args.shapes),
    )


if __name__ == "__main__":
    main()
