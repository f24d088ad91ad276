"""How words inflect, in each language."""

from functools import cache

from termweave.morphology.base import Morphology
from termweave.morphology.germanic import German, Germanic
from termweave.morphology.japanese import Japanese
from termweave.morphology.russian import Russian
from termweave.text.languages import base_language

_CLASSES = {"de": German, "ja": Japanese, "nl": Germanic, "ru": Russian}


def morphology(language: str) -> Morphology:
    return _shared(base_language(language))


@cache
def _shared(language: str) -> Morphology:
    return _CLASSES.get(language, Morphology)(language)
