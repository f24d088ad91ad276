"""The columns of scores.tsv, in order, and how each is shown."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ScoreColumn:
    label: str
    meaning: str
    decimals: int | None = None  # None for text
    best: Literal["highest", "lowest"] | None = None

    def show(self, value: float | str | None) -> str:
        if value is None:
            return ""
        return str(value) if self.decimals is None else f"{value:.{self.decimals}f}"


COLUMNS = {
    "direction": ScoreColumn("Direction", "Source and target language"),
    "system": ScoreColumn("System", "What made the translations"),
    "split": ScoreColumn("Split", "The set that was translated"),
    "bleu": ScoreColumn("BLEU", "Word n-grams shared with the reference", 2, "highest"),
    "chrf": ScoreColumn("chrF", "Character n-grams shared with the reference", 2, "highest"),
    "ter": ScoreColumn("TER", "Edits for every 100 words of the reference", 2, "lowest"),
    "cs": ScoreColumn("CS", "Share of sentences that hold all their terms", 4, "highest"),
    "fs": ScoreColumn("FS", "BLEU after emptying each sentence that misses a term", 2, "highest"),
    "ribes": ScoreColumn("RIBES", "Agreement with the reference's word order", 4, "highest"),
    "amfm": ScoreColumn("AMFM", "Adequacy and fluency; not comparable with WAT's", 4, "highest"),
    "rho": ScoreColumn(
        "rho", "Spearman's rho of the order in which MSLevT gets terms", 3, "highest"
    ),
    "sec_per_sentence": ScoreColumn("s/sentence", "Decoding time, models loaded", 5, "lowest"),
    "bleu_ci": ScoreColumn("BLEU ±", "Half the 95% bootstrap interval of BLEU", 2),
    "fs_ci": ScoreColumn("FS ±", "Half the 95% bootstrap interval of FS", 2),
    "bleu_p": ScoreColumn(
        "p BLEU", "Paired bootstrap p-value of BLEU against the first system's", 4
    ),
    "sentences": ScoreColumn("Sentences", "Size of the split", 0),
    "repaired": ScoreColumn("Repaired", "Sentences that had terms forced into them", 0),
    "bleu_repaired": ScoreColumn("BLEU", "BLEU of the repaired sentences", 2),
    "bleu_terms_alone": ScoreColumn(
        "Terms alone", "BLEU of their ordered terms, with no editing", 2
    ),
    "rho_repaired": ScoreColumn("rho", "Spearman's rho of the repaired sentences' term order", 3),
    "dumped": ScoreColumn("Dumped", "End in an added term, where the reference does not", 0),
    "repeated": ScoreColumn(
        "Said twice", "Repeat a term or three words more than the reference", 0
    ),
    "signature": ScoreColumn("Signature", "sacrebleu's settings for BLEU and FS"),
    "bleu_masked": ScoreColumn(
        "BLEU-mask", "BLEU with each placeholder or tag as one token", 2, "highest"
    ),
    "chrf_p": ScoreColumn(
        "p chrF", "Paired bootstrap p-value of chrF against the first system's", 4
    ),
    "fs_p": ScoreColumn("p FS", "Paired bootstrap p-value of FS against the first system's", 4),
}
