"""Text in capitals, which a model has hardly seen, and reads far better in lower case."""

import regex

from termweave.morphology import morphology

_WORD = regex.compile(r"(?<![\w'’])\p{Lu}++(?:['’]\p{Lu}++)?(?!\w)")
# Amid other text, a lone word such as GET or DELETE is meant to be typed as it stands.
_RUN = regex.compile(
    r"(?<!\w)\p{Lu}[\p{Lu}'’]*+(?:,? \p{Lu}[\p{Lu}'’]*+){2,}(?!\w)|^\p{Lu}{4,}+(?=[:!])"
)
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?:]\s|\n)[\W\ufffc]{0,20}\Z")
# Dictionaries list these in lower case too.
ABBREVIATIONS = frozenset(
    "OK ID IP PC TV AI OS API URL PDF CSV XML SQL CPU RAM FAQ SMS PIN ZIP GIF HTML HTTP USB DVD "  # noqa: SIM905
    "CD FTP DNS UI GPS ISO JPEG ASCII SSL SSH".split()
)
SHORTEST_WORD = 3  # a shorter one on its own is taken for an abbreviation


def in_sentence_case(text: str, prose: str, language: str) -> str:
    """Lower the words in capitals that the dictionary has. `prose` is `text` with blanks."""
    runs = [(0, len(text))] if prose.isupper() else [m.span() for m in _RUN.finditer(prose)]
    letters = list(text)
    for start, end in runs:
        words = [(m, _usual_case(m[0], language)) for m in _WORD.finditer(prose, start, end)]
        known = [(match, word) for match, word in words if word != match[0]]
        if 2 * len(known) < len(words) or all(len(word) < SHORTEST_WORD for _, word in known):
            continue
        for match, word in known:
            opens = _SENTENCE_START.match(prose, 0, match.start())
            letters[slice(*match.span())] = word[0].upper() + word[1:] if opens else word
    return "".join(letters)


def _usual_case(word: str, language: str) -> str:
    knows, lower = morphology(language).knows, word.lower()
    if word in ABBREVIATIONS or word == "I" or len(lower) != len(word):
        return word
    if knows(lower) or not word.isalpha():
        return lower
    return word.capitalize() if len(word) > SHORTEST_WORD and knows(word.capitalize()) else word
