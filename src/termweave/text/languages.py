"""What termweave needs to know of a language and its script."""

from functools import lru_cache

import regex

from termweave.errors import InputError

UNSPACED_LANGUAGES = frozenset({"ja", "zh", "th", "lo", "km", "my"})

_PLAIN_CODES = frozenset({"de", "en", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ru", "zh"})
_MODIFIER_SCRIPTS = {"latin": "Latn", "latn": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva"}

# Script extensions, so that the prolonged sound mark ー counts as kana.
UNSPACED_SCRIPT = (
    r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)
WORD_CHARACTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED_SCRIPT}]"
_WORD_CHARACTER = regex.compile(WORD_CHARACTER, regex.V1)


@lru_cache(1000)
def language_tag(code: str) -> str:
    """Turn a locale or a model's code into a BCP 47 tag: `sr@latin` is sr-Latn, `>>deu<<` is de."""
    code = code.strip().removeprefix("<2").strip("<>_")
    name, _, modifier = code.partition("@")
    name = name.partition(".")[0]
    if name in ("C", "POSIX"):
        return "en"
    script = _MODIFIER_SCRIPTS.get(modifier.lower())
    if not script and name in _PLAIN_CODES:  # spares the commonest calls the wait for an import
        return name
    from langcodes import Language, LanguageTagError

    try:
        language = Language.get(name).prefer_macrolanguage()
    except LanguageTagError:  # a corpus may call its two sides anything
        return name.lower().replace("_", "-")
    return str(language.update_dict({"script": script}) if script else language)


def base_language(code: str) -> str:
    """Return the language alone: `pt_BR` is `pt`, `jpn_Jpan` is `ja`, and `no` is `nb`."""
    base = language_tag(code).partition("-")[0] if code else ""
    return "nb" if base == "no" else base


def english_name(code: str) -> str:
    """Name a language, with its region or script if the code has one: "Portuguese (Brazil)"."""
    from babel import Locale, UnknownLocaleError

    try:
        return (
            Locale.parse(language_tag(code), "-", resolve_likely_subtags=True).english_name or code
        )
    except (UnknownLocaleError, ValueError) as error:
        raise InputError(f"{code} is not a language code") from error


def uses_spaces(language: str) -> bool:
    return base_language(language) not in UNSPACED_LANGUAGES


def is_word_character(character: str) -> bool:
    """Whether this is a letter or digit of a script that puts spaces between its words."""
    return _WORD_CHARACTER.match(character) is not None


ENGLISH_FUNCTION_WORDS = frozenset(
    """a about above after again against all already also am an and another any are as at be
    because been before being below between both but by can cannot could did do does done down
    during each either else every for from had has have having he her here him his how however i
    if in into is it its just may me might more most must my neither no nor not now of off on once
    only onto or other our out over own per please same shall she should since so some such than
    that the their them then there these they this those through to too under unless until up
    upon us very via was we were what when where whether which while who whom whose why will with
    within without would yet you your don doesn didn isn aren wasn won""".split()  # noqa: SIM905
)


def is_content_word(word: str, language: str) -> bool:
    """Whether a word could be part of a term. Beyond English, length is the only guide."""
    if not word[:1].isalpha():
        return False
    if base_language(language) == "en":
        return len(word) > 1 and word.lower() not in ENGLISH_FUNCTION_WORDS
    return len(word) > 3 or not uses_spaces(language)
