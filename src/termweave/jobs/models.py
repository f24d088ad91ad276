"""From a job's inputs to the model that it trains, translates with or exports."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from termweave.config.networks import Repair
from termweave.files import StrPath
from termweave.metrics.scoring import score_files
from termweave.model_folder import (
    MSLEVT,
    MSLEVT_BIASES,
    SUBWORDS,
    VECTORS,
    Base,
    ChatManifest,
    LecaManifest,
    ModelFiles,
    Seq2SeqManifest,
)
from termweave.stages.margin import read_margin

logger = logging.getLogger(__name__)
_NAMES = {"subwords": SUBWORDS, "vectors": VECTORS, "mslevt": MSLEVT, "tuning": MSLEVT_BIASES}


def leca_of(job: Any) -> ModelFiles:
    others = {name: Path(job.input[role]) for role, name in _NAMES.items() if job.input.get(role)}
    manifest = LecaManifest(**_languages(job), has_mslevt=MSLEVT in others, **job.params.settings)
    return ModelFiles(manifest, list(map(Path, job.input.leca)), others)


def seq2seq_of(job: Any) -> ModelFiles:
    edits = job.input.get("weights") and job.params.reads.startswith("draft")
    manifest = Seq2SeqManifest(
        **_languages(job),
        base=Base.model_validate_json(Path(job.input.base).read_bytes()),
        reads=job.params.reads,
        inline_terms=job.params.reads == "terms" and bool(job.input.get("aligned")),
        margin=read_margin(job.input.get("margin")) if edits else 0.0,
        placeholders=job.params.placeholders,
        decoding=job.params.get("decoding", {}),
    )
    return ModelFiles(manifest, list(map(Path, job.input.get("weights", ()))))


def chat_of(job: Any) -> ModelFiles:
    own, pinned = job.params.chat, job.input.get("chat")
    manifest = ChatManifest(
        **_languages(job),
        base=Base.model_validate_json(Path(pinned).read_bytes())
        if pinned
        else Base(name=own["model"]),
        **{key: own[key] for key in ("model_name", "prompt", "placeholders")},
        decoding={"beam": own["beam"] or 1},
    )
    return ModelFiles(manifest)


def model_of(job: Any) -> ModelFiles:
    if job.params.get("chat"):
        return chat_of(job)
    return seq2seq_of(job) if job.input.get("base") else leca_of(job)


def _languages(job: Any) -> dict[str, Any]:
    return dict(
        zip(("source_lang", "target_lang"), job.wildcards.direction.split("-"), strict=True)
    )


def best_repair(
    trials: Mapping[Repair, StrPath], references: StrPath, terms: StrPath, language: str
) -> Repair:
    """Choose the repair with the highest FS. Search needs no model, so it wins a tie."""
    scores = {
        repair: float(score_files(translation, references, terms, language)["fs"])
        for repair, translation in trials.items()
    }
    for repair, score in scores.items():
        logger.info(f"FS on dev with {repair}: {score:.2f}")
    return max(scores, key=lambda repair: (scores[repair], repair == "search"), default="search")
