"""Real catalogues from wheels, and our glossaries for them in dictionary forms.

A glossary in benchmarks/glossaries/ gives each entry's `usual` wording, a `house` wording that the
catalogues' translators did not use, and a `stem`. The stem is a pattern that finds the usual
wording in any form, and so tells without our matcher whether a translation has it.
"""

import csv
import re
from collections import Counter
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks import ROOT
from termweave import Glossary, Term
from termweave.data.alignment import Aligner
from termweave.data.download import download_wheel
from termweave.formats.concepts import Concept
from termweave.formats.corpora_wheels import read_wheel
from termweave.terms.aligned_sampling import AlignedPair, AlignedSampler
from termweave.text.placeholders import placeholder_faults, without_placeholders
from termweave.text.words import WordSplitter

# Rules and thresholds were chosen on dev.
WHEELS = {
    "dev": (
        "django==5.2.20",
        "django-allauth==65.23.4",
        "horizon==27.0.0",
        "pretix==2026.10.1",
        "weblate==2026.10.1",
    ),
    "test": ("ckan==2.12.0", "django-oscar==4.2.1", "wagtail==8.1.1"),
}


class Message(NamedTuple):
    source: str
    reference: str


class Catalogues:
    def __init__(self, language: str, split: str, only: str = "") -> None:
        """`only` narrows the split to the wheels whose names begin so."""
        self.language = language
        with Path(__file__).with_name("glossaries").joinpath(f"{language}.csv").open() as table:
            self._rows = {row["source"]: row for row in csv.DictReader(table)}
        self.usual, self.house = map(self._glossary, ("usual", "house"))
        wheels = (wheel_file(pin) for pin in WHEELS[split] if pin.startswith(only))
        pairs = {source: text for wheel in wheels for source, text in read_wheel(wheel, language)}
        self.messages = [
            Message(source, text)
            for source, text in sorted(pairs.items())
            if text.strip() and text != source and not placeholder_faults(source, text)
        ]
        Random(0).shuffle(self.messages)

    def has_usual_wording(self, term: Term, text: str) -> bool:
        stem = self._rows[term.source]["stem"]
        return re.search(stem, without_placeholders(text), re.IGNORECASE) is not None

    def swapped(self, message: Message) -> str:
        """Put the house wordings into a reference, in a language whose terms do not inflect."""
        reference = message.reference
        for term in self.usual.terms(message.source):
            reference = reference.replace(term.text, self._rows[term.source]["house"])
        return reference

    def following_the_glossary(
        self, fewest_words: int = 1, most_words: int = 1000
    ) -> list[Message]:
        """List the messages that have terms, and the usual wording of each in their translation."""
        return [
            Message(source, reference)
            for source, reference in self.messages
            if fewest_words <= len(source.split()) <= most_words
            if (terms := self.usual.terms(source))
            if all(self.has_usual_wording(term, reference) for term in terms)
        ]

    def with_own_terms(self, count: int) -> tuple[list[Message], list[dict[str, str]]]:
        """Pick sentences, each with terms in dictionary form that word alignment finds in it."""
        splitters = WordSplitter("en"), WordSplitter(self.language)
        words = [tuple(map(WordSplitter.tag_sentence, splitters, own)) for own in self.messages]
        links = Aligner(words).links(words)
        pairs = [AlignedPair(s.words, t, own) for (s, t), own in zip(words, links, strict=True)]
        sampler, rng = AlignedSampler([], "en", self.language), Random(0)
        drawn = [[own[:2] for own in sampler.draw(pair, 3, rng)] for pair in pairs]
        # A pair of words that recurs is hardly ever a fault of the alignment.
        counts = Counter(term for terms in drawn for term in terms)
        terms = (dict(t for t in own if counts[t] > 1 and " " not in t[1]) for own in drawn)
        rows = zip(self.messages, terms, strict=True)
        usable = [row for row in rows if row[1] and 6 <= len(row[0].source.split()) <= 30][:count]
        return [message for message, _ in usable], [own for _, own in usable]

    def _glossary(self, column: str) -> Glossary:
        concepts = (Concept(0, [source], [row[column]]) for source, row in self._rows.items())
        return Glossary(concepts, "en", self.language)


def wheel_file(pin: str) -> Path:
    path = ROOT / "resources/wheels" / f"{pin.replace('==', '-')}.whl"
    if not path.exists():
        download_wheel(*pin.split("=="), path)
    return path
