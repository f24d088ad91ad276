"""Decoding beside fairseq and CTranslate2, at beam 5. Batch sizes are chosen on dev."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from operator import ne
from typing import Any

from benchmarks.demo import Demo, Sentences
from benchmarks.networks import LENGTH, SHAPES, SIZES
from benchmarks.timing import Server, in_turn, machine, print_table, spread, timed
from termweave.baselines.fairseq import Fairseq
from termweave.baselines.training import train_baseline
from termweave.config.baselines import BaselineSettings
from termweave.config.networks import LecaSettings, TransformerConfig
from termweave.metrics.consistency import emptied, holds_terms
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.text.codec import Codec

Reply = dict[str, Any]
Contestant = Callable[..., Reply]  # takes sentences, and perhaps a batch size
BATCHES = (16, 64, 256)
FREE, FORCED = "termweave, no terms", "termweave, `search`"
INT8 = ", int8"
OURS = {
    FREE: {"repair": "none"},
    f"{FREE}{INT8}": {"repair": "none", "int8": True},
    "termweave, `none`": {"repair": "none"},
    FORCED: {"repair": "search"},
    f"{FORCED}{INT8}": {"repair": "search", "int8": True},
    "termweave, `mslevt`": {"repair": "mslevt"},
    "termweave, `none` at beam 30": {"repair": "none", "beam": 30},
}


def ours(server: Server, name: str, sentences: Sentences, batch: int = 0) -> Reply:
    terms = [[]] * len(sentences.sources) if name.startswith(FREE) else sentences.terms
    return server.ask(sources=sentences.sources, terms=terms, batch=batch, **OURS[name])


def peer(server: Server, codec: Codec, forced: bool, sentences: Sentences, batch: int) -> Reply:
    """Its time includes our tokenising and detokenising, as termweave's does."""

    def encode() -> tuple[list[Any], dict[str, Any]]:
        options = {"penalty": BaselineSettings().constrained_length_penalty} if forced else {}
        if forced:
            options["terms"] = [list(map(codec.encode_target, own)) for own in sentences.terms]
        return list(map(codec.encode_source, sentences.sources)), options

    before, (encoded, options) = timed(encode)
    reply = server.ask(sources=[tokens for tokens, _ in encoded], batch=batch, **options)
    slots = (own for _, own in encoded)
    after, texts = timed(lambda: list(map(codec.decode, reply["outputs"], slots)))
    return reply | {"outputs": texts, "seconds": before + reply["seconds"] + after}


def at_best_batch(contestants: Mapping[str, Contestant], dev: Sentences) -> dict[str, Contestant]:
    best = {
        name: min(BATCHES, key=lambda batch, run=run: run(dev, batch=batch)["seconds"])
        for name, run in contestants.items()
    }
    print("\nBatch sizes:", ", ".join(f"{name} {batch}" for name, batch in best.items()))
    return {name: partial(run, batch=best[name]) for name, run in contestants.items()}


def compare(contestants: Mapping[str, Contestant], sentences: Sentences, repeats: int) -> None:
    runs = {name: partial(run, sentences) for name, run in contestants.items()}
    results = in_turn(runs, repeats)
    print_table(
        f"{len(sentences.sources):,} sentences: {sentences.name}",
        ["System", "Seconds", "Peak MB", "BLEU", "CS", "FS"],
        (_row(name, replies, sentences) for name, replies in results.items()),
    )
    for name in (name for name in results if name.endswith(INT8)):
        outputs = (results[own][-1]["outputs"] for own in (name, name.removesuffix(INT8)))
        print(f"{name} changes {sum(map(ne, *outputs)):,} outputs")


