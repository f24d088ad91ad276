"""simplemma's dictionary of a language, indexed in both directions and cached on disk.

simplemma maps each form to one lemma, and takes seconds to load a large language. The index is
built once, and afterwards mapped into memory at no cost.
"""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib.metadata import version
from itertools import islice

import marisa_trie

from termweave.files import atomic_path, cache_folder

# A key is a form and its lemma, or a lemma spelt backwards and its forms.
_FORM, _PARADIGM = "f", "p"


class Lexicon(Mapping[str, str]):
    """Maps forms to lemmas. It is empty for a language that simplemma does not have."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __getitem__(self, form: str) -> str:
        if (lemma := self._value(_FORM + form)) is None:
            raise KeyError(form)
        return lemma or form

    def __iter__(self) -> Iterator[str]:
        return (key[1:].partition("\t")[0] for key in self._trie.iterkeys(_FORM))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def get_dictionary(self, lang: str) -> "Lexicon":
        """Serve as simplemma's `DictionaryFactory`."""
        return self

    def paradigm(self, lemma: str) -> list[str]:
        """List the forms of a lemma, other than itself."""
        return (self._value(_PARADIGM + lemma[::-1]) or "").split()

    def rhymes(self, ending: str, count: int) -> list[tuple[str, list[str]]]:
        """List up to `count` lemmas with this ending, each with its other forms."""
        keys = islice(self._trie.iterkeys(_PARADIGM + ending[::-1]), count)
        pairs = (key[1:].split("\t") for key in keys)
        return [(backwards[::-1], forms.split()) for backwards, forms in pairs]

    def beginning_with(self, prefix: str, count: int) -> list[str]:
        keys = islice(self._trie.iterkeys(_FORM + prefix), count)
        return [key[1:].partition("\t")[0] for key in keys]

    def _value(self, key: str) -> str | None:
        found = self._trie.keys(f"{key}\t") if key.isprintable() else None
        return found[0][len(key) + 1 :] if found else None

    @cached_property
    def _trie(self) -> marisa_trie.Trie:
        if not self._language.isalpha():
            return marisa_trie.Trie()
        name = f"simplemma-{version('simplemma')}-{self._language}.marisa"
        path = cache_folder() / name
        with contextlib.suppress(OSError, RuntimeError):  # absent or damaged
            return marisa_trie.Trie().mmap(str(path))
        trie = marisa_trie.Trie(_keys(self._language), num_tries=1)
        with contextlib.suppress(OSError, RuntimeError), atomic_path(path) as partial:
            trie.save(str(partial))  # without a cache folder, each run builds it again
        return trie


def _keys(language: str) -> Iterator[str]:
    from simplemma.strategies import DefaultDictionaryFactory

    try:
        dictionary = DefaultDictionaryFactory().get_dictionary(language)
    except ValueError:
        return
    paradigms = defaultdict(list)
    for form, lemma in dictionary.items():
        yield f"{_FORM}{form}\t{lemma * (lemma != form)}"
        # A form in another letter case only helps simplemma with the start of a sentence.
        if form != lemma and form.islower() == lemma.islower() and form.isalpha():
            paradigms[lemma].append(form)
    for lemma, forms in paradigms.items():
        yield f"{_PARADIGM}{lemma[::-1]}\t{' '.join(forms)}"
