"""How little `post-edit` changes: one term of each reference is swapped for another word.

python -m benchmarks.post_editing results/demo/en-ja [--split dev]
"""

import argparse
from pathlib import Path
from random import Random
from statistics import fmean

from rapidfuzz.distance import LCSseq

from termweave import Translator
from termweave.files import read_lines
from termweave.formats.term_lists import read_term_list


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("direction", type=Path, help="holds model/ and the split's files")
    parser.add_argument("--split", default="test")
    args = parser.parse_args()
    stem = args.direction / args.split
    sources, references = (list(read_lines(f"{stem}.{kind}")) for kind in ("src", "ref"))
    rows = zip(sources, references, read_term_list(f"{stem}.dic"), strict=True)
    report(Translator.load(args.direction / "model"), [row for row in rows if row[2]])


def report(translator: Translator, rows: list[tuple[str, str, list[str]]]) -> None:
    sources, references, terms = zip(*rows, strict=True)
    rng, pool = Random(1), sorted({term for own in terms for term in own})
    swapped = [rng.choice(own) for own in terms]
    drafts = [
        reference.replace(term, rng.choice([other for other in pool if term not in other]))
        for reference, term in zip(references, swapped, strict=True)
    ]
    edited = translator.post_edit(sources, drafts, terms)

    def words(text: str) -> list[str]:
        return [word.strip() for word in translator.backend.target.split(text) if word.strip()]

    kept = []
    for reference, term, result in zip(references, swapped, edited, strict=True):
        if others := [word for part in reference.split(term) for word in words(part)]:
            written = [word for part in result.text.split(term) for word in words(part)]
            kept.append(LCSseq.similarity(others, written) / len(others))
    restored = fmean(e.text == r for e, r in zip(edited, references, strict=True))
    print(f"sentences          {len(rows)}")
    print(
        f"term came back     {fmean(t in e.text for t, e in zip(swapped, edited, strict=True)):.3f}"
    )
    print(f"other words kept   {fmean(kept):.3f}")
    print(f"reference restored {restored:.3f}")


if __name__ == "__main__":
    main()
