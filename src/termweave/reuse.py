"""Taking translations from a memory, and the rest from the model."""

from collections.abc import Callable
from dataclasses import replace

from termweave.errors import InputError
from termweave.memory import Memory
from termweave.records import Record, Translation

Results = dict[int, Translation | InputError]


def with_memory(
    run: Callable[[dict[int, Record]], Results], records: dict[int, Record], memory: Memory
) -> Results:
    """A match is a draft. One that has a fault and cannot be mended is translated afresh."""
    found = {
        i: memory.match(own.source, own.hints.context)
        for i, own in records.items()
        if not own.has_draft
    }
    matches = {index: match for index, match in found.items() if match}
    results = run(records | {i: records[i]._replace(draft=own.text) for i, own in matches.items()})
    unusable = {}
    for index, match in matches.items():
        result = results[index]
        if not isinstance(result, Translation) or result.stage == "review":
            unusable[index] = records[index]
        elif result.stage == "draft":
            results[index] = replace(result, stage="memory" if match.is_exact else "adapted")
    return results | (run(unusable) if unusable else {})


def with_examples(record: Record, memory: Memory) -> Record:
    return record._replace(
        hints=record.hints._replace(examples=memory.close_matches(record.source))
    )
