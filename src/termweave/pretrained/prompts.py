"""How each family of models is told its languages: a prefix, a code, or not at all."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from langcodes import Language, LanguageTagError
from langcodes.registry_parser import parse_registry

from termweave.errors import InputError
from termweave.text.languages import base_language, english_name, language_tag

# M2M100's __de__, NLLB's deu_Latn, mBART's de_DE and Marian's >>deu<< or >>cmn_Hans<<.
_CODE = re.compile(r"__[a-z]{2,3}__|[a-z]{2,3}_[A-Z][A-Za-z]{1,3}|>>[a-z]{2,3}\w*<<")
_MADLAD_CODE = re.compile(r"<2([a-z]{2,3}(?:[_-]\w+)*)>")


@dataclass(frozen=True)
class Prompt:
    """In the model's own token ids."""

    before: Sequence[int]  # the source
    after: Sequence[int]
    start: Sequence[int]  # what the decoder is given before it chooses a token


def make_prompt(
    config: Any, tokenizer: Any, source_lang: str, target_lang: str, any_pair: bool = False
) -> Prompt:
    """With `any_pair`, the model is not held to the pair that its files state."""
    start, end = config.decoder_start_token_id, config.eos_token_id
    if config.model_type == "t5":
        prefix = _t5_prefix(config, tokenizer, source_lang, target_lang, any_pair)
        return Prompt(tokenizer.encode(prefix, add_special_tokens=False), [end], [start])
    codes = _language_codes(tokenizer)
    if config.model_type in ("marian", "fsmt"):
        if not any_pair:
            _check_pair(config, tokenizer, source_lang, target_lang)
        before = [codes[_code(codes, target_lang, config)]] if codes else []
        return Prompt(before, [end], [start])
    source, target = (codes[_code(codes, own, config)] for own in (source_lang, target_lang))
    if getattr(tokenizer, "kind", "") == "MBartTokenizer":  # the first mBART ends with its code
        return Prompt([], [end, source], [target])
    return Prompt([source], [end], [end, target])


def _t5_prefix(
    config: Any, tokenizer: Any, source_lang: str, target_lang: str, any_pair: bool
) -> str:
    if codes := [piece for piece in tokenizer.get_vocab() if _MADLAD_CODE.fullmatch(piece)]:
        return _code(sorted(codes), target_lang, config)
    tasks = getattr(config, "task_specific_params", None) or {}
    pairs = [name.removeprefix("translation_") for name in tasks if name.startswith("translation_")]
    source, target = base_language(source_lang), base_language(target_lang)
    # Flan-T5 has T5's list of tasks, but learnt many more pairs.
    is_open = any_pair or "flan" in config.name_or_path.lower()
    if pairs and not is_open and f"{source}_to_{target}" not in pairs:
        raise _other_pair(config, ", ".join(pairs).replace("_", " "), source_lang, target_lang)
    return f"translate {english_name(source)} to {english_name(target)}:"


def _check_pair(config: Any, tokenizer: Any, source_lang: str, target_lang: str) -> None:
    own = getattr(config, "langs", None) or [tokenizer.source_lang, tokenizer.target_lang]
    for stated, wanted in zip(own, (source_lang, target_lang), strict=True):
        if stated and base_language(stated) != base_language(wanted) and _is_one_language(stated):
            raise _other_pair(config, f"{own[0]} to {own[1]}", source_lang, target_lang)


def _is_one_language(code: str) -> bool:
    """Marian also names groups: `roa`, `mul`, `ROMANCE`, `fr+es`."""
    base = base_language(code)
    entries = (own for own in parse_registry() if own.get("Type") == "language")
    scopes = [own.get("Scope") for own in entries if own["Subtag"] == base]
    return scopes in ([None], ["macrolanguage"])


def _other_pair(config: Any, pairs: str, source_lang: str, target_lang: str) -> InputError:
    cause = f"the model translates {pairs}, not {source_lang} to {target_lang}"
    return InputError(f"{cause}; if it has learnt that since, give --any-pair", config.name_or_path)


def _language_codes(tokenizer: Any) -> dict[str, int]:
    special = {
        **tokenizer.get_added_vocab(),
        **getattr(tokenizer, "lang_token_to_id", {}),
        **{c: tokenizer.encoder[c] for c in getattr(tokenizer, "supported_language_codes", ())},
    }
    return {token: number for token, number in special.items() if _CODE.fullmatch(token)}


def _code(codes: Collection[str], language: str, config: Any) -> str:
    """Choose the model's code for a language. It must have the script, and no other region."""
    if own := [code for code in codes if language in (code, _bare(code)) and "_" in language]:
        return own[0]
    related = {c: _parsed(c) for c in codes if base_language(_bare(c)) == base_language(language)}
    wanted = _parsed(language)
    # mBART gives every language a region, which means nothing.
    is_nominal = not any(code[0] in "<>_" for code in codes)
    fitting = [
        code
        for code, own in related.items()
        if own.maximize().script == wanted.maximize().script
        if is_nominal or not (own.territory and wanted.territory not in (None, own.territory))
    ]
    if not fitting:
        others = f"; it has {', '.join(related)}, which you may name" * bool(related)
        raise InputError(
            f"the model has no language code for {language}{others}", config.name_or_path
        )

    def closeness(code: str) -> tuple[bool, ...]:
        own = related[code]
        return (
            own.territory == wanted.territory,
            not own.territory,
            _bare(code) == language,
            bool(own.script),
        )

    return max(fitting, key=closeness)


def _bare(code: str) -> str:
    return code.removeprefix("<2").strip("<>_")


def _parsed(code: str) -> Language:
    try:
        return Language.get(language_tag(_bare(code)))
    except LanguageTagError:
        return Language.make()
