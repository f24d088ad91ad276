import re

import pytest

from termweave.errors import InputError
from termweave.formats.catalogues import document_reader
from termweave.formats.document_pairs import DocumentPair


def pair(folder, name, source, translation=None, language="de", edits=False):
    documents = []
    for prefix, text in (("source", source), ("target", translation)):
        path = folder / f"{prefix}.{name}"
        path.write_bytes((text or "").encode())
        documents.append(document_reader(path)(path) if text else None)
    return DocumentPair(*documents, language, edits)


def rewritten(catalogue, change, language="de"):
    return catalogue.render(
        {unit: change(unit.source) for unit in catalogue.units}, language
    ).decode()


def shout(text):
    return re.sub(r"\b(?:text|more)\b", lambda word: word[0].upper(), text)


# Each `TEXT` and `MORE` is to be translated, and each `text` is not.
FILES = {
    "json": '\ufeff{"text": {"a": ["TEXT \\"%s\\"", 3]},\r\n'
    ' "@text": {"description": "text"}, "b":"MORE"}',
    "xml": '<resources><!-- é text --><string name="text">TEXT\\\'s <b>MORE</b> &amp; '
    '<xliff:g id="n">text</xliff:g></string><string name="b" translatable="false">text</string>'
    '<string name="c"><![CDATA[TEXT <a href="text">MORE</a>]]></string><string name="d">"TEXT "'
    '</string><string name="e">@string/text</string></resources>',
    "html": "<h1>TEXT</h1><script>text<1</script><p class=\"text\" title='MORE'>\n TEXT &amp; "
    '<a href="text" title="TEXT">MORE</a> <code>text</code><br>TEXT</p><pre>text</pre>'
    '<img src="text" alt="TEXT"><p translate="no">text</p><!-- text --><a href=text>MORE</a>',
    "md": '---\na: text\n---\n# TEXT {#text}\n\n> - [x] **TEXT** `text` [MORE](text "TEXT")  \n'
    ">   ![TEXT](text.png) <https://text.org>\n\n```\ntext\n```\n\n| TEXT | `text` |\n|-|-|\n"
    '| MORE \\| TEXT | $text$ |\n\n<p title="TEXT">MORE</p>\n\n[a]: text\n',
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_text_changes(tmp_path, name):
    source = FILES[name].replace("TEXT", "text").replace("MORE", "more")
    assert rewritten(pair(tmp_path, name, source), shout) == FILES[name]
    translated = pair(tmp_path, name, source, FILES[name], edits=True)
    assert [unit.target for unit in translated.units] == [shout(u.source) for u in translated.units]
    assert translated.render({}, "de").decode() == FILES[name]


@pytest.mark.parametrize(
    ("name", "source", "translation", "expected"),
    [
        ("html", "<p>a\n  b</p>", "1 < 2 & <script>", "<p>1 &lt; 2 &amp; &lt;script></p>"),
        ("html", '<img alt="a b">', '" onload="x', '<img alt="&#34; onload=&#34;x">'),
        ("md", "> a\n> b\n", "*c* [d](e)", "> \\*c\\* \\[d\\](e)\n"),
        ("md", "a\nb", "1. c", "1\\. c"),
        ("md", "|a b|\n|-|", "c | d", "|c \\| d|\n|-|"),
        ("xml", "<resources><string>a\n b</string></resources>", "@l'un\n", "\\@l\\'un\\n"),
    ],
)
def test_a_wrapped_sentence_is_one_and_its_translation_stays_text(
    tmp_path, name, source, translation, expected
):
    catalogue = pair(tmp_path, name, source)
    assert [unit.source for unit in catalogue.units] == ["a b"]
    assert expected in rewritten(catalogue, lambda _: translation)


def test_markdown_emphasis_and_references_still_work(tmp_path):
    catalogue = pair(tmp_path, "md", "**a** [b]\n\n[b]: x\n")
    text = rewritten(catalogue, lambda _: "<g1>「あ」</g1>は<g2>い</g2>")
    assert text == "**「あ」** は[い][b]\n\n[b]: x\n"


def test_plural_forms_are_added_for_the_target_language(tmp_path):
    source = '{\n  "a_one": "One file",\n  "a_other": "{{count}} files"\n}'
    text = rewritten(pair(tmp_path, "json", source, language="ru"), str, "ru")
    forms = [("one", ""), ("few", "s"), ("many", "s"), ("other", "s")]
    assert (
        text == "{\n" + ",\n".join(f'  "a_{c}": "{{{{count}}}} file{s}"' for c, s in forms) + "\n}"
    )
    android = '<resources><plurals name="a"><item quantity="other">%d</item></plurals></resources>'
    text = rewritten(pair(tmp_path, "xml", android, language="pl"), str, "pl")
    assert re.findall(r'<item quantity="(\w+)">%d</item>', text) == ["one", "few", "many", "other"]


def test_a_translation_is_paired_by_key_and_edited_in_its_own_layout(tmp_path):
    files = '{"a": "A", "b": "B", "c": "C"}', '{ "old": "alt", "b": "Be", "a": "Ah" }'
    catalogue = pair(tmp_path, "json", *files, edits=True)
    assert [unit.target for unit in catalogue.units] == ["Ah", "Be", ""]
    assert catalogue.render({catalogue.units[0]: "Oh"}, "de").decode() == files[1].replace(
        "Ah", "Oh"
    )
    catalogue = pair(tmp_path, "json", *files)
    assert (
        catalogue.render({catalogue.units[2]: "Ce"}, "de") == b'{"a": "Ah", "b": "Be", "c": "Ce"}'
    )


def test_links_are_told_apart_when_they_change_places(tmp_path):
    (unit,) = pair(tmp_path, "md", "[a](x) and [b](y)", "[B](y) und [A](x)", edits=True).units
    assert unit.target == "<g2>B</g2> und <g1>A</g1>"


def test_pages_that_do_not_pair_up_are_refused(tmp_path):
    with pytest.raises(
        InputError, match=r"target.md:3: .* a paragraph, but .*source.md:3 has a heading"
    ):
        pair(tmp_path, "md", "a\n\n# b\n\nc", "a\n\nc", edits=True)


@pytest.mark.parametrize(
    ("source", "texts"),
    [
        ('{"a": {"message": "A", "description": "d"}}', ["A"]),
        ('{"a": {"defaultMessage": "A", "description": "d"}}', ["A"]),
        ('{"a": {"message": "A", "description": "D"}, "b": "B"}', ["A", "D", "B"]),
    ],
)
def test_notes_for_translators_are_not_texts(tmp_path, source, texts):
    assert [unit.source for unit in pair(tmp_path, "json", source).units] == texts
