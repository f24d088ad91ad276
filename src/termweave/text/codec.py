"""Between the text of one language pair and the tokens that the networks read and write."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

from termweave.config.text import TextSettings
from termweave.text.languages import uses_spaces
from termweave.text.placeholders import without_placeholders
from termweave.text.slots import Slot, plan_slots
from termweave.text.subwords import BaseVocabulary
from termweave.text.tokens import is_slot
from termweave.text.words import PLACEHOLDER, Words, WordSplitter

SLOT_CHARACTER = "\ufffc"


class Codec:
    def __init__(
        self, vocabulary: BaseVocabulary, source_lang: str, target_lang: str, settings: TextSettings
    ) -> None:
        self.vocabulary, self.settings = vocabulary, settings
        self.source = WordSplitter(source_lang, settings)
        self.target = WordSplitter(target_lang, settings)
        self.space = " " * uses_spaces(target_lang)
        self._tag_target = lru_cache(20_000)(self.target.tag_sentence)

    def encode_source(self, text: str) -> tuple[list[int], list[Slot]]:
        """Return the tokens, and a slot for each placeholder."""
        text = self.source.normalise(text)
        slots = plan_slots(self.source.placeholders(text))
        return self.vocabulary.encode(self.source.tag_sentence(text), slots), slots

    def encode_replacing(
        self, text: str, replacements: Mapping[tuple[int, int], list[int]], slots: Sequence[Slot]
    ) -> list[int]:
        """Encode a normalised source, with these tokens in place of these spans of it."""
        words, kinds = self.source.tag_sentence(text)
        edges = list(accumulate(map(len, words), initial=len(text) - sum(map(len, words))))
        tokens: list[int] = []
        encoded = self.vocabulary.encode_words(Words(words, kinds), slots)
        for word, (start, end), own in zip(words, pairwise(edges), encoded, strict=True):
            inside = sorted(span for span in replacements if span[0] < end and start < span[1])
            position = start
            for first, last in inside:  # Moses keeps `user-defined` as one word
                tokens += self.vocabulary.encode_word(
                    word[position - start : max(0, first - start)].rstrip()
                )
                tokens += replacements[first, last] * (first >= start)
                position = last
            tokens += self.vocabulary.encode_word(word[position - start :]) if inside else own
        return tokens

    def encode_target(self, text: str, slots: Sequence[Slot] = ()) -> list[int]:
        """Encode a term exactly as it is written. A placeholder without a slot is spelt out."""
        return self.vocabulary.encode(self._tag_target(text), slots)

    def encode_draft(self, text: str, slots: Sequence[Slot]) -> list[Sequence[int]]:
        """Encode each word of a translation, leaving out the placeholders that have no slot."""
        words = self.target.tag_sentence(text)
        encoded = zip(self.vocabulary.encode_words(words, slots), words.kinds, strict=True)
        return [word for word, kind in encoded if kind != PLACEHOLDER or is_slot(word[0])]

    def decode(self, tokens: Sequence[int], slots: Sequence[Slot] = ()) -> str:
        return self.vocabulary.decode(tokens, slots).strip()

    def token_starts(self, text: str, tokens: Sequence[int]) -> list[int]:
        """Find where each of the tokens that `encode_draft` gave for `text` starts in it."""
        hidden = without_placeholders(text) if self.target.finds_placeholders else text
        encoded, position, starts = hidden.encode(), 0, []
        for token in tokens:
            spelling = (
                SLOT_CHARACTER.encode()
                if is_slot(token)
                else self.vocabulary.spellings[token].strip()
            )
            found = encoded.find(spelling, position)
            starts.append(max(found, position))
            position = max(found + len(spelling), position)
        characters = [*accumulate(not _continues(byte) for byte in encoded), len(text) + 1]
        return [characters[start] - 1 for start in starts]

    def surface(self, tokens: Sequence[int]) -> tuple[str, list[int]]:
        """Return the text, with one character for each slot, and where each token starts."""
        spellings = self.vocabulary.spellings
        spelt = [SLOT_CHARACTER.encode() if is_slot(t) else spellings[t] for t in tokens]
        begun = [0, *accumulate(sum(not _continues(byte) for byte in part) for part in spelt)]
        starts = [begun[i] - (bool(part) and _continues(part[0])) for i, part in enumerate(spelt)]
        return b"".join(spelt).decode(errors="replace"), starts


def _continues(byte: int) -> bool:
    return byte & 0xC0 == 0x80
