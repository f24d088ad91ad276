"""Japanese verbs and adjectives, through MeCab. A form is the stem that auxiliaries attach to."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from termweave.morphology.base import Morphology, WordClass

# By IPAdic's conjugation type: what replaces the last kana of the dictionary form.
_ENDINGS = {
    "一段": ("", "れ", "ろ", "よ"),
    "五段・カ行促": ("き", "か", "け", "こ", "っ"),
    "五段・カ行": ("き", "か", "け", "こ", "い"),
    "五段・ガ行": ("ぎ", "が", "げ", "ご", "い"),
    "五段・サ行": ("し", "さ", "せ", "そ"),
    "五段・タ行": ("ち", "た", "て", "と", "っ"),
    "五段・ナ行": ("に", "な", "ね", "の", "ん"),
    "五段・バ行": ("び", "ば", "べ", "ぼ", "ん"),
    "五段・マ行": ("み", "ま", "め", "も", "ん"),
    "五段・ラ行": ("り", "ら", "れ", "ろ", "っ"),
    "五段・ワ行": ("い", "わ", "え", "お", "っ"),
    "カ変": ("", "い", "れ"),
    "形容詞": ("く", "かっ", "けれ", "", "き"),
}


class Token(NamedTuple):
    start: int
    end: int
    part_of_speech: str
    conjugation: str
    lemma: str

    @property
    def is_particle(self) -> bool:
        return self.part_of_speech.startswith("助詞")


class Japanese(Morphology):
    def __init__(self, language: str) -> None:
        super().__init__(language)
        self.tokens = lru_cache(1000)(self._tokens)

    def _word_class(self, word: str) -> WordClass:
        """Many nouns become verbs with する, so a word is never surely no verb."""
        is_verbal = any(
            t.part_of_speech.startswith(("動詞", "名詞,サ変")) for t in self.tokens(word)[-1:]
        )
        return "either" if is_verbal else "name"

    def is_form_at(self, text: str, start: int, end: int, of: str) -> bool:
        """Tell whether MeCab reads this stretch of the text as a form of the word `of`."""
        last = self.tokens(of)[-1]
        if not last.conjugation or last.lemma in ("する", "だ"):
            return True
        token = next((token for token in self.tokens(text) if token.end >= end), None)
        if token is None or token.end != end:
            return False
        # MeCab takes many a stem for a noun, as 取り消し, or for the potential verb, as 取り消せ.
        is_own_word = token.start >= start and end - start > 1
        return token.lemma == last.lemma or is_own_word

    def _lemma(self, word: str) -> str:
        tokens = self.tokens(word)
        return word[: tokens[-1].start] + tokens[-1].lemma if tokens else word

    def _distinct_forms(self, word: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, [word, *self._forms(word)])))

    def _forms(self, word: str) -> Iterator[str]:
        for last in self.tokens(word)[-1:]:
            if last.start and (last.lemma, word[last.start :]) in (
                ("する",) * 2,
                ("だ", "な"),
                ("だ",) * 2,
            ):
                yield word[: last.start]
            elif word.endswith(last.lemma):
                kinds = (own for kind, own in _ENDINGS.items() if last.conjugation.startswith(kind))
                yield from (word[:-1] + ending for ending in next(kinds, ()))

    def _tokens(self, text: str) -> list[Token]:
        tokens, position = [], 0
        for line in self._tagger.parse(text.replace("\0", " ")).split("\n")[:-2]:
            surface, _, features = line.rpartition("\t")
            fields, start = features.split(","), text.find(surface, position)
            position = start + len(surface)
            lemma, conjugation = fields[6].replace("*", surface), fields[4].strip("*")
            tokens.append(Token(start, position, ",".join(fields[:2]), conjugation, lemma))
        return tokens

    @cached_property
    def _tagger(self) -> Any:
        import ipadic
        import MeCab

        return MeCab.Tagger(ipadic.MECAB_ARGS)
