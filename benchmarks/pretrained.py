"""Our search beside `transformers`' `generate`, on the first dev sentences of wmt20-terms."""

import argparse
import sys
from functools import partial
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks import ROOT
from benchmarks.timing import in_turn, machine, print_table, spread, timed
from termweave import Translator
from termweave.files import read_lines
from termweave.formats.term_lists import read_term_list
from termweave.metrics.consistency import holds_terms
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer

MODEL, PREFIX, BEAM = "google-t5/t5-small", "translate English to German: ", 4


class Generate:
    def __init__(self) -> None:
        self._model = AutoModelForSeq2SeqLM.from_pretrained(MODEL)
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL)

    def __call__(self, sources: list[str], batch: int) -> list[str]:
        order, texts = sorted(sources, key=lambda s: len(self._tokenizer.tokenize(s))), {}
        for part in (order[first : first + batch] for first in range(0, len(order), batch)):
            inputs = self._tokenizer([PREFIX + s for s in part], padding=True, return_tensors="pt")
            limit = 3 * inputs.input_ids.shape[1]
            found = self._model.generate(**inputs, num_beams=BEAM, max_new_tokens=limit)
            texts.update(zip(part, self._tokenizer.batch_decode(found, True), strict=True))
        return [texts[source] for source in sources]


def ours(translator: Translator, sources: list[str], terms: list[list[str]]) -> list[str]:
    return [translation.text for translation in translator.translate(sources, terms)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=ROOT / "results/wmt20-terms")
    parser.add_argument("--sentences", type=int, default=64)
    parser.add_argument("--batches", type=int, nargs="+", default=[8, 32], help="of `generate`")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    dev, part = args.results / "en-de/dev.src", slice(args.sentences)
    if not dev.with_suffix(".dic").exists():
        print(f"Skipped: {dev} is absent; run config/wmt20-terms.yaml first", file=sys.stderr)
        return
    sources, references = (list(read_lines(dev.with_suffix(s)))[part] for s in (".src", ".ref"))
    terms = read_term_list(dev.with_suffix(".dic"))[part]
    load, generate = partial(Translator.load, MODEL, source_lang="en", target_lang="de"), Generate()
    runs = {f"`generate`, batches of {n}": partial(generate, sources, n) for n in args.batches}
    for repair in ("none", "search"):
        runs[f"termweave, `{repair}`"] = partial(ours, load(repair=repair), sources, terms)
    results = in_turn({name: partial(timed, run) for name, run in runs.items()}, args.repeats)
    rows = []
    for name, own in results.items():
        texts = own[-1][1]
        scores = (
            SacrebleuScorer("de").chrf(texts, references),
            sum(holds_terms(texts, terms, "de")) / len(texts),
        )
        rows.append(
            [name, spread([seconds for seconds, _ in own]), f"{scores[0]:.2f}", f"{scores[1]:.3f}"]
        )
    title = (
        f"{MODEL}, {len(sources)} sentences at beam {BEAM}, on {machine(torch.get_num_threads())}"
    )
    print_table(title, ["System", "Seconds", "chrF", "CS"], rows)


if __name__ == "__main__":
    main()
