"""The tables about post-editing: the corpus's statistics, and what each system mended and broke."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean, pstdev
from typing import NamedTuple

from termweave.files import StrPath, read_lines, write_lines
from termweave.formats.edit_labels import Label, read_labels
from termweave.glossary import Glossary
from termweave.metrics.edits import KINDS, EditContext, WordEdit, align, broken, kind_of, mended
from termweave.metrics.sacrebleu_scorer import SacrebleuScorer
from termweave.metrics.ter import count_edits


class Triplets(NamedTuple):
    sources: list[str]
    drafts: list[str]
    post_edits: list[str]
    source_side: SacrebleuScorer
    target_side: SacrebleuScorer


class WantedEdits(NamedTuple):
    """What the post-editor did to one draft."""

    draft: list[str]
    edits: list[WordEdit]
    context: EditContext


def write_statistics(triplets: Triplets, output: StrPath) -> None:
    """As in the paper's table 1. HTER is a sentence's TER in lower case, and at most 1."""
    sources, drafts, post_edits, source_side, target_side = triplets
    pairs = zip(drafts, post_edits, strict=True)
    words = ([target_side.words(text.lower()) for text in pair] for pair in pairs)
    rates = [min(1, count_edits(draft, wanted) / max(1, len(wanted))) for draft, wanted in words]
    rows = {
        "triplets": len(sources),
        "source_tokens": sum(len(source_side.words(source)) for source in sources),
        "draft_tokens": sum(len(target_side.words(draft)) for draft in drafts),
        "bleu": f"{target_side.bleu(drafts, post_edits):.2f}",
        "hter_mean": f"{fmean(rates):.4f}",
        "hter_deviation": f"{pstdev(rates):.4f}",
    }
    write_lines(output, ["\t".join(rows), "\t".join(map(str, rows.values()))])


def write_edit_table(
    triplets: Triplets,
    systems: Mapping[str, StrPath],
    glossary: Glossary | None,
    labels: StrPath | None,
    output: StrPath,
) -> None:
    """A row for each system and kind, and one for each of the user's labels."""
    own = read_labels(labels, triplets.drafts, triplets.post_edits) if labels else []
    lines = ["system\tlabelled_by\tkind\tneeded\tmended\tbroke"]
    wanted = list(_wanted_edits(triplets, glossary))
    for system, path in systems.items():
        outputs = list(read_lines(path))
        words = map(triplets.target_side.words, outputs)
        lines += (f"{system}\trule\t{row}" for row in _by_kind(wanted, words))
        lines += (f"{system}\tuser\t{row}" for row in _by_label(triplets.drafts, outputs, own))
    write_lines(output, lines)


def _wanted_edits(triplets: Triplets, glossary: Glossary | None) -> Iterator[WantedEdits]:
    words = triplets.target_side.words
    for source, draft, post_edit in zip(*triplets[:3], strict=True):
        targets = (t for term in (glossary.terms(source) if glossary else ()) for t in term.targets)
        context = EditContext(triplets.source_side.words(source), words(" ".join(targets)))
        draft_words = words(draft)
        yield WantedEdits(draft_words, align(draft_words, words(post_edit)), context)


def _by_kind(wanted: Sequence[WantedEdits], outputs: Iterable[list[str]]) -> Iterator[str]:
    counts: list[Counter[str]] = [Counter(), Counter(), Counter()]
    for (draft, needed, context), output in zip(wanted, outputs, strict=True):
        made = align(draft, output)
        groups = needed, mended(needed, made), broken(needed, made)
        for count, edits in zip(counts, groups, strict=True):
            count.update(kind_of(edit, context) for edit in edits)
    return ("\t".join([kind, *(str(count[kind]) for count in counts)]) for kind in KINDS)


def _by_label(drafts: Sequence[str], outputs: Sequence[str], labels: list[Label]) -> Iterator[str]:
    needed = Counter(label.name for label in labels)
    done = Counter(
        own.name for own in labels if _is_made(own, drafts[own.sentence], outputs[own.sentence])
    )
    return (f"{_as_text(name)}\t{count}\t{done[name]}\t" for name, count in needed.items())


def _is_made(label: Label, draft: str, output: str) -> bool:
    _, old, new, _ = label
    is_gone = old in new or output.count(old) < draft.count(old)
    return is_gone and (new in old or output.count(new) > draft.count(new))


def _as_text(cell: str) -> str:
    """A spreadsheet would take a leading = for a formula."""
    cell = " ".join(cell.split())
    return f"'{cell}" if cell.startswith(tuple('=+-@"')) else cell
