"""A document and its translation, which is a second file, as one catalogue."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from termweave.errors import InputError
from termweave.formats.documents import Document, Passage, Piece, TagTable, written, written_markup
from termweave.formats.units import Unit
from termweave.syntax.icu import plural_categories
from termweave.syntax.plural_forms import plural_source


class DocumentPair:
    """A document and any translation of it, as a catalogue.

    With `edits_translation`, the output is the translation with changes. Otherwise it has the
    source's layout, and the texts that the translation already has.
    """

    problems: Sequence[tuple[int, str]] = ()

    def __init__(
        self,
        source: Document,
        translation: Document | None,
        target_lang: str | None,
        edits_translation: bool,
    ) -> None:
        self._source, self._translation = source, translation
        self._language = (translation.language if translation else None) or target_lang
        self._edits_translation = edits_translation and translation is not None
        self._forms: dict[Hashable, dict[str, Passage]] = defaultdict(dict)
        for passage in source.passages:
            if passage.plural:
                self._forms[passage.plural[0]][passage.plural[1]] = passage
        self._passages = [*source.passages, *self._added_forms()]
        self._rows: dict[Unit, tuple[Passage, Passage | None, TagTable]] = {}
        self.units = [self._unit(*pair) for pair in self._pairs()]
        paired = {target for _, target, _ in self._rows.values()}
        self.unpaired_count = (
            sum(own not in paired for own in translation.passages) if translation else 0
        )

    def render(
        self, targets: Mapping[Unit, str], target_lang: str, approved: Container[Unit] = ()
    ) -> bytes:
        base = (self._edits_translation and self._translation) or self._source
        texts: dict[Passage, list[Piece]] = {}
        for unit, (source, target, tags) in self._rows.items():
            if unit in targets or (unit.target and not self._edits_translation):
                own = target if self._edits_translation and target else source
                texts[own] = list(tags.pieces(targets.get(unit, unit.target)))
        passages = self._passages if base is self._source else base.passages
        changed = (own for own in passages if any(part in texts for part in own.with_nested()))
        edits = [(*own.span, written(own, texts)) for own in changed]
        if base.language_span and base is self._source:
            edits.append((*base.language_span, base.write_language(target_lang)))
        parts, done = [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            parts += [base.text[done:start], text]
            done = end
        return "".join([*parts, base.text[done:]]).encode(base.encoding, "xmlcharrefreplace")

    def _added_forms(self) -> Iterator[Passage]:
        """Add the plural forms that the target language has and the source lacks."""
        stated = (
            [p.plural for p in self._translation.passages if p.plural] if self._translation else []
        )
        present: dict[Hashable, list[str]] = defaultdict(list)
        for group, category in stated:
            present[group].append(category)
        needed = plural_categories(self._language, False) if self._language else {}
        for group, forms in self._forms.items():
            due = [own for own, numbers in needed.items() if numbers or not self._edits_translation]
            if "other" in forms and (sibling := forms["other"].sibling):
                yield from (
                    sibling(c) for c in dict.fromkeys(due + present[group]) if c not in forms
                )

    def _pairs(self) -> Iterator[tuple[Passage, Passage | None]]:
        sources = [own for passage in self._passages for own in passage.with_nested()]
        if not self._translation:
            yield from ((own, None) for own in sources if own.pieces)
            return
        targets = [own for passage in self._translation.passages for own in passage.with_nested()]
        by_key = dict(zip(_keys(targets), targets, strict=True))
        self._check_structure(sources, targets)
        for key, own in zip(_keys(sources), sources, strict=True):
            is_unused = own.plural and own.plural[1] not in self._categories()
            if key in by_key or not (is_unused and self._edits_translation):
                yield own, by_key.get(key)

    def _categories(self) -> Mapping[str, list[int]]:
        return plural_categories(self._language or "en", False)

    def _check_structure(self, sources: list[Passage], targets: list[Passage]) -> None:
        blocks = ([own for own in side if own.key is None] for side in (sources, targets))
        for source, target in zip_longest(*blocks):
            if not (source and target and source.kind == target.kind):
                assert self._translation
                found, wanted = (
                    f"a {own.kind}" if own else "no more text" for own in (target, source)
                )
                place = f"{self._source.path}{f':{source.line}' if source else ''}"
                cause = f"the two files do not pair up: here is {found}, but {place} has {wanted}"
                raise InputError(cause, self._translation.path, target.line if target else None)

    def _unit(self, source: Passage, target: Passage | None) -> Unit:
        forms = self._forms[source.plural[0]] if source.plural else {}
        tags = TagTable.for_passages(filter(None, [source, target, *forms.values()]))
        others = {category: tags.text(own) for category, own in forms.items()}
        text, syntax = tags.text(source), source.syntax
        translation = tags.text(target) if target else ""
        category = source.plural[1] if source.plural else ""
        is_special = category == "zero" and category in forms  # i18next uses it for 0, always
        if "other" in forms and category in self._categories() and not is_special:
            wordings = others.get("one", others["other"]), others["other"]
            numbers, has_others = self._categories()[category], len(self._categories()) > 1
            text, syntax = plural_source(
                numbers, *wordings, translation, forms["other"].syntax, has_others
            )
        line = (target if target and self._edits_translation else source).line
        unit = Unit(
            text,
            translation,
            line,
            "finished" if translation else "open",
            self._source.language,
            self._language,
        )
        shown = {tag: written_markup(own, {}) for tag, own in tags.markup.items()}
        unit = replace(unit, syntax=syntax, markup=shown, context=source.note)
        self._rows[unit] = source, target, tags
        return unit


def _keys(passages: Iterable[Passage]) -> Iterator[tuple[Hashable, int]]:
    seen: Counter[Hashable] = Counter()
    for passage in passages:
        seen[passage.key] += 1
        yield passage.key, seen[passage.key]
