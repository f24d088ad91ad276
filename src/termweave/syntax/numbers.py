"""Whether a translation has the numbers of its source, in any notation or as words."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice

import regex
from babel import Locale, localedata
from babel.numbers import get_decimal_symbol, get_group_symbol

from termweave.syntax.literals import Literal, without_literals
from termweave.text.languages import base_language, uses_spaces
from termweave.text.placeholders import without_placeholders

LARGEST_SPELT = 1000
MOST_REPORTED = 100  # of one text: each costs a search of its translation
_NUMBER = regex.compile(r"(?<!\d)(?!(?<=[a-z])\d++[a-z])\d++(?:[.,:/-]\d++)*+")  # not in i18n
_DIGITS = regex.compile(r"\d+")
_GROUPED = regex.compile(
    r"[1-9]\d{0,2}(?P<group>[.,])\d{3}(?:(?P=group)\d{3})*(?:[.,](?P<rest>\d+))?"
)
_DECIMAL = regex.compile(r"(\d+)[.,](\d+)")
_SCALE = regex.compile(
    r"(?i)[千万萬億亿兆천만억]|thousand|[mb]illi[oa]|milh|\bm(?:io|rd|ln)|млн|тыс"
)
_COUNTS = regex.compile(r"[ -]\p{L}")


def find_numbers(text: str) -> list[Literal]:
    if not _DIGITS.search(text):
        return []
    matches = _NUMBER.finditer(without_literals(text))
    return [Literal(match[0], match.start(), "named", category="number") for match in matches]


@dataclass(frozen=True)
class NumberCheck:
    """Without `is_lenient`, a count of one may not be left to the grammar, as people leave it."""

    source: str
    translation: str
    language: str
    is_lenient: bool = True

    def missing(self) -> list[Literal]:
        if not (numbers := find_numbers(self.source)):
            return []
        text = without_placeholders(_in_ascii(self.translation))
        same, groups = set(_NUMBER.findall(text)), set(_digit_groups(text))
        changed = (own for own in numbers if own.text not in same)
        lacking = (own for own in changed if not _is_written(_in_ascii(own.text), text, groups))
        # Another number in its place is never a matter of wording.
        strays = groups - set(_digit_groups(_in_ascii(self.source)))
        due = (own for own in lacking if not self._is_reworded(own, groups, strays))
        return list(islice(due, MOST_REPORTED))

    def _is_reworded(self, number: Literal, groups: set[str], strays: set[str]) -> bool:
        parts = _digit_groups(_in_ascii(number.text))
        lacking = [part for part in parts if part not in groups]
        if _SCALE.search(self.source + self.translation):  # 2.5 million is 250万
            figures = {
                own.strip("0") for own in _digit_groups(regex.sub("[.,]", "", self.translation))
            }
            if "".join(parts).strip("0") in figures:
                return True
        if ":" in number.text or regex.match(r"(?i) ?[ap]\.?m\b", self.source, pos=number.end):
            hours = {str((int(parts[0][:2]) + 12) % 24), parts[0]}
            return not hours.isdisjoint(groups) and set(lacking) <= {parts[0], "0"}
        if not lacking or any(len(part) > len(str(LARGEST_SPELT)) for part in lacking):
            return False
        if all(self._names_month(int(part)) for part in lacking):
            return True
        counts = number.text in ("0", "1") and _COUNTS.match(self.source, number.end)
        is_implied = self.is_lenient and bool(counts)
        return not strays and (is_implied or all(self._spells(int(part)) for part in lacking))

    def _names_month(self, month: int) -> bool:
        return any(
            name in self.translation.lower() for name in _months(self.language).get(month, ())
        )

    def _spells(self, number: int) -> bool:
        edge = r"\b" * uses_spaces(self.language)
        words = _spellings(number, base_language(self.language))
        pattern = rf"(?i){edge}\L<words>{edge * (not self.is_lenient)}"
        return bool(
            words and regex.search(pattern, self.translation.replace("ё", "е"), words=words)
        )


def _is_written(number: str, text: str, groups: set[str]) -> bool:
    """`1,250.5` may be `1.250,5` or `1 250,5`. The parts of a date or a range may stand apart."""
    grouped, decimal = _GROUPED.fullmatch(number), _DECIMAL.fullmatch(number)
    if not (grouped or decimal) and groups.issuperset(_digit_groups(number)):
        return True
    if not (grouped or decimal or number.isdigit()):
        return False
    whole, fraction = decimal.groups() if decimal and not grouped else (number, "")
    if grouped and grouped["rest"]:
        whole, fraction = number[: grouped.start("rest") - 1], grouped["rest"]
    digits = regex.sub(r"\D", "", whole)
    pattern = regex.sub(r"(?<=\d)(?=(?:\d{3}){1,8}$)", lambda _: r"[.,'’\s٬]?", digits)
    pattern += rf"[.,٫]{fraction}" * bool(fraction)
    return regex.search(rf"(?<!\d){pattern}(?!\d)", text) is not None


def _digit_groups(text: str) -> list[str]:
    return [digits.lstrip("0") or "0" for digits in _DIGITS.findall(text)]


def _in_ascii(text: str) -> str:
    if text.isascii():
        return text
    return regex.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", text))


@lru_cache(2000)
def _spellings(number: int, language: str) -> list[str]:
    """List a number's cardinals and ordinals, in every gender and case."""
    from unicode_rbnf import RbnfEngine

    if number > LARGEST_SPELT or language not in RbnfEngine.get_supported_languages():
        return []
    engine = RbnfEngine.for_language(language)
    names = [
        n for n, own in engine.rulesets.items() if n.startswith("spellout") and not own.is_private
    ]
    return list(engine.format_number(number, ruleset_names=names).text_by_ruleset.values())


@cache
def _months(language: str) -> dict[int, set[str]]:
    if not (base := base_language(language)).isalpha() or not localedata.exists(base):
        return {}
    forms = [own["wide"] for own in Locale(base).months.values()]
    return {month: {own[month].lower() for own in forms} for month in range(1, 13)}


def in_notation(number: str, source_lang: str, target_lang: str) -> str:
    """Rewrite `1,250` as the target language would. `2.5` stays, since it may be a version."""
    languages = [base_language(source_lang), base_language(target_lang)]
    grouped = _GROUPED.fullmatch(number)
    if not (grouped and all(map(localedata.exists, languages))):
        return number
    old, new = ([get_group_symbol(own), get_decimal_symbol(own)] for own in languages)
    symbols = dict(zip(map(ord, old), new, strict=True))
    return number.translate(symbols) if grouped["group"] == old[0] else number
