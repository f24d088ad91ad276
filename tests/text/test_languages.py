import pytest

from termweave.text.languages import base_language, language_tag


@pytest.mark.parametrize(
    ("code", "tag", "base"),
    [
        ("pt_br", "pt-BR", "pt"),
        ("jpn_Jpan", "ja-Jpan", "ja"),
        ("sr@latin", "sr-Latn", "sr"),
        ("de_DE.UTF-8", "de-DE", "de"),
        ("C", "en", "en"),
        ("__de__", "de", "de"),
        (">>cmn_Hans<<", "zh-Hans", "zh"),
        ("no", "no", "nb"),
        ("source", "source", "source"),
    ],
)
def test_a_language_is_known_by_any_of_its_codes(code, tag, base):
    assert (language_tag(code), base_language(code)) == (tag, base)
