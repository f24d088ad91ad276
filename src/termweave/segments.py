"""A record as its sentences, each with its share of the terms, and the way back to one text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np
import regex

from termweave.backends.base import Backend
from termweave.errors import InputError
from termweave.limits import MAX_DRAFT_STRETCH
from termweave.morphology import morphology
from termweave.records import Record, Segment
from termweave.terms.inflection import capitalised
from termweave.terms.term import Term, required
from termweave.terms.violations import Checker
from termweave.text.languages import uses_spaces
from termweave.text.pieces import Piece, cut, join
from termweave.text.placeholders import placeholder_faults
from termweave.text.width import to_full_width

Passages = dict[int, list[Segment]]  # the segments of each record, by the record's index


def split_record(record: Record, backend: Backend, checker: Checker) -> list[Segment]:
    """Cut a record into segments. A term is required in those that mention it or already hold it.

    In the others it is optional, so that its forbidden wordings are avoided everywhere.
    """
    if record.draft and record.has_draft:
        segments = _split_draft(record, record.draft, backend, checker)
    else:
        lead, pieces = _cut_source(record, backend, checker)
        segments = [Segment(piece.text, text=piece.text, after=piece.after) for piece in pieces]
        segments[0] = replace(segments[0], before=lead)
    if any(record.hints):
        segments = [replace(segment, hints=record.hints) for segment in segments]
    if len(segments) == 1:
        return [replace(segments[0], terms=record.terms)]
    mentions = [checker.mentions(s.source, record.terms) for s in segments]
    held = [checker.occurrences(s.source, s.text * s.from_draft, record.terms) for s in segments]
    homes = [
        [i for i, own in enumerate(held) if own[number]][:1]
        or [i for i, own in enumerate(mentions) if own[number]]
        for number in range(len(record.terms))
    ]
    optional = [replace(term, optional=True) for term in record.terms]
    choices = list(zip(record.terms, optional, homes, strict=True))
    return [
        replace(segment, terms=tuple(term if i in own else other for term, other, own in choices))
        for i, segment in enumerate(segments)
    ]


def _cut_source(record: Record, backend: Backend, checker: Checker) -> tuple[str, list[Piece]]:
    """Cut the source, but never inside a term: `Acme Inc. Holdings` ends no sentence."""
    mentions = checker.mentions(record.source, record.terms)
    copies = checker.occurrences(record.source, record.source, record.terms)
    return cut(record.source, backend.source, backend.fits, chain(*mentions, *copies))


def _split_draft(record: Record, draft: str, backend: Backend, checker: Checker) -> list[Segment]:
    """Pair each sentence of the draft with a source whose placeholders it must have."""
    source, held = record.source, chain(*checker.occurrences(record.source, draft, record.terms))
    source_lead, own = _cut_source(record, backend, checker)
    lead, pieces = cut(draft, backend.target, lambda text: len(text) <= MAX_DRAFT_STRETCH, held)
    violations = checker.violations(source, draft, record.terms)
    # Substitution needs the word and its source together, and keeps line breaks as they are.
    is_kept_whole = len(draft) <= MAX_DRAFT_STRETCH and not _pair_up(own, pieces)
    is_kept_whole = is_kept_whole and all(checker.are_placed(source, record.terms, violations))
    if not is_kept_whole and all(v.kind != "placeholder" for v in violations):
        nearest = (own[index * len(own) // len(pieces)] for index in range(len(pieces)))
        sources = [_with_placeholders(s, p, backend) for s, p in zip(nearest, pieces, strict=True)]
    elif not is_kept_whole and _layout(source_lead, own) == _layout(lead, pieces):
        sources = [piece.text for piece in own]
    elif len(draft) <= MAX_DRAFT_STRETCH:
        lead, whole, after = draft.partition(draft.strip())
        sources, pieces = [source.strip()], [Piece(whole, after)]
    else:
        raise InputError(
            "the draft breaks a placeholder, its sentences are not the source's, and it has "
            f"more than {MAX_DRAFT_STRETCH:,} characters; split the record"
        )
    return [
        Segment(text, (), piece.text, "draft", True, lead * (index == 0), piece.after)
        for index, (text, piece) in enumerate(zip(sources, pieces, strict=True))
    ]


def _pair_up(sources: Sequence[Piece], drafts: Sequence[Piece]) -> bool:
    """Tell whether both sides have as many sentences, and neither has one wrapped over lines."""
    is_wrapped = any(piece.text[:1].islower() for piece in (*sources[1:], *drafts[1:]))
    return len(sources) == len(drafts) and not is_wrapped


def _with_placeholders(source: Piece, draft: Piece, backend: Backend) -> str:
    """Give a source sentence the placeholders of the draft's, which has none wrong."""
    if not (backend.target.finds_placeholders and placeholder_faults(source.text, draft.text)):
        return source.text
    placeholders = (placeholder.text for placeholder in backend.target.placeholders(draft.text))
    return " ".join([backend.source.prose(source.text), *placeholders])


