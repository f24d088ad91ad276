"""Telling from a name which kind of model is meant."""

from termweave.errors import InputError
from termweave.files import StrPath
from termweave.model_folder import ChatManifest, ModelFiles, Seq2SeqManifest, is_endpoint


def open_model(
    name: StrPath,
    source_lang: str | None,
    target_lang: str | None,
    any_pair: bool,
    model_name: str | None,
    prompt: StrPath | None,
) -> ModelFiles:
    model = ModelFiles.open(name, source_lang, target_lang, any_pair)
    if model_name and not is_endpoint(name):
        raise InputError("--model-name goes with an endpoint's address", name)
    if _is_chat_model(model):
        given = {"model_name": model_name, "prompt": prompt}
        own = model.manifest.model_dump(include={"source_lang", "target_lang", "base"})
        return ModelFiles(ChatManifest.model_validate(own | given))
    if prompt:
        raise InputError("--prompt goes with a chat model, and this is none", name)
    return model


def _is_chat_model(model: ModelFiles) -> bool:
    if model.weights or not isinstance(model.manifest, Seq2SeqManifest):
        return False
    if is_endpoint(model.manifest.base.name):
        return True
    from termweave.pretrained.description import is_translator  # needs the extra

    return not is_translator(model.manifest.base)
