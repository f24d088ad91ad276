"""gettext's `Plural-Forms` rules."""

import gettext
import re
from collections import defaultdict

from babel.messages.plurals import PLURALS, get_plural

from termweave.syntax.plural_forms import NUMBERS
from termweave.text.languages import base_language, language_tag

_RULE = re.compile(r"nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]+)")


class PluralRule:
    """`numbers` has the small numbers that each form serves. Raises ValueError for a bad rule."""

    def __init__(self, text: str) -> None:
        match = _RULE.search(text)
        if not match:
            raise ValueError(text)
        self.text, self.form_count = text, int(match[1])
        self.numbers: dict[int, list[int]] = defaultdict(list)
        try:
            form_of = gettext.c2py(match[2])
            for number in NUMBERS:
                self.numbers[form_of(number)].append(number)
        except (ArithmeticError, SyntaxError) as error:
            raise ValueError(text) from error

    @classmethod
    def of_language(cls, language: str | None) -> "PluralRule":
        codes = language_tag(language or "en").replace("-", "_"), base_language(language or "en")
        return cls(get_plural(next((code for code in codes if code in PLURALS), "en")).plural_forms)
