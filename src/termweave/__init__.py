"""Machine translation that always contains the terms its user requires."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from termweave.errors import InputError, TermweaveError
from termweave.version import __version__ as __version__

if TYPE_CHECKING:
    from termweave.glossary import Glossary
    from termweave.memory import Memory
    from termweave.terms.term import Term
    from termweave.translator import Translator

__all__ = ["Glossary", "InputError", "Memory", "Term", "TermweaveError", "Translator"]
_MODULES = {
    "Glossary": "glossary",
    "Memory": "memory",
    "Term": "terms.term",
    "Translator": "translator",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that data rules and `--help` never wait for torch.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
