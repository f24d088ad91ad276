"""What the mentions of a term in a source say about its translation."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from termweave.morphology import morphology
from termweave.morphology.japanese import Japanese
from termweave.terms.inflection import Span, words_of
from termweave.terms.wording import is_function_word
from termweave.text.languages import base_language, uses_spaces

# Words that can stand for a noun mentioned before.
_PRONOUNS = {
    "cs": r"ho|ji|je|jej|jeho|její|jejich|ten|ta|to|kter\w+",
    "de": r"er|sie|es|ihn|ihm|ihr\w*|sein\w+|dessen|deren|da[rzmfdv]\w+"
    r"|(?:dies|ein|kein|solch|jen|ander|welch)\w*(?! \p{Lu})",
    "en": r"it|its|they|them|their|he|she|him|her|his|one|ones|those",
    "es": r"él|ell[oa]s?|sus?|un[oa]s?(?=[.,])|otr[oa]s?"
    r"|\w{2,}(?:r|ndo)(?:se)?l[oa]s?|\w*[áéíóú]\w+l[oa]s?|los?"
    r"|(?:que|no|se) las?|(?:el|la|los|las) (?:que|de)",
    "fr": r"il|ils|elle|elles|lui|eux|y|son|sa|ses|leurs?|cel(?:ui|le|les)|ceux"
    r"|(?<=-)l(?:e|a|es)|l(?:e|a|es) \w+(?:er|ir|re)|l['’]\w+(?:er|ir|re)",
    "it": r"ess[oaie]|su[oaei]|suoi|loro|ne|quell[oaie]|\w{3,}[aeir]l[oaie]",
    "ja": r"それ|これ|その|この|もの",
    "nl": r"hij|hem|ze|zij|deze|die|hun|er\w+",
    "pl": r"go|ją|je|jego|jej|ich|nim|niej|nich|któr\w+",
    "pt": r"[dn]?el[ea]s?|seus?|suas?|(?<=-)l?[oa]s?",
    "ru": r"он[аои]?|н?(?:его|её|ее|ей|ему|их|им|ими)|н[её]м|котор\w+|сво\w+|друг\w+",
}
_PREPOSITION = regex.compile(r"(?ri)\b(?:to|for|on|of|after|before|during) \Z")
_NEXT_WORD = regex.compile(r"-\w| (\w+)")
STEM_LETTERS = 5


class Usage(NamedTuple):
    """How the source uses a term, which decides what else may stand for it."""

    has_capital: bool = False
    as_action: bool = False  # "adding", "to delete": many languages have a noun here
    as_modifier: bool = False  # "key pair": Slavic languages have an adjective here


def usage_of(source: str, mentions: Sequence[Span], language: str) -> Usage:
    has_capital = any(not source[start:end].islower() for start, end in mentions)
    if base_language(language) != "en":
        return Usage(has_capital)
    as_action = any(
        source.endswith("ing", 0, end) or _PREPOSITION.match(source, 0, start)
        for start, end in mentions
    )
    following = filter(None, (_NEXT_WORD.match(source, end) for _, end in mentions))
    return Usage(
        has_capital, as_action, any(not is_function_word(m[1] or "", "en") for m in following)
    )


def count_relatives(wording: str, translation: str) -> int:
    """Count the words of a translation that hold the stem of a wording's longest word."""
    word = max(wording.lower().split(), key=len)
    return translation.lower().count(
        word[: max(min(len(word) - 1, STEM_LETTERS), len(word) - 3)] or word
    )


def has_competing_word(source: str, translation: str, source_lang: str, target_lang: str) -> bool:
    """Tell whether another word seems to stand where a mention of the term is lacking.

    It does not if the translation has a pronoun, or fewer content words than its source: then
    the mention was replaced by the pronoun, or left out.
    """
    pronouns = _PRONOUNS.get(base_language(target_lang))
    edge = r"\b" * uses_spaces(target_lang)
    if pronouns is None or regex.search(f"{edge}(?:{pronouns}){edge}", translation):
        return False
    return _content_words(translation, target_lang) >= _content_words(source, source_lang)


def _content_words(text: str, language: str) -> int:
    if isinstance(words := morphology(language), Japanese):
        kinds = (token.part_of_speech for token in words.tokens(text) if token.lemma != "する")
        return sum(
            k.startswith(("名詞", "動詞", "形容詞")) and "非自立" not in k and "接尾" not in k
            for k in kinds
        )
    return sum(not is_function_word(word.text, language) for word in words_of(text))