def _row(name: str, replies: Sequence[Reply], sentences: Sentences) -> list[str]:
    costs = [spread([r["seconds"] for r in replies]), f"{max(r['megabytes'] for r in replies):.0f}"]
    texts, bleu = (
        replies[-1]["outputs"],
        partial(SacrebleuScorer("ja").bleu, references=sentences.references),
    )
    if not isinstance(texts[0], str):
        return [name, *costs, "", "", ""]
    whole = holds_terms(texts, sentences.terms, "ja")
    quality = f"{bleu(texts):.2f} {sum(whole) / len(whole):.3f} {bleu(emptied(texts, whole)):.2f}"
    return [name, *costs, *quality.split()]


def demo_shape(
    demo: Demo, fairseq: Fairseq | None, repeats: int, large: int, stack: ExitStack
) -> None:
    server = stack.enter_context(demo.serve_ours(demo.model))
    dev, test = demo.split("dev"), demo.split("test")
    own = {name: partial(ours, server, name) for name in OURS}
    for run in own.values():
        run(dev.first(2))  # loads the model
    peers = {}
    if fairseq:
        checkpoint, codec = demo.baselines / "plain.pt", demo.codec()
        for name in ("fairseq", "CTranslate2"):
            server = stack.enter_context(demo.serve_peer(fairseq, name, checkpoint))
            peers[name] = partial(peer, server, codec, False)
            if name == "fairseq":
                peers["fairseq `--constraints`"] = partial(peer, server, codec, True)
    tuned = at_best_batch(peers, dev.first(256))
    compare(own | tuned, test, repeats)
    main = {name: own[name] for name in (FREE, FORCED)}
    singly = {name: partial(run, batch=1) for name, run in (main | peers).items()}
    compare(singly, replace(test.first(30), name="test, one at a time"), repeats)
    if large:
        rounded = {name + INT8: own[name + INT8] for name in main}
        compare(main | rounded | tuned, demo.from_training(large), 1)


def base_shape(demo: Demo, fairseq: Fairseq | None, repeats: int, stack: ExitStack) -> None:
    """The weights are all but random, so every output is held to one length."""
    codec = demo.codec()

    def on_ids(server: Server, sentences: Sentences, **options: int) -> Reply:
        sources = [codec.encode_source(source)[0] for source in sentences.sources]
        return server.ask(sources=sources, length=LENGTH, **options)

    server = stack.enter_context(demo.serve_ours("base"))
    own = {FREE: partial(on_ids, server), FREE + INT8: partial(on_ids, server, int8=True)}
    for run in own.values():
        run(demo.split("dev").first(2))  # builds the network
    peers = {}
    if fairseq:
        checkpoint = demo.scratch / "base.pt"
        if not checkpoint.exists():
            leca = LecaSettings(
                shape=TransformerConfig(**dict(zip(SIZES, SHAPES["base"], strict=True)))
            )
            recipe = BaselineSettings(minutes=0.01, batch_tokens=300).recipe(leca)
            train_baseline(fairseq, demo.baselines / "data/plain", recipe, 1e-4, checkpoint)
        for name in ("fairseq", "CTranslate2"):
            server = stack.enter_context(demo.serve_peer(fairseq, name, checkpoint))
            peers[name] = partial(on_ids, server)
    test = replace(demo.split("test"), name="test, 512 wide with 6+6 layers")
    compare(own | at_best_batch(peers, demo.split("dev").first(64)), test.first(100), repeats)


def main() -> None:
    parser = Demo.parser(__doc__)
    parser.add_argument("--large", type=int, default=10_000, help="other sentences, timed once")
    parser.add_argument("--shapes", nargs="+", choices=("demo", "base"), default=("demo", "base"))
    args = parser.parse_args()
    demo = Demo(args)
    print(machine(args.threads))
    if "demo" in args.shapes:
        with ExitStack() as stack:
            demo_shape(demo, demo.fairseq(), args.repeats, args.large, stack)
    if "base" in args.shapes:
        with ExitStack() as stack:
            base_shape(demo, demo.fairseq(), args.repeats, stack)


if __name__ == "__main__":
    main()
