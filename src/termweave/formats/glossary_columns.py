"""Finding what each column of a glossary table holds, from its header."""

import re
from dataclasses import dataclass, field

from termweave.errors import InputError
from termweave.formats.concepts import DO_NOT_TRANSLATE, FORBIDDEN
from termweave.formats.language_names import best_matches, language_called
from termweave.text.languages import base_language

_SOURCE_WORDS = frozenset({"source", "src", "original", "原文", "原語"})
_TARGET_WORDS = frozenset({"target", "tgt", "trg", "translation", "translations", "訳語", "訳文"})
_TERM_WORDS = frozenset({"term", "terms", "用語"})
_FILLERS = frozenset({"text", "language", "preferred", "approved", "synonym", "synonyms"})
_ROLE_WORDS = _SOURCE_WORDS | _TARGET_WORDS | _TERM_WORDS | _FILLERS
_REMARKS = ("note", "comment", "defin", "descr", "example", "context", "forbid", "deprec", "status")
_GLOSSES = ("meaning", "explan", "remark", "gloss")
_STATUS = re.compile(r"(?:\w+[ _-]?)?status|usage|flags?|状態|ステータス")
# An underscore or hyphen parts words, but for the one in a code such as en_US.
_WORD = re.compile(r"[a-z]{2}[_-](?:han[st]|[a-z]{2})(?![a-z])|[^\W\d_]+")


@dataclass
class Columns:
    """Column indices by role. `width` is the number of cells that a row may fill."""

    width: int
    sources: list[int]
    targets: list[int]
    forbidden: list[int] = field(default_factory=list)
    status: list[int] = field(default_factory=list)
    do_not_translate: list[int] = field(default_factory=list)
    translate: list[int] = field(default_factory=list)
    exact: list[int] = field(default_factory=list)
    target_lang: str = ""


@dataclass(frozen=True)
class _Label:
    language: str | None
    words: frozenset[str]


_NO_LABEL = _Label(None, frozenset())


def _role(words: frozenset[str]) -> int:
    roles = _SOURCE_WORDS, _TARGET_WORDS, _TERM_WORDS, _FILLERS, words
    return next((index for index, own in enumerate(roles) if own & words), -1)


@dataclass(frozen=True)
class HeaderReader:
    """Without a `target_lang`, the target is the only other language that the header names."""

    source_lang: str
    target_lang: str | None

    def languages(self, cells: list[str]) -> list[str]:
        codes = (self._label(cell).language for cell in cells)
        return list(dict.fromkeys(base_language(code) for code in codes if code))

    def is_header(self, cells: list[str]) -> bool:
        return all(self._sides(cells))

    def names_columns(self, cells: list[str]) -> bool:
        """Tell whether a row is some header, such as `Term, German`, and not an entry."""
        filled = [cell for cell in cells if cell]
        labels = set(map(self._label, filled))
        is_remark = [cell.lower().startswith((*_REMARKS, *_GLOSSES)) for cell in filled]
        named = (
            self._label(c) != _NO_LABEL or own for c, own in zip(filled, is_remark, strict=True)
        )
        # `Term, 用語` and `German, ドイツ語` say one thing twice.
        meanings = {own.language or _role(own.words) for own in labels}
        return all(named) and len(meanings) > 1

    def columns(self, cells: list[str]) -> Columns:
        columns = Columns(len(cells), *self._sides(cells))
        codes = {self._label(cells[index]).language for index in columns.targets} - {None}
        if len(codes) > 1:
            names = ", ".join(cells[index].strip() for index in columns.targets)
            raise InputError(f"the target column could be any of {names}; keep just one")
        columns.target_lang = next(iter(codes), None) or ""
        for index, name in enumerate(cell.strip().lower().rstrip("?") for cell in cells):
            if FORBIDDEN.fullmatch(re.sub(r"\s*\(.*\)$", "", name)):
                columns.forbidden.append(index)
            elif DO_NOT_TRANSLATE.fullmatch(name):
                columns.do_not_translate.append(index)
            elif name in ("translate", "translatable"):
                columns.translate.append(index)
            elif name in ("exact", "exact match", "exact form"):
                columns.exact.append(index)
            elif _STATUS.fullmatch(name):
                columns.status.append(index)
        return columns

    def _sides(self, cells: list[str]) -> tuple[list[int], list[int]]:
        labels = [self._label(cell) for cell in cells]
        named = [(label.language, index) for index, label in enumerate(labels) if label.language]
        sources = best_matches(self.source_lang, named)
        if self.target_lang:
            targets = best_matches(self.target_lang, named)
        else:
            source = base_language(self.source_lang)
            targets = [index for code, index in named if base_language(code) != source]

        def with_words(words: frozenset[str]) -> list[int]:
            return [
                i for i, label in enumerate(labels) if label.words & words and not label.language
            ]

        targets = targets or with_words(_TARGET_WORDS)
        sources = sources or with_words(_SOURCE_WORDS) or with_words(_TERM_WORDS)
        return [index for index in sources if index not in targets], targets

    def _label(self, cell: str) -> _Label:
        """Reads "Source term (English)". "English notes" is no term's column, and gives nothing."""
        if not cell:
            return _NO_LABEL
        text = cell[:100].strip().lower()
        words = _WORD.findall(text)
        roles = _ROLE_WORDS.intersection(words)
        rest = [word for word in words if word not in roles]
        if not rest:
            return _Label(None, roles)
        # "ID" and "No." head row numbers far more often than Indonesian and Norwegian.
        likely = (self.source_lang, self.target_lang or self.source_lang)
        if rest[0] in ("id", "no") and rest[0] not in map(base_language, likely):
            return _NO_LABEL
        without_region = [w for w in _WORD.findall(text.partition("(")[0]) if w not in roles]
        is_remark = any(word.startswith(_REMARKS) for word in rest)
        names = [] if is_remark else [text, " ".join(rest), " ".join(without_region)]
        language = next(filter(None, (language_called(name, likely) for name in names)), None)
        return _Label(language, roles if language else frozenset())
