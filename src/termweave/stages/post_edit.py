"""The post-editing rules: the second translation, proposing edits, and each system's output."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from termweave.data.triplets import read_columns
from termweave.files import StrPath, write_lines
from termweave.metrics.details import write_edited
from termweave.model_folder import ModelFiles
from termweave.progress import Progress
from termweave.records import Record, Translation
from termweave.text.words import WordSplitter
from termweave.translator import Translator

CHUNK_SENTENCES = 1000
Item = TypeVar("Item")
Result = TypeVar("Result")


def translate_again(
    model: ModelFiles, source: StrPath, draft: StrPath, tokenised: bool, output: StrPath
) -> None:
    translator = Translator.load(model, repair="none")
    sources, drafts = read_columns([source, draft])
    texts = [result.text for result in _in_chunks("translating", translator.translate, sources)]
    if tokenised:
        splitter = translator.backend.target
        texts = [_like(draft, text, splitter) for draft, text in zip(drafts, texts, strict=True)]
    write_lines(output, texts)


def _like(draft: str, text: str, splitter: WordSplitter) -> str:
    """Tokenise the text, and put its first word in lower case if the draft has it so."""
    first, *rest = [word.strip() for word in splitter.split(text)] or [""]
    return " ".join([first.lower() if first.lower() in draft.split() else first, *rest])


def propose_edits(model: ModelFiles, texts: Sequence[StrPath], output: StrPath) -> None:
    """Write every edit with its gain. `texts` are the sources, drafts and second translations."""
    translator = Translator.load(model)
    assert translator.post_editor
    records = [
        Record(source, (), *rest) for source, *rest in zip(*read_columns(texts), strict=True)
    ]
    propose = partial(translator.post_editor.propose, beam=translator.options.beam)
    write_lines(output, map(json.dumps, _in_chunks("proposing edits", propose, records)))


def apply_edits(model: ModelFiles, texts: Sequence[StrPath], outputs: Sequence[StrPath]) -> None:
    """Post-edit a split as `termweave post-edit` would."""
    translator, rows = Translator.load(model), list(zip(*read_columns(texts), strict=True))

    def post_edit(chunk: Sequence[tuple[str, ...]]) -> list[Translation]:
        sources, drafts, *seconds = zip(*chunk, strict=True)
        return translator.post_edit(sources, drafts, None, *seconds)

    started = time.perf_counter()
    edited = [result.text for result in _in_chunks("post-editing", post_edit, rows)]
    write_edited(edited, [row[1] for row in rows], time.perf_counter() - started, outputs)


def _in_chunks(
    label: str, work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> Iterator[Result]:
    with Progress(label, len(items), "sentences") as progress:
        for first in range(0, len(items), CHUNK_SENTENCES):
            results = work(items[first : first + CHUNK_SENTENCES])
            progress.advance(len(results))
            yield from results