def _layout(lead: str, pieces: Sequence[Piece]) -> list[str]:
    return [lead.strip(), *(piece.after.strip() for piece in pieces)]


def place_other_terms(
    records: Mapping[int, Record], passages: Passages, backend: Backend
) -> Passages:
    """Require each term that no sentence requires yet in the one that it most likely belongs to."""
    loose = {
        index: [
            (number, term)
            for number, term in enumerate(records[index].terms)
            if not term.optional and all(segment.terms[number].optional for segment in segments)
        ]
        for index, segments in passages.items()
    }
    unsure = {index: tuple(term for _, term in own) for index, own in loose.items() if own}
    probes = [Segment(s.source, terms) for index, terms in unsure.items() for s in passages[index]]
    affinities = iter(backend.affinities(probes))
    passages = {index: list(segments) for index, segments in passages.items()}
    for index in unsure:
        homes = np.argmax(list(islice(affinities, len(passages[index]))), axis=0)
        for (number, term), home in zip(loose[index], homes, strict=True):
            passages[index][home] = _with_term(passages[index][home], number, term)
    return passages


def move_found_terms(segments: list[Segment], checker: Checker) -> list[Segment]:
    """Move each bare term that turned up in another sentence than expected to that sentence."""
    segments = list(segments)
    for home, segment in enumerate(segments if len(segments) > 1 else []):
        for term in [v.term for v in segment.violations if v.term and v.kind == "missing"]:
            held = (
                s.stage != "empty" and checker.occurrences("", s.text, [term])[0] for s in segments
            )
            holder = next((index for index, spans in enumerate(held) if spans), None)
            if holder is not None and not term.source:
                number = segment.terms.index(term)
                segments[holder] = _with_term(segments[holder], number, term)
                segments[home] = _with_term(segments[home], number, replace(term, optional=True))
                segments[home] = checked(segments[home], checker)
    return segments


def _with_term(segment: Segment, number: int, term: Term) -> Segment:
    return replace(segment, terms=(*segment.terms[:number], term, *segment.terms[number + 1 :]))


def needs_translating(segment: Segment, backend: Backend) -> bool:
    """A source with no word and no term, such as `%s: %d`, is carried over as it is."""
    has_words = any(map(str.isalpha, backend.source.prose(segment.source)))
    return segment.stage == "empty" and (has_words or bool(required(segment.terms)))


def checked(segment: Segment, checker: Checker) -> Segment:
    violations = checker.violations(segment.source, segment.text, segment.terms)
    return replace(segment, violations=tuple(violations))


def finished(segment: Segment, backend: Backend, checker: Checker) -> Segment:
    """Give a text of ours its capital and its width, and check the segment."""
    if not segment.from_draft:
        text = widened(with_opening_capital(segment, checker), segment.terms, backend, checker)
        segment = replace(segment, text=text)
    return checked(segment, checker)


def join_segments(segments: Sequence[Segment], language: str) -> str:
    """Join the texts. A draft keeps its own spacing; ours gets that of the language."""
    if segments[0].from_draft:
        return "".join(segment.before + segment.text + segment.after for segment in segments)
    return join(segments[0].before, [Piece(s.text, s.after) for s in segments], language)


def with_opening_capital(segment: Segment, checker: Checker) -> str:
    """Capitalise the text if the source opens with a capital, and a model could not have.

    That is so for an inflecting term, and for a letter whose capital it may lack, such as `ö`.
    """
    source, text, language = segment.source, segment.text, checker.target_lang
    if not (source[:1].isupper() and text[:1].islower() and uses_spaces(language)):
        return text
    terms = required(segment.terms)
    found = zip(terms, checker.occurrences(source, text, terms), strict=True)
    opening = [term for term, spans in found if any(start == 0 for start, _ in spans)]
    if not opening:
        return text if text[0].isascii() else capitalised(text)
    # A name such as npm is in no dictionary, and keeps its case.
    is_word = morphology(language).knows(regex.split(r"[^\w-]", text)[0])
    return capitalised(text) if is_word and all(map(checker.matcher.inflects, opening)) else text


def widened(text: str, terms: Sequence[Term], backend: Backend, checker: Checker) -> str:
    """Widen ASCII if the model asks for that, but never inside a term or a placeholder."""
    if not backend.target.widens:
        return text
    kept = [min(spans) for spans in checker.occurrences("", text, terms) if spans]
    return to_full_width(text, kept + [(p.start, p.end) for p in backend.target.placeholders(text)])
