"""MSLevT's decoding: delete, insert and fill until nothing changes, the terms protected."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import torch
from pydantic import ValidationError

from termweave.arrays import batches_by_length
from termweave.config.base import Section
from termweave.decoding.well_formed import WHOLE, Utf8Tables
from termweave.errors import InputError
from termweave.hardware import mixed_precision
from termweave.models.edits import FREE, INSIDE, Canvas
from termweave.models.mslevt import EncoderOutput, Mslevt
from termweave.runtime.placement import decoding_tokens
from termweave.terms.matching import is_joined
from termweave.text.codec import Codec
from termweave.text.tokens import FIRST_BYTE, GAP, is_slot


class EditBiases(Section):
    """In nats, and tuned on dev."""

    against_inserting_nothing: float = 0.0
    against_deleting: float = 0.0

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError) as error:
            raise InputError("missing, or not MSLevT's tuned biases", path) from error


class EditInput(NamedTuple):
    source: list[int]
    draft: list[int]
    start: Canvas

    @property
    def limit(self) -> int:
        return 12 + 2 * len(self.source) + len(self.start.tokens)


class Refiner:
    def __init__(self, model: Mslevt, codec: Codec, rounds: int) -> None:
        self.model, self._codec, self._rounds = model, codec, rounds
        utf8 = Utf8Tables(codec.vocabulary.spellings)
        # Tokens are chosen side by side, so each must be text by itself.
        disallowed = utf8.disallowed[WHOLE] | (utf8.following[WHOLE] != WHOLE)
        disallowed[:FIRST_BYTE] = True
        self._disallowed = torch.from_numpy(disallowed).to(model.device)

    @torch.inference_mode()
    def refine(
        self, inputs: Sequence[EditInput], biases: EditBiases, whole_words: bool
    ) -> list[list[int]]:
        """Edit each canvas. With `whole_words`, no term is left touching the word beside it."""
        outputs: list[list[int]] = [[] for _ in inputs]
        tokens = decoding_tokens(self.model.device.type) // 4
        for indices in batches_by_length([one.limit for one in inputs], tokens):
            with mixed_precision(self.model.device):
                canvases = self._refine_batch([inputs[index] for index in indices], biases)
            for index, canvas in zip(indices, canvases, strict=True):
                outputs[index] = self._set_apart(canvas) if whole_words else canvas.tokens
        return outputs

    def _refine_batch(self, inputs: list[EditInput], biases: EditBiases) -> list[Canvas]:
        context = self.model.encode([one.source for one in inputs], [one.draft for one in inputs])
        canvases = [one.start.framed() for one in inputs]
        seen = [[canvas] for canvas in canvases]
        active = list(range(len(inputs)))
        for _ in range(self._rounds):
            edited = self._delete([canvases[i] for i in active], context, biases)
            edited = self._insert(edited, context, biases, [inputs[i].limit for i in active])
            for index, canvas in zip(active, self._fill(edited, context), strict=True):
                canvases[index] = canvas
            # A sentence that is back at an earlier state would only go round again.
            rows = [row for row, index in enumerate(active) if canvases[index] not in seen[index]]
            if not rows:
                break
            active, context = [active[row] for row in rows], context.select(torch.tensor(rows))
            for index in active:
                seen[index].append(canvases[index])
        return [Canvas(canvas.tokens[1:-1], canvas.mask[1:-1]) for canvas in canvases]

    def _delete(
        self, canvases: list[Canvas], context: EncoderOutput, biases: EditBiases
    ) -> list[Canvas]:
        logits = self.model.deletion_logits(canvases, context)
        deleted = (logits[..., 1] - logits[..., 0] > biases.against_deleting).tolist()
        return list(map(_without, canvases, deleted))

    def _insert(
        self, canvases: list[Canvas], context: EncoderOutput, biases: EditBiases, limits: list[int]
    ) -> list[Canvas]:
        logits = self.model.insertion_logits(canvases, context)
        logits[..., 0] -= biases.against_inserting_nothing
        return list(map(_with_gaps, canvases, logits.argmax(dim=2).tolist(), limits))

    def _fill(self, canvases: list[Canvas], context: EncoderOutput) -> list[Canvas]:
        rows = [row for row, canvas in enumerate(canvases) if GAP in canvas.tokens]
        if not rows:
            return canvases
        gapped = [canvases[row] for row in rows]
        probs = self.model.token_probabilities(gapped, context.select(torch.tensor(rows)))
        choices = probs.masked_fill_(self._disallowed, -math.inf).argmax(dim=2).tolist()
        for canvas, following in zip(gapped, choices, strict=True):
            canvas.tokens[:] = [
                following[i - 1] if token == GAP else token for i, token in enumerate(canvas.tokens)
            ]
        return canvases

    def _set_apart(self, canvas: Canvas) -> list[int]:
        """Return the tokens, with a space wherever a term would run into the word beside it."""
        vocabulary = self._codec.vocabulary
        output: list[int] = []
        for run in _runs(canvas):
            before, after = vocabulary.decode(output[-4:])[-1:], vocabulary.decode(run)[:1]
            touching = output and not is_slot(output[-1]) and not is_slot(run[0])
            if touching and is_joined(before + after, 1):
                output += vocabulary.encode_word(" ")
            output += run
        return output


def _continues_a_character(token: int) -> bool:
    return 0x80 <= token - FIRST_BYTE < 0xC0


def _without(canvas: Canvas, deleted: list[bool]) -> Canvas:
    """Delete the marked free tokens. The bytes of one character stay or go together."""
    kept, stays = [], True
    for index, (token, flag) in enumerate(zip(canvas.tokens, canvas.mask, strict=True)):
        if not _continues_a_character(token):
            stays = flag != FREE or not deleted[index]
        if stays:
            kept.append(index)
    return canvas.select(kept)


def _with_gaps(canvas: Canvas, counts: list[int], limit: int) -> Canvas:
    room = limit - len(canvas.tokens)
    tokens, mask = canvas.tokens[:1], canvas.mask[:1]
    for token, flag, count in zip(canvas.tokens[1:], canvas.mask[1:], counts, strict=False):
        count = 0 if flag == INSIDE or _continues_a_character(token) else max(0, min(count, room))
        room -= count
        tokens += [*[GAP] * count, token]
        mask += [*[FREE] * count, flag]
    return Canvas(tokens, mask)


def _runs(canvas: Canvas) -> list[list[int]]:
    """Split into the protected terms, and the stretches of free tokens between them."""
    runs: list[list[int]] = []
    previous = None
    for token, flag in zip(canvas.tokens, canvas.mask, strict=True):
        if not runs or not (flag == INSIDE or flag == previous == FREE):
            runs.append([])
        runs[-1].append(token)
        previous = flag
    return runs
