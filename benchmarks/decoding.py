"""Decoding beside CTranslate2 and fairseq, at the same beam. Peers are tuned on dev."""

import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import ROOT
from benchmarks.demo import Demo, Sentences, read_sentences
from benchmarks.timing import Server, in_turn, machine, print_table, spread, timed
from termweave import Translator
from termweave.allocator import reuse_freed_memory
from termweave.config.baselines import BaselineSettings
from termweave.metrics.consistency import holds_terms
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.text.codec import Codec

Run = Callable[[Sentences], list[str]]
Peer = Callable[[Sentences, int], list[str]]  # takes a batch size too
BATCHES, ALONE = (16, 32, 64, 256), 20
KYOTO, WMT = ROOT / "resources/kyoto-en-ja", ROOT / "results/wmt20-terms/en-de/dev"


class Contest(NamedTuple):
    translator: Translator
    dev: Sentences
    test: Sentences
    peers: Mapping[str, Peer]


def ours(translator: Translator, with_terms: bool, sentences: Sentences) -> list[str]:
    terms = sentences.terms if with_terms else None
    return [result.text for result in translator.translate(sentences.sources, terms)]


def alone(run: Run, sentences: Sentences) -> list[str]:
    return [run(sentences.part(slice(n, n + 1)))[0] for n in range(len(sentences.sources))]


def served(
    server: Server, codec: Codec, forced: bool, sentences: Sentences, batch: int
) -> list[str]:
    """Ask a peer that runs in fairseq's environment. Its time includes our tokenising."""
    encoded, options = list(map(codec.encode_source, sentences.sources)), {}
    if forced:
        options["penalty"] = BaselineSettings().constrained_length_penalty
        options["terms"] = [list(map(codec.encode_target, own)) for own in sentences.terms]
    reply = server.ask(sources=[tokens for tokens, _ in encoded], batch=batch or 1, **options)
    return list(map(codec.decode, reply["outputs"], (slots for _, slots in encoded)))


def demo_contest(demo: Demo, stack: ExitStack) -> Contest:
    peers = {}
    for name in ("fairseq", "CTranslate2") if (fairseq := demo.fairseq()) else ():
        server = stack.enter_context(demo.serve_peer(fairseq, name, demo.baselines / "plain.pt"))
        forced = name == "fairseq"
        peers[name + " `--constraints`" * forced] = partial(served, server, demo.codec(), forced)
    dev = demo.split("dev").part(slice(128))
    return Contest(Translator.load(demo.model), dev, demo.split("test"), peers)


def other_contest(name: str, stack: ExitStack) -> Contest | None:
    stem = KYOTO / "test" if name == "kyoto" else WMT
    if not (find_spec("ctranslate2") and stem.with_suffix(".dic").exists()):
        print(f'Skipped {name}: it needs {stem}.dic and pip install ".[bench]"', file=sys.stderr)
        return None
    folder, sentences = Path(stack.enter_context(TemporaryDirectory())), read_sentences(stem)
    if name == "kyoto":
        translator = Translator.load(KYOTO / "model")
        dev, test = read_sentences(KYOTO / "dev").part(slice(128)), sentences.part(slice(500))
    else:
        translator = Translator.load(f"google-t5/{name}", source_lang="en", target_lang="de")
        # WMT20's test set is not public, so the end of its dev set stands in.
        dev, test = sentences.part(slice(100)), sentences.part(slice(-200, None))
    # In one process, our forking would slow the peer, and its memory would slow our forking.
    pool = stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
    ask = partial(pool.submit, ctranslate2_texts, name, translator.options.beam, folder)
    ask(dev.sources[:2], 1).result()
    peers = {"CTranslate2": lambda own, batch: ask(own.sources, batch).result()}
    return Contest(translator, dev, test, peers)


def ctranslate2_texts(
    name: str, beam: int, folder: Path, sources: list[str], batch: int
) -> list[str]:
    return _loaded_ctranslate2(name, beam, folder)(sources, batch)


@cache
def _loaded_ctranslate2(
    name: str, beam: int, folder: Path
) -> Callable[[list[str], int], list[str]]:
    from benchmarks.ctranslate2_peer import leca_peer, t5_peer

    reuse_freed_memory()
    if name == "kyoto":
        return leca_peer(KYOTO / "model", folder)
    return t5_peer(f"google-t5/{name}", beam, folder)


def at_its_best(peer: Peer, dev: Sentences, batches: tuple[int, ...], singly: bool) -> Run:
    runs = [partial(lambda batch, own: peer(own, batch), batch) for batch in batches]
    runs = [partial(alone, run) for run in runs] if singly else runs
    return min(runs, key=lambda run: timed(partial(run, dev))[0])


def rows(contest: Contest, repeats: int) -> Iterator[list[str]]:
    translator, dev, test, peers = contest
    own = {"termweave, no terms": False, "termweave, every term": True}
    runs: dict[str, Run] = {name: partial(ours, translator, flag) for name, flag in own.items()}
    singly = {name: partial(alone, run) for name, run in runs.items()}
    for run in (*runs.values(), *singly.values()):
        run(dev.part(slice(2)))
    for name, peer in peers.items():
        runs[name] = at_its_best(peer, dev, BATCHES, False)
        singly[name] = at_its_best(peer, dev.part(slice(3)), (0, 1), True)
    batched, single = (
        in_turn({name: partial(timed, partial(run, part)) for name, run in group.items()}, repeats)
        for group, part in ((runs, test), (singly, test.part(slice(ALONE))))
    )
    for name, results in batched.items():
        texts, language = results[-1][1], translator.target_lang
        seconds = (spread([time for time, _ in own[name]]) for own in (batched, single))
        chrf = SacrebleuScorer(language).chrf(texts, test.references)
        held = sum(holds_terms(texts, test.terms, language)) / len(texts)
        yield [name, *seconds, f"{chrf:.1f}", f"{held:.2f}", f"{sum(map(len, texts)):,}"]


def main() -> None:
    parser = Demo.parser(__doc__)
    models = "demo", "kyoto", "t5-small", "t5-base"
    parser.add_argument("--models", nargs="+", choices=models, default=models)
    args = parser.parse_args()
    reuse_freed_memory()  # as the command and the rules do
    for name in args.models:
        with ExitStack() as stack:
            contest = (
                demo_contest(Demo(args), stack) if name == "demo" else other_contest(name, stack)
            )
            if contest:
                title = f"{name}, {len(contest.test.sources)} sentences, on {machine(args.threads)}"
                header = ["System", "Seconds", f"{ALONE} one at a time", "chrF", "CS", "Characters"]
                print_table(title, header, rows(contest, args.repeats))


if __name__ == "__main__":
    main()
