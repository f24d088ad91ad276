"""What every route uses: the language pairs, the glossaries and the queue."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from termweave.errors import InputError, NoValidTranslation
from termweave.records import Translation
from termweave.server.limits import Refusal
from termweave.server.queue import Queue
from termweave.server.store import GlossaryStore, Pair
from termweave.server.worker import Item
from termweave.text.languages import base_language


@dataclass
class Service:
    pairs: list[Pair]
    store: GlossaryStore
    queue: Queue
    characters: int = 0  # translated since the start

    def pair(self, source_lang: str | None, target_lang: str) -> Pair:
        """Without a source language, the target's one model is meant."""
        source, target = base_language(source_lang or ""), base_language(target_lang)
        found = [own for own in self.pairs if own[1] == target and source in ("", own[0])]
        if len(found) != 1:
            served = ", ".join(map("-".join, self.pairs))
            name = "source_lang" if any(own[1] == target for own in self.pairs) else "target_lang"
            raise Refusal(400, f"Value for '{name}' not supported. This server has {served}")
        return found[0]

    def revision(self, glossary_id: str | None, pair: Pair) -> int:
        return self.store.revision(glossary_id, pair) if glossary_id else 0

    async def translate(self, items: Sequence[Item]) -> list[Translation]:
        """A text that cannot be translated fails its request."""
        translations = []
        for number, result in enumerate(await self.queue.translate(items), 1):
            if isinstance(result, InputError):
                raise Refusal(
                    422 if isinstance(result, NoValidTranslation) else 400,
                    f"Text {number}: {result.cause}",
                )
            if isinstance(result, Exception):
                raise Refusal(503, str(result))
            translations.append(result)
        self.characters += sum(len(item.source) for item in items)
        return translations


async def _service(request: Request) -> Service:
    return request.app.state.service


Served = Annotated[Service, Depends(_service)]
