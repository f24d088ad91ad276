from types import SimpleNamespace

import pytest

from termweave.errors import InputError
from termweave.pretrained.prompts import make_prompt


def prompt(family, codes, target, source="en", pair=(None, None), name="model", any_pair=False):
    """Make a prompt with a tokenizer whose ids are its tokens, and return those."""
    tokens = {code: code for code in codes.split()}
    tokenizer = SimpleNamespace(
        get_vocab=lambda: tokens,
        get_added_vocab=lambda: tokens,
        encode=lambda text, **_: [text],
        source_lang=pair[0],
        target_lang=pair[1],
    )
    config = SimpleNamespace(
        model_type=family,
        name_or_path=name,
        decoder_start_token_id="",
        eos_token_id="",
        task_specific_params={"translation_en_to_de": {}},
    )
    made = make_prompt(config, tokenizer, source, target, any_pair)
    return "".join([*made.before, *made.start])


ROMANCE = ">>es<< >>es_AR<< >>es_MX<< >>pt<< >>pt_br<< >>pt_BR<<"


@pytest.mark.parametrize(
    ("family", "codes", "target", "expected"),
    [
        ("t5", "<2de> <2zh> <2zh_Hant>", "de", "<2de>"),
        ("t5", "<2de> <2zh> <2zh_Hant>", "zh-TW", "<2zh_Hant>"),
        ("marian", ROMANCE, "pt-PT", ">>pt<<"),
        ("marian", ROMANCE, "es-MX", ">>es_MX<<"),
        ("marian", ROMANCE, "es-CL", ">>es<<"),
        ("marian", ROMANCE, "es", ">>es<<"),
        ("marian", ">>deu<< >>nob<<", ">>deu<<", ">>deu<<"),
        ("marian", ">>deu<< >>nob<<", "no", ">>nob<<"),
        ("marian", ">>cmn_Hans<< >>cmn_Hant<<", "zh-TW", ">>cmn_Hant<<"),
        ("m2m_100", "__en__ __de__ __no__", "__de__", "__en____de__"),
        ("m2m_100", "__en__ __de__ __no__", "nb", "__en____no__"),
        ("m2m_100", "eng_Latn arb_Arab jpn_Jpan", "ar", "eng_Latnarb_Arab"),
        ("mbart", "en_XX de_DE zh_CN", "de-AT", "en_XXde_DE"),
    ],
)
def test_a_model_gets_its_own_code_for_a_language(family, codes, target, expected):
    assert prompt(family, codes, target) == expected


@pytest.mark.parametrize(
    ("family", "codes", "target"),
    [("mbart", "en_XX zh_CN", "zh-TW"), ("marian", ">>pt_br<<", "pt-PT")],
)
def test_another_script_or_region_is_refused_unless_it_is_named(family, codes, target):
    own = codes.split()[-1]
    with pytest.raises(InputError, match=f"it has {own}"):
        prompt(family, codes, target)
    assert prompt(family, codes, own).endswith(own)


def test_a_stated_pair_holds_unless_the_user_insists():
    with pytest.raises(InputError, match=r"en to ceb, not en to de.*--any-pair"):
        prompt("marian", "", "de", pair=("en", "ceb"))
    assert prompt("marian", "", "de", pair=("en", "ceb"), any_pair=True) == ""
    assert prompt("marian", ">>deu<<", "de", pair=("en", "gmw")) == ">>deu<<"
    assert prompt("t5", "", "es", name="google/flan-t5-small") == "translate English to Spanish:"
