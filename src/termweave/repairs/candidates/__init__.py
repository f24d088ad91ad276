"""The ways to write a term in the place of a competing word. A model chooses among them."""

from termweave.repairs.candidates.base import Candidate, Candidates, Wording
from termweave.repairs.candidates.german import GermanCandidates
from termweave.repairs.candidates.japanese import JapaneseCandidates
from termweave.repairs.candidates.russian import RussianCandidates
from termweave.terms.inflection import inflector

__all__ = ["Candidate", "Wording", "candidates_for"]
_CLASSES = {"de": GermanCandidates, "ja": JapaneseCandidates, "ru": RussianCandidates}


def candidates_for(language: str) -> Candidates:
    forms = inflector(language)
    return _CLASSES.get(forms.morphology.language, Candidates)(forms)
