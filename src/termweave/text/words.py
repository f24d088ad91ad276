"""Word boundaries from MeCab or Moses. The text itself is never rewritten."""

import shlex
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from termweave.config.text import TextSettings
from termweave.errors import InputError
from termweave.text.languages import base_language, is_content_word, uses_spaces
from termweave.text.placeholders import Placeholder, find_placeholders
from termweave.text.width import to_full_width

CONTENT, PLACEHOLDER, OTHER = "c", "p", "o"

Tagger = Callable[[str], tuple[list[str], str]]  # the tokens, and a letter for the kind of each

_DEPENDENT_NOUNS = ("名詞,非自立", "名詞,代名詞", "名詞,数", "名詞,副詞可能", "名詞,特殊")
CACHED_WORDS = 200_000
_DEFAULT_SETTINGS = TextSettings()


class Words(NamedTuple):
    """Words that join up to the text, and a letter for the kind of each."""

    words: list[str]
    kinds: str


class WordSplitter:
    """A word carries the whitespace before it. A placeholder is one word, and carries none."""

    def __init__(self, language: str, settings: TextSettings = _DEFAULT_SETTINGS) -> None:
        japanese = base_language(language) == "ja"
        self.language = language
        self.widens = japanese and settings.width == "full"
        self.finds_placeholders = settings.placeholders
        self._tagger = _mecab(settings.mecab_dictionary) if japanese else _moses(language)

    def placeholders(self, text: str) -> list[Placeholder]:
        return find_placeholders(text) if self.finds_placeholders else []

    def prose(self, text: str) -> str:
        """The text with a space in place of each placeholder."""
        for placeholder in reversed(self.placeholders(text)):
            text = f"{text[: placeholder.start]} {text[placeholder.end :]}"
        return text

    def normalise(self, text: str) -> str:
        """The form that the networks learn from and read: NFC, and widened where configured."""
        pieces, position = [], 0
        for placeholder in self.placeholders(text):
            pieces += [self._normalise_prose(text[position : placeholder.start]), placeholder.text]
            position = placeholder.end
        return "".join(pieces) + self._normalise_prose(text[position:])

    def split(self, text: str) -> list[str]:
        return self.tag(text).words

    def tag_sentence(self, text: str) -> Words:
        """With a space in front where words have one, so that the first word is like the rest."""
        return self.tag(f" {text}" if text and uses_spaces(self.language) else text)

    def tag(self, text: str) -> Words:
        words: list[str] = []
        kinds, position = "", 0
        for placeholder in self.placeholders(text):
            prose = self._tag_prose(text[position : placeholder.start])
            words += [*prose.words, placeholder.text]
            kinds += prose.kinds + PLACEHOLDER
            position = placeholder.end
        last = self._tag_prose(text[position:])
        return Words(words + last.words, kinds + last.kinds) if words else last

    def _normalise_prose(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        return to_full_width(text) if self.widens else text

    def _tag_prose(self, text: str) -> Words:
        tokens, kinds = self._tagger(text.replace("\0", " "))
        return Words(tokens, kinds) if "".join(tokens) == text else _cut_at(text, tokens, kinds)


def _cut_at(text: str, tokens: list[str], kinds: str) -> Words:
    """Cut the text where the tagger's tokens end, passing over any that it rewrote."""
    words: list[str] = []
    position = 0
    for token in tokens:
        start = text.find(token, position)
        if start < 0:
            kinds = kinds[: len(words)] + kinds[len(words) + 1 :]
        else:
            words.append(text[position : (position := start + len(token))])
    if position < len(text):
        return Words([*words, text[position:]], kinds + OTHER)
    return Words(words, kinds)


@cache
def _mecab(dictionary: str | None) -> Tagger:
    import ipadic
    import MeCab

    # Two lines a word: its surface, then the first two levels of its part of speech.
    line = shlex.quote(r"%m\n%f[0],%f[1]\n")
    arguments = f"{ipadic.MECAB_ARGS} -F {line} -U {line} -E {shlex.quote(' ')}"
    if dictionary:
        arguments += f" -d {shlex.quote(dictionary)}"
    try:
        tagger = MeCab.Tagger(arguments)
    except RuntimeError as error:
        raise InputError("MeCab cannot load this dictionary", dictionary) from error

    def tag(text: str) -> tuple[list[str], str]:
        fields = tagger.parse(text).split("\n")
        tokens, parts_of_speech = fields[:-1:2], fields[1::2]
        return tokens, "".join(map(_japanese_kind, tokens, parts_of_speech))

    return tag


@lru_cache(CACHED_WORDS)
def _japanese_kind(word: str, part_of_speech: str) -> str:
    nominal = part_of_speech.startswith(("名詞", "接頭詞,名詞接続"))
    is_noun = nominal and not part_of_speech.startswith(_DEPENDENT_NOUNS)
    return CONTENT if is_noun and word[:1].isalnum() else OTHER


@cache
def _moses(language: str) -> Tagger:
    from mosestokenizer import MosesTokenizer

    try:
        tokenizer = MosesTokenizer(base_language(language))
    except RuntimeError:  # Moses has no abbreviations for it; its own script then uses English's
        tokenizer = MosesTokenizer("en")

    @lru_cache(CACHED_WORDS)
    def kind(word: str) -> str:
        return CONTENT if is_content_word(word, language) else OTHER

    def tag(text: str) -> tuple[list[str], str]:
        tokens = list(filter(None, tokenizer.tokenize(text)))
        return tokens, "".join(map(kind, tokens))

    return tag
