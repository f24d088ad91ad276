from termweave import Translator
from termweave.backends.base import Backend

SOURCE = "Ask someone. If the author is away, `smtp_from` is used."
KNOWN = {
    "Ask someone.": "誰かに :hg:`help で尋ねます。",
    "If the author is away, ": "作成者が不在の場合は、",
    " is used.": " を使用します。",
}


class Careless(Backend):
    def translate(self, segments, beam):
        texts = [own.source for own in segments]
        for source, target in KNOWN.items():
            texts = [text.replace(source, target) for text in texts]
        return texts


def test_a_made_up_backtick_hides_no_term():
    (result,) = Translator(Careless("en", "ja")).translate([SOURCE], [{"author": "作成者"}])
    assert (
        result.text
        == "誰かに :hg:help で尋ねます。作成者が不在の場合は、`smtp_from` を使用します。"
    )
