"""The words of a message as its reader sees them, where a glossary looks for terms."""

from termweave.errors import InputError
from termweave.syntax import icu
from termweave.syntax.access_keys import split_access_key, without_access_key


def readable(source: str, language: str, translation: str = "") -> tuple[str, str]:
    """Return both texts without an access key, and an ICU message as its branches, a line each."""
    if icu.has_choices(source):
        return _branch_lines(source), _branch_lines(translation)
    source, key = split_access_key(source, language)
    return source, without_access_key(translation, key.sign)[0] if key else translation


def _branch_lines(message: str) -> str:
    try:
        return "\n".join(branch.text for branch in icu.branches(message))
    except InputError:  # the checker says what is wrong with it
        return message
