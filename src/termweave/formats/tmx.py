"""TMX translation memories."""

from collections.abc import Iterator

from termweave.errors import InputError
from termweave.files import StrPath, open_binary
from termweave.formats.inline_tags import InlineText
from termweave.formats.language_names import best_matches
from termweave.formats.units import Unit, accepted_terms
from termweave.formats.xml_tree import Element, stream_elements


def read_tmx(path: StrPath, source_lang: str, target_lang: str) -> Iterator[Unit]:
    """Stream the translation units that have both languages."""
    languages = source_lang, target_lang
    is_empty = True
    with open_binary(path) as raw:
        for element in stream_elements(raw, path, ["tmx"], {"tu"}):
            source, target = (_segment(element, language) for language in languages)
            if source and target and source is not target:
                text = InlineText(source, target)
                is_empty = False
                notes = accepted_terms(e.text for e in element.descendants() if e.name == "note")
                yield Unit(
                    text.source, text.target, source.line, "finished", *languages, accepted=notes
                )
    if is_empty:
        raise InputError(f"holds no translation between {source_lang} and {target_lang}", path)


def _segment(unit: Element, language: str) -> Element | None:
    # TMX 1.1 says `lang`.
    variants = [
        (variant.attributes.get("xml:lang") or variant.attributes.get("lang", ""), variant)
        for variant in unit.children("tuv")
    ]
    return next((variant.child("seg") for variant in best_matches(language, variants)), None)
