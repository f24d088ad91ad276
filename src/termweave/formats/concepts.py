"""A glossary entry as its file states it, and the words that files use for a term's status."""

import re
from dataclasses import dataclass, field

FORBIDDEN = re.compile(
    r"(?:deprecated|superseded|forbidden|prohibited|banned|obsolete|rejected|avoid"
    r"|not[ _-]?recommended|do[ _-]?not[ _-]?use|使用禁止|禁止|非推奨)"
    r"(?:[ _-]?(?:term|target|translation)s?)?(?:-admn-sts)?",
    re.IGNORECASE,
)
DO_NOT_TRANSLATE = re.compile(
    r"[(\[<（]?(?:(?:do[ _-]?not|don['’]?t|no)[ _-]?translate|dnt|(?:un|non-?)translatable"
    r"|翻訳しない|翻訳不要|訳さない)\.?[)\]>）]?",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Concept:
    """Wordings that mean the same. `targets` come in order of preference."""

    line: int
    sources: list[str]
    targets: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    untranslated: bool = False
    exact: bool = False  # the targets are not to be inflected
    target_lang: str = ""  # where the file names it
