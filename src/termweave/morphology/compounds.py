"""Words inside compounds, as German, Dutch and the Nordic languages write them."""

from collections.abc import Iterator
from functools import lru_cache

from termweave.morphology.base import CACHED_WORDS, Morphology

SHORTEST_PART = 3
SURE_LENGTH = 5  # letters; a form this long is hardly ever inside an unrelated word by chance
LINKS = ("", "s", "es", "n", "en", "e", "er")
# These make another word, not a compound: a Vorteil is no Teil, and a Speicherung no Speicher.
_PREFIXES = frozenset(
    """aan auf aus bei dar durch ein emp ent fort her hin hinter miss mit nach ont über uit
    unter ver voor vor weg wider wieder zer zurück""".split()  # noqa: SIM905
)
_TAKE_S = ("ung", "heit", "keit", "schaft", "ion", "tät", "ling", "en")
_SUFFIXES = """bar baar chen ern haft heid heit ier ing isch keit lein lich lijk loos los sam schaft
    ung""".split()  # noqa: SIM905


@lru_cache(CACHED_WORDS)
def modifier_forms(words: Morphology, lemma: str) -> tuple[str, ...]:
    """List, in lower case, how a word may begin a compound: Gruppen-, Anmeldungs-, Lösch-."""
    lower = lemma.lower()
    if words.word_class(lemma) != "other" and lower.endswith("n"):
        stem = lower.removesuffix("n").removesuffix("e")
        return stem, f"{stem}e", lower
    forms = [lower, f"{lower}s", lower.removesuffix("e"), *map(str.lower, words.forms(lemma))]
    if lower.endswith("ung") and not words.knows(lemma[:-3]):  # Bestell-, but not Zahl-
        forms.append(lower[:-3])
    return tuple(dict.fromkeys(forms))


@lru_cache(CACHED_WORDS)
def usual_modifier(words: Morphology, word: str) -> str:
    """Choose the form in which a word begins a compound, by counting known compounds."""
    start = next((cut for cut in possible_joints(words, word) if _is_noun(words, word[cut:])), 0)
    cased = str.capitalize if words.capitalises_nouns else str
    head = cased(word[start:]) if start else word
    forms = (form for form in modifier_forms(words, head) if f"{form}ung" != head.lower())
    counts = {form: words.compounds_with(cased(form)) for form in forms}
    best = max(counts, key=counts.__getitem__)
    if not counts[best] and words.capitalises_nouns and word[0].isupper():
        best += "s" if word.endswith(_TAKE_S) else "n" * word.endswith("e")
    return word[:start] + best if start else cased(best) if word[1:].islower() else word


def find_in_compound(words: Morphology, lemma: str, word: str) -> tuple[int, int, bool] | None:
    """Find a form of `lemma` as a part of a word in lower case, and say if a hyphen must follow."""
    for form, may_end in _parts(words, lemma) if len(word) > len(lemma) + 1 else ():
        start = word.find(form)
        if start < 0:
            continue
        before, after = word[:start], word[start + len(form) :]
        is_sure = len(form) >= SURE_LENGTH
        if (
            (before or after)
            and _begins(words, before, lemma, is_sure)
            and _ends(words, after, is_sure, len(form) > SHORTEST_PART)
        ):
            return start, start + len(form), not (after or may_end)
    return None


@lru_cache(CACHED_WORDS)
def possible_joints(words: Morphology, word: str) -> list[int]:
    """List the places where a word may be cut into the words that it is made of."""
    lower, cuts = word.lower(), range(SHORTEST_PART + 1, len(word) - SHORTEST_PART + 1)
    cuts = cuts if words.makes_compounds and len(lower) == len(word) else range(0)
    return [cut for cut in cuts if _is_joint(words, lower[:cut], lower[cut:])]


def _is_joint(words: Morphology, left: str, right: str) -> bool:
    if not (_begins(words, left, right, len(left) > SURE_LENGTH) and _ends(words, right, True)):
        return False
    if any(left.endswith(prefix) and _is_noun(words, prefix + right) for prefix in _PREFIXES):
        return False
    if _is_noun(words, right):
        return True
    begins_with_link = right[0] in "sn" and _is_noun(words, right[1:])
    lacks_first_letter = _is_noun(words, left[-1] + right)  # Dateis|ynchronisierung
    return (
        _is_modifier(words, left)
        and min(len(left), len(right)) > SURE_LENGTH
        and not (begins_with_link or lacks_first_letter)
    )


def _is_noun(words: Morphology, text: str) -> bool:
    return words.knows(text.capitalize() if words.capitalises_nouns else text)


def _is_modifier(words: Morphology, text: str) -> bool:
    stems = {text.removesuffix(link) for link in LINKS} | {f"{text}e"}
    return any(len(stem) > SHORTEST_PART and _is_noun(words, stem) for stem in stems)


def dictionary_form(words: Morphology, part: str) -> str:
    """Return the lemma of a word or of a part of a compound, which may end in a linking letter."""
    stems = (
        (part, part.removesuffix("s"), f"{part}e", f"{part}ung") if words.makes_compounds else ()
    )
    return words.lemma(next((stem for stem in stems if words.knows(stem)), part))


@lru_cache(CACHED_WORDS)
def _parts(words: Morphology, lemma: str) -> list[tuple[str, bool]]:
    """List the forms, the longest first, each with whether it may end a compound."""
    parts = dict.fromkeys(modifier_forms(words, lemma), False)
    parts |= dict.fromkeys(map(str.lower, words.forms(lemma)), True)
    usable = (part for part in parts.items() if len(part[0]) >= SHORTEST_PART)
    return sorted(usable, key=lambda part: -len(part[0]))


def _begins(words: Morphology, text: str, head: str, is_sure: bool) -> bool:
    if not text:
        return True
    is_subordinate = text == "unter" and head[0].isupper() and is_sure  # Untergruppe
    if len(text) < SHORTEST_PART or (text in _PREFIXES and not is_subordinate):
        return False
    stems = [text.removesuffix(link) for link in LINKS] + [f"{text}e", f"{text}en", f"{text}n"]
    return (is_sure and len(text) > SHORTEST_PART) or any(_are_words(words, stems, is_sure))


def _ends(words: Morphology, text: str, is_sure: bool, may_be_short: bool = True) -> bool:
    if not text:
        return True
    suffix = next((suffix for suffix in _SUFFIXES if text.startswith(suffix)), None)
    if len(text) < SHORTEST_PART or (suffix and len(text) - len(suffix) < SHORTEST_PART + 1):
        return False
    starts = [text[:end] for end in range(len(text), SURE_LENGTH - 1, -1)] if is_sure else []
    return any(_are_words(words, [text, *starts], may_be_short)) or (
        not suffix and is_sure and len(text) > SURE_LENGTH
    )


def _are_words(words: Morphology, texts: list[str], may_be_short: bool) -> Iterator[bool]:
    long_enough = (text for text in texts if len(text) > SHORTEST_PART - may_be_short)
    return (words.knows(text) or words.knows(text.capitalize()) for text in long_enough)
