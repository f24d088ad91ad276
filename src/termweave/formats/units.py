"""What every bilingual file comes down to: source texts and their translations."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Protocol

from termweave.terms.term import Term

# "open" ones have no translation, or one made for an older source.
Status = Literal["open", "unreviewed", "finished"]

_ICU_CHOICE = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal|choice)\s*,")


@dataclass(frozen=True, eq=False)
class Unit:
    """One text to translate. Its languages are None where the file does not state them."""

    source: str
    target: str
    line: int
    status: Status = "finished"
    source_lang: str | None = None
    target_lang: str | None = None
    terms: tuple[Term, ...] = ()  # where the file gives them

    @property
    def is_icu_choice(self) -> bool:
        """Whether it is an ICU plural or select message, whose braces hold prose."""
        return _ICU_CHOICE.search(self.source) is not None


class Catalogue(Protocol):
    """A file whose translations can be replaced while all else in it stays as it is."""

    units: list[Unit]

    def render(self, targets: Mapping[Unit, str], target_lang: str) -> bytes:
        """The file with these targets in place, each marked as needing review."""
