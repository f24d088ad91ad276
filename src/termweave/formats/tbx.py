"""TBX termbases, versions 2 and 3, with data categories as attributes or as tags."""

from collections.abc import Iterator

from termweave.errors import InputError
from termweave.files import StrPath, open_binary
from termweave.formats.concepts import DO_NOT_TRANSLATE, FORBIDDEN, Concept
from termweave.formats.language_names import best_matches
from termweave.formats.xml_tree import Element, stream_elements
from termweave.text.languages import base_language


def read_tbx(path: StrPath, source_lang: str, target_lang: str | None) -> list[Concept]:
    """Without a `target_lang`, the termbase must have just one other language."""
    concepts = []
    languages: set[str] = set()
    with open_binary(path) as raw:
        for entry in stream_elements(raw, path, ["tbx", "martif"], {"conceptEntry", "termEntry"}):
            sections = [
                (section.inherited("xml:lang") or "", section)
                for section in entry.children("langSec", "langSet")
            ]
            languages.update(base_language(code) for code, _ in sections)
            sources = best_matches(source_lang, sections)
            others = [section for _, section in sections if section not in sources]
            targets = best_matches(target_lang, sections) if target_lang else others
            if sources:
                concepts.append(_concept(entry, sources, targets))
    others_found = languages - {base_language(source_lang)}
    has_target = base_language(target_lang) in languages if target_lang else len(others_found) == 1
    if not concepts or not (has_target or all(concept.untranslated for concept in concepts)):
        wanted = f"{source_lang} and {target_lang or 'one other language'}"
        raise InputError(f"needs {wanted}, but has {', '.join(sorted(languages)) or 'none'}", path)
    for concept in concepts if len(others_found) == 1 else ():
        (concept.target_lang,) = others_found
    return concepts


def _concept(entry: Element, sources: list[Element], targets: list[Element]) -> Concept:
    concept = Concept(entry.line, [wording for wording, _ in _terms(sources)])
    labels = (e for e in entry.descendants() if e.name in ("termNote", "note", "descrip"))
    concept.untranslated = any(DO_NOT_TRANSLATE.fullmatch(label.text.strip()) for label in labels)
    by_preference = sorted(_terms(targets), key=lambda term: "preferred" not in " ".join(term[1]))
    for wording, statuses in by_preference:
        is_forbidden = any(map(FORBIDDEN.fullmatch, statuses))
        (concept.forbidden if is_forbidden else concept.targets).append(wording)
    return concept


def _terms(sections: list[Element]) -> Iterator[tuple[str, list[str]]]:
    """Each term's wording and statuses."""
    for section in sections:
        for group in section.children("termSec", "tig", "ntig"):
            parts = list(group.descendants())
            statuses = [part.text.strip() for part in parts if _is_status(part)]
            for term in (part for part in parts if part.name == "term"):
                yield " ".join(term.text.split()), statuses


def _is_status(element: Element) -> bool:
    category = element.attributes.get("type", element.name).lower()
    return category.endswith("status") or category == "normativeauthorization"
