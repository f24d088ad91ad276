"""What a chat model is asked, and the translation in what it replies."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import regex
from jinja2 import StrictUndefined, TemplateError, meta
from jinja2.sandbox import SandboxedEnvironment

from termweave.chat.quotes import unquoted
from termweave.errors import InputError
from termweave.files import StrPath, read_text
from termweave.records import Segment
from termweave.terms.violations import Violation
from termweave.text.languages import english_name
from termweave.text.placeholders import find_placeholders

DEFAULT = Path(__file__).with_name("prompt.jinja")
LONGEST_SOURCE = 1500  # characters
_LANGUAGES = "source_language", "target_language"
_VARIABLES = {"source", *_LANGUAGES, "terms", "placeholders", "context", "examples"}
_REASONING = regex.compile(r"(?s)\A.*</think(?:ing)?>|<think(?:ing)?>.*")
_PREAMBLE = regex.compile(
    r"(?i)\A(?:(?:sure|certainly|of course|okay)\b[^\n:]{0,20}[,.!]\s*)?"
    r"(?:here(?: is|'s|’s) [^\n:]{0,80}|(?:the )?(?:\w+ )?translation[^\n:]{0,60}):\s*"
)
_LOOP = regex.compile(r"(\p{L}.{2,60}?)\1{3}")


class Prompt:
    """A Jinja template. docs/chat-models.md lists its variables."""

    def __init__(self, source_lang: str, target_lang: str, path: StrPath | None = None) -> None:
        self._languages = english_name(source_lang), english_name(target_lang)
        self.label = f"{self._languages[1]}:"  # a reply that begins so goes straight on to the text
        self._path, text = path, read_text(path or DEFAULT)[0].removeprefix("\ufeff")
        jinja = SandboxedEnvironment(trim_blocks=True, undefined=StrictUndefined)
        try:
            used = meta.find_undeclared_variables(jinja.parse(text))
            self._template = jinja.from_string(text)
        except TemplateError as error:
            raise InputError(
                f"broken template: {error}", path, getattr(error, "lineno", None)
            ) from error
        if "source" not in used:
            raise InputError("the prompt must hold {{ source }}, the text to translate", path)
        if unknown := used - _VARIABLES:
            raise InputError(
                f"unknown variable {min(unknown)}; there are {', '.join(sorted(_VARIABLES))}", path
            )

    def question(self, segment: Segment) -> str:
        terms = [
            replace(t, targets=()) if t.optional else t
            for t in segment.terms
            if t.forbidden or not t.optional
        ]
        names = dict(zip(_LANGUAGES, self._languages, strict=True)) | segment.hints._asdict()
        placeholders = [own.text for own in find_placeholders(segment.source)]
        try:
            return self._template.render(
                source=segment.source, terms=terms, placeholders=placeholders, **names
            )
        except TemplateError as error:
            raise InputError(f"broken template: {error}", self._path) from error

    def translation_in(self, reply: str, source: str) -> str:
        """Take away reasoning, a preamble, added quotes, and the remarks on later lines."""
        text = _REASONING.sub("", reply).strip()
        if ":" not in source or "\n" in text:
            text = _PREAMBLE.sub("", text)
        lines = (line.strip().removeprefix(self.label).strip() for line in text.splitlines())
        skipped = "```", f"{self._languages[0]}:"
        return unquoted(
            next((own for own in lines if own and not own.startswith(skipped)), ""), source
        )

    def is_no_translation(self, text: str, segment: Segment) -> bool:
        """Tell whether a reply loops, or repeats the instructions, which hold the terms too."""
        is_echo = text in self.question(segment).splitlines()
        return is_echo or bool(_LOOP.search(text) and not _LOOP.search(segment.source))


def correction(violations: Sequence[Violation]) -> str:
    faults = "; ".join(dict.fromkeys(own.message for own in violations))
    return (
        f"That translation has faults: {faults}. Correct them, and change as little else as you "
        "can. Reply with the corrected translation alone."
    )
