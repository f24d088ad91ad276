"""A chat model on German catalogues: the terms reached at each stage, chrF, and the time."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import torch
from sacrebleu import corpus_chrf
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.catalogues import Catalogues
from benchmarks.timing import machine, print_table, timed
from termweave import Translator
from termweave.chat.prompt import Prompt
from termweave.model_folder import is_endpoint
from termweave.records import Segment


def generating(name: str, segments: Sequence[Segment]) -> float:
    """Time `generate` on our prompts at the better of two batch sizes."""
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    model, prompt = AutoModelForCausalLM.from_pretrained(name), Prompt("en", "de")
    frame = partial(tokenizer.apply_chat_template, tokenize=False, add_generation_prompt=True)
    ordered = sorted(segments, key=lambda own: len(own.source))
    texts = [
        frame([{"role": "user", "content": prompt.question(s)}]) + prompt.label for s in ordered
    ]
    endings = [tokenizer.eos_token_id, *tokenizer.encode("\n", add_special_tokens=False)]

    def run(size: int) -> None:
        for first in range(0, len(texts), size):
            inputs = tokenizer(texts[first : first + size], padding=True, return_tensors="pt")
            limit = 10 + 2 * len(tokenizer.encode(ordered[first : first + size][-1].source))
            model.generate(**inputs, max_new_tokens=limit, do_sample=False, eos_token_id=endings)

    return min(timed(partial(run, size))[0] for size in (16, 64))


def rows(args: argparse.Namespace) -> Iterator[list[Any]]:
    texts = Catalogues("de", args.split)
    messages = list({own.source: own for own in texts.following_the_glossary(5, 15)}.values())[
        : args.count
    ]
    sources, references = [own.source for own in messages], [own.reference for own in messages]
    translator = Translator.load(args.model, source_lang="en", target_lang="de")
    segments = [Segment(own, terms=tuple(texts.usual.terms(own))) for own in sources]
    checker = translator.pipeline().checker

    def row(name: str, seconds: float, outputs: list[str], stages: str) -> list[Any]:
        pairs = zip(segments, outputs, strict=True)
        right = sum(not checker.violations(own.source, text, own.terms) for own, text in pairs)
        return [
            name,
            f"{seconds:.1f}",
            right,
            f"{corpus_chrf(outputs, [references]).score:.1f}",
            stages,
        ]

    if not is_endpoint(args.model):
        yield ["`generate`", f"{generating(args.model, segments):.1f}", "", "", ""]
    seconds, drafts = timed(partial(translator.backend.translate, segments, 1))
    yield row("The prompt alone", seconds, drafts, "")
    seconds, results = timed(
        partial(translator.translate, sources, glossary=texts.usual, return_errors=True)
    )
    outputs, stages = (
        [getattr(own, "text", "") for own in results],
        Counter(getattr(own, "stage", "failed") for own in results),
    )
    yield row("The guarantee", seconds, outputs, ", ".join(f"{a} {b}" for a, b in stages.items()))
    for lines in list(zip(sources, drafts, outputs, strict=True))[: args.show]:
        print("", *lines, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--split", default="test")
    parser.add_argument("--count", type=int, default=48)
    parser.add_argument("--show", type=int, default=0, help="outputs to print")
    args = parser.parse_args()
    title = f"{args.model}, {args.count} strings, on {machine(torch.get_num_threads())}"
    print_table(title, ["", "Seconds", "Without a fault", "chrF", "Stages"], rows(args))


if __name__ == "__main__":
    main()
