"""What a glossary, post-editing, very many terms and a busy machine cost, and what int8 changes."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from operator import ne
from random import Random
from statistics import median

from benchmarks.catalogues import Catalogues
from benchmarks.decoding import WMT
from benchmarks.demo import Demo, Sentences, read_sentences
from benchmarks.glossary import sources_of, t5, texts_of
from benchmarks.timing import in_turn, machine, print_table, spread, timed
from termweave import Translator
from termweave.allocator import reuse_freed_memory

Work = Callable[[], object]
KANA = "カキクケコサシスセソタチツテトナニヌネノ"
TRAINING = """
from termweave.jobs.startup import share_busy_cores; share_busy_cores()
from benchmarks.networks import *
reuse_freed_memory(); update = updating(random_network("demo", torch.device("cpu")), 1500, "muon")
print([timed(lambda: [update() for _ in range(10)])[0] for _ in range(2)][1])
"""


def ratio(name: str, base: Work, other: Work, repeats: int) -> list[str]:
    results = in_turn({"base": partial(timed, base), "other": partial(timed, other)}, repeats)
    return _row(name, *([seconds for seconds, _ in own] for own in results.values()))


def _row(name: str, base: list[float], other: list[float]) -> list[str]:
    return [name, spread(base), spread(other), f"{median(other) / median(base):.2f}"]


def with_a_glossary(
    name: str, translator: Translator, count: int, repeats: int
) -> Iterator[list[str]]:
    texts = Catalogues(translator.target_lang, "test")
    messages = [
        m for m in texts.following_the_glossary(5, 25) if len(texts.usual.terms(m.source)) == 1
    ]
    sources, drafts = sources_of(messages[:count]), [own.reference for own in messages[:count]]
    free = partial(translator.translate, sources)
    mend = partial(translator.post_edit, sources, drafts, glossary=texts.house)
    label = f"{name}, {len(sources)} strings"
    yield ratio(
        f"{label}: a glossary's usual wordings", free, partial(free, glossary=texts.usual), repeats
    )
    yield ratio(f"{label}: house wordings", free, partial(free, glossary=texts.house), repeats)
    yield ratio(f"{label}: post-editing one term", free, mend, repeats)


def bare_term(name: str, translator: Translator, test: Sentences, repeats: int) -> list[str]:
    """Each draft is a reference that has another word in the place of its first term."""
    rows = zip(test.references, test.terms, strict=True)
    drafts = [text.replace(own[0], "xyz") if own else text for text, own in rows]
    return ratio(
        f"{name}, {len(drafts)} sentences with bare terms: post-editing one",
        partial(translator.translate, test.sources, test.terms),
        partial(translator.post_edit, test.sources, drafts, test.terms),
        repeats,
    )


def many_terms(translator: Translator) -> list[str]:
    rng = Random(0)
    terms = ["".join(rng.choices(KANA, k=33)) for _ in range(300)]
    few, many = (partial(translator.translate, ["Open it."], [own]) for own in (terms[:75], terms))
    return ratio("The demo, 75 terms of 33 characters: 300 of them", few, many, 1)


def beside_a_busy_process(name: str, seconds: Callable[[], float], repeats: int) -> list[str]:
    def when_busy() -> float:
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
            try:
                return seconds()
            finally:
                process.kill()

    results = in_turn({"idle": seconds, "busy": when_busy}, repeats)
    return _row(f"{name}: beside one busy process", *results.values())


def training_seconds() -> float:
    return float(subprocess.check_output([sys.executable, "-c", TRAINING]))


def rows(demo: Demo, repeats: int) -> Iterator[list[str]]:
    translator, test = Translator.load(demo.model), demo.split("test")
    yield from with_a_glossary("The demo", translator, 500, repeats)
    yield from with_a_glossary("t5-small", t5("small"), 200, repeats)
    yield bare_term("The demo", translator, test, repeats)
    if WMT.with_suffix(".dic").exists():
        yield bare_term(
            "t5-small", t5("small"), read_sentences(WMT).part(slice(-200, None)), repeats
        )
    decode = partial(translator.translate, test.sources, test.terms)
    yield beside_a_busy_process("The demo's test set", lambda: timed(decode)[0], repeats)
    yield beside_a_busy_process("Ten updates of the demo", training_seconds, repeats)
    yield many_terms(translator)  # last, since collecting its garbage takes seconds


def main() -> None:
    args = Demo.parser(__doc__).parse_args()
    reuse_freed_memory()
    demo, header = Demo(args), ["Work: with what", "Seconds", "With it", "Ratio"]
    print_table(f"Costs, on {machine(args.threads)}", header, rows(demo, args.repeats))
    test, translator = demo.split("test"), Translator.load(demo.model)
    together = texts_of(translator.translate(test.sources, test.terms))
    others = {
        "alone": [
            translator.translate([s], [t])[0] for s, t in zip(test.sources, test.terms, strict=True)
        ],
        "in float32": Translator.load(demo.model, precision="float32").translate(
            test.sources, test.terms
        ),
    }
    for name, results in others.items():
        changed = sum(map(ne, together, texts_of(results)))
        print(f"Of {len(together)} sentences, {changed} differ {name}")


if __name__ == "__main__":
    main()
