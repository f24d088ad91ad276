"""What a glossary does to real catalogues: the checker's errors, and the quality.

Each translation is also written to results/glossary/, to be read.
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

from benchmarks import ROOT
from benchmarks.catalogues import Catalogues, Message
from benchmarks.timing import CORES, machine, print_table
from termweave import Translator
from termweave.files import write_lines
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.records import Translation
from termweave.terms.term import parse_terms
from termweave.terms.violations import Checker

OUTPUTS = ROOT / "results/glossary"
SENTENCES = 300
Rows = Iterator[Sequence[object]]


@cache
def t5(size: str) -> Translator:
    return Translator.load(f"google-t5/t5-{size}", source_lang="en", target_lang="de")


def sources_of(messages: Sequence[Message]) -> list[str]:
    return [message.source for message in messages]


def texts_of(translations: Sequence[Translation]) -> list[str]:
    return [translation.text for translation in translations]


def save(name: str, messages: Sequence[Message], results: Sequence[Translation]) -> None:
    pairs = zip(messages, results, strict=True)
    rows = ((own.stage, message.source, own.draft, own.text) for message, own in pairs)
    write_lines(OUTPUTS / f"{name}.tsv", ("\t".join(" ".join(c.split()) for c in r) for r in rows))


def checker_errors(args: argparse.Namespace) -> Rows:
    yield "Language", "Right translations", "False alarms", "Real faults", "Caught"
    for language in ("de", "es", "ru"):
        texts, checker = Catalogues(language, args.split), Checker("en", language)
        right = texts.following_the_glossary()
        alarms = [bool(checker.violations(*own, texts.usual.terms(own.source))) for own in right]
        caught = [
            bool(checker.violations(*message, [term]))
            for message in texts.messages
            for term in texts.usual.terms(message.source)
            if not texts.has_usual_wording(term, message.reference)
        ]
        yield language, len(right), f"{fmean(alarms):.1%}", len(caught), f"{fmean(caught):.1%}"


def house_wordings(args: argparse.Namespace) -> Rows:
    yield "Strings", "BLEU: no glossary", "Usual wordings", "House wordings", "Usual word stays"
    texts, translator = Catalogues("ja", args.split), Translator.load(args.japanese)
    messages, scorer = texts.following_the_glossary(3, 25)[:400], SacrebleuScorer("ja")
    free, usual, house = (
        translator.translate(sources_of(messages), glossary=glossary)
        for glossary in (None, texts.usual, texts.house)
    )
    save("ja-house", messages, house)
    references, swapped = [own.reference for own in messages], list(map(texts.swapped, messages))
    stays = [
        any(
            texts.has_usual_wording(term, own.text) and not texts.has_usual_wording(term, wanted)
            for term in texts.usual.terms(message.source)
        )
        for message, own, wanted in zip(messages, house, swapped, strict=True)
    ]
    pairs = (free, references), (usual, references), (house, swapped)
    scores = (f"{scorer.bleu(texts_of(own), wanted):.1f}" for own, wanted in pairs)
    yield len(messages), *scores, f"{fmean(stays):.1%}"


def own_terms(args: argparse.Namespace) -> Rows:
    yield "German", "BLEU", "chrF", "Sentences with their terms"
    messages, terms = Catalogues("de", args.split).with_own_terms(SENTENCES)
    sources, references = sources_of(messages), [message.reference for message in messages]
    drafts = t5("base").translate(sources)
    systems = {
        "t5-small, no terms": t5("small").translate(sources),
        "t5-small, with terms": t5("small").translate(sources, terms),
        "t5-base, no terms": drafts,
        "Those, post-edited by t5-small": t5("small").post_edit(sources, texts_of(drafts), terms),
    }
    scorer, checker = SacrebleuScorer("de"), Checker("en", "de")
    for number, (name, results) in enumerate(systems.items()):
        save(f"de-own-terms-{number}", messages, results)
        own = texts_of(results)
        held = [
            not checker.violations(*row)
            for row in zip(sources, own, map(parse_terms, terms), strict=True)
        ]
        scores = scorer.bleu(own, references), scorer.chrf(own, references)
        yield name, *(f"{score:.1f}" for score in scores), f"{fmean(held):.1%}"


def post_editing(args: argparse.Namespace) -> Rows:
    yield "Translations", "Model", "Glossary", "Strings", "Changed", "Left for review"
    only = {"dev": "django-allauth", "test": "wagtail"}[args.split]
    runs = [
        ("de", "", "usual", "t5-small", t5("small")),
        ("de", only, "house", "t5-base", t5("base")),
    ]
    if args.russian.exists():
        runs.append(("ru", only, "house", "LeCA", Translator.load(args.russian)))
    for language, wheel, column, name, translator in runs:
        texts = Catalogues(language, args.split, wheel)
        messages = texts.following_the_glossary()
        results = translator.post_edit(
            *zip(*messages, strict=True), glossary=getattr(texts, column)
        )
        save(f"{language}-post-edit-{column}", messages, results)
        changed = fmean(own.text != own.draft for own in results)
        left = fmean(own.stage == "review" for own in results)
        yield (
            f"{wheel or 'All'}, {language}",
            name,
            column,
            len(results),
            f"{changed:.1%}",
            f"{left:.1%}",
        )


def translating(args: argparse.Namespace) -> Rows:
    yield "Language", "Model", "Strings", "Usual word stays"
    runs = [("de", "t5-small", t5("small"))]
    if args.russian.exists():
        runs.append(("ru", "LeCA", Translator.load(args.russian)))
    for language, name, translator in runs:
        texts = Catalogues(language, args.split)
        messages = texts.following_the_glossary(3, 25)[:SENTENCES]
        results = translator.translate(sources_of(messages), glossary=texts.house)
        save(f"{language}-house", messages, results)
        stays = (
            any(texts.has_usual_wording(term, own.text) for term in texts.usual.terms(source))
            for source, own in zip(sources_of(messages), results, strict=True)
        )
        yield language, name, len(results), f"{fmean(stays):.1%}"


TABLES = {
    table.__name__: table
    for table in (checker_errors, house_wordings, own_terms, post_editing, translating)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--japanese", type=Path, default=ROOT / "results/demo/en-ja/model")
    parser.add_argument("--russian", type=Path, default=ROOT / "results/russian/en-ru/model")
    args = parser.parse_args()
    for name in args.tables:
        rows = TABLES[name](args)
        print_table(f"{name}, on {args.split}: {machine(CORES)}", list(map(str, next(rows))), rows)


if __name__ == "__main__":
    main()
