import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termweave.errors import InputError
from termweave.formats.xliff import XliffCatalogue

REVIEW = 'state="needs-review-translation"'


def version_1(units, languages='source-language="en" target-language="ja"'):
    return (
        "<xliff version='1.2' xmlns='urn:oasis:names:tc:xliff:document:1.2'>\n"
        f"<!-- kept --><file {languages}><body>{units}</body></file></xliff>"
    )


def version_2(units, languages='srcLang="en" trgLang="ja"'):
    return (
        f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" {languages}>'
        f'<file id="f">{units}</file></xliff>'
    )


def catalogue(tmp_path, text, encoding="utf-8"):
    (tmp_path / "m.xlf").write_bytes(text.encode(encoding))
    return XliffCatalogue(tmp_path / "m.xlf")


def render(xliff, *targets):
    return xliff.render(dict(zip(xliff.units, targets, strict=False)), "ja")


def test_version_1_gains_a_target_with_the_sources_tags_and_nothing_else_changes(tmp_path):
    unit = (
        '<trans-unit id="1">\r\n  <source>It&apos;s <g id="b" ctype="a>b">new</g> <x id="n" />'
        "</source>{}\r\n  <alt-trans><target>x</target></alt-trans></trans-unit>"
    )
    xliff = catalogue(tmp_path, version_1(unit.format(""), 'source-language="en"'))
    assert xliff.units[0].source == "It's <g1>new</g1> <x2/>"
    target = f'\r\n  <target {REVIEW}><x id="n" />&amp;<g id="b" ctype="a>b">新</g></target>'
    assert render(xliff, "<x2/>&<g1>新</g1>").decode() == version_1(unit.format(target))


def test_version_2_marks_the_segment_and_keeps_paired_codes(tmp_path):
    source = '<source><sc id="1"/>A<ec startRef="1"/><mrk id="m" translate="no">B</mrk></source>'
    before = f'<unit id="1"><segment>{source}<target/></segment></unit>'
    xliff = catalogue(tmp_path, version_2(before, 'srcLang="en"'))
    assert xliff.units[0].source == "<g1>A</g1><x2/>"
    result = render(xliff, "<x2/><g1>あ</g1>").decode()
    assert result == version_2(
        f'<unit id="1"><segment state="translated" subState="termweave:needs-review">{source}'
        '<target><mrk id="m" translate="no">B</mrk><sc id="1"/>あ<ec startRef="1"/></target>'
        "</segment></unit>"
    )
    assert catalogue(tmp_path, result).units[0].status == "unreviewed"


def test_statuses_and_units_not_to_be_translated(tmp_path):
    targets = ["", "<target/>", '<target state="new">a</target>', f"<target {REVIEW}>a</target>"]
    units = [
        f"<trans-unit><source>a</source>{t}</trans-unit>" for t in [*targets, "<target>a</target>"]
    ]
    xliff = catalogue(
        tmp_path, version_1(f'{"".join(units)}<group translate="no">{units[0]}</group>')
    )
    assert [unit.status for unit in xliff.units] == [*["open"] * 3, "unreviewed", "finished"]


def test_a_changed_target_loses_its_approval(tmp_path):
    unit = '<trans-unit approved="{}"><source>a</source><target {}>{}</target></trans-unit>'
    xliff = catalogue(tmp_path, version_1(unit.format("yes", 'state="final"', "b")))
    assert render(xliff, "c").decode() == version_1(unit.format("no", REVIEW, "c"))


def test_reordered_tags_are_the_same_tags_and_literal_ones_stay_text(tmp_path):
    unit = (
        '<trans-unit><source>&lt;g1> <x id="a"/> <x id="b"/></source>'
        '<target><x id="b"/><mrk mtype="term">&lt;g1></mrk><x id="a"/></target></trans-unit>'
    )
    xliff = catalogue(tmp_path, version_1(unit))
    assert (xliff.units[0].source, xliff.units[0].target) == ("<g1> <x2/> <x3/>", "<x3/><g1><x2/>")
    assert b'>&lt;g1&gt;<x id="a"/></target>' in render(xliff, "<g1><x2/>")


def test_segments_of_version_1_are_translated_one_by_one(tmp_path):
    marks = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'
    unit = f"<trans-unit><source>A. B.</source><seg-source>{marks.format('A.', 'B.')}</seg-source>"
    done = f"<target>{marks.format('あ。', '')}</target></trans-unit>"
    xliff = catalogue(tmp_path, version_1(unit + done))
    assert [(u.source, u.status) for u in xliff.units] == [("A.", "finished"), ("B.", "open")]
    assert xliff.render({xliff.units[1]: "い。"}, "ja").decode() == version_1(
        f"{unit}<target {REVIEW}>{marks.format('あ。', 'い。')}</target></trans-unit>"
    )


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "UTF-16", "Shift_JIS"])
def test_a_file_keeps_its_encoding(tmp_path, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>' + version_1(
        "<trans-unit><source>§</source></trans-unit>"
    )
    written = render(catalogue(tmp_path, text, encoding), "𩸽§").decode(encoding)
    unit = catalogue(tmp_path, written, encoding).units[0]
    assert (unit.source, unit.target) == ("§", "𩸽§")


def test_a_target_that_would_break_the_file_is_refused(tmp_path):
    xliff = catalogue(tmp_path, version_1("<trans-unit><source><g>a</g></source></trans-unit>"))
    with pytest.raises(InputError, match=r"m\.xlf:2: the translation would make broken XML"):
        render(xliff, "</g1>a<g1>")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE xliff [<!ENTITY a "aaaa">]><xliff>&a;</xliff>', "1: the XML entity 'a'"),
        ('<!DOCTYPE xliff [<!ENTITY a SYSTEM "a.txt">]><xliff>&a;</xliff>', "1: the XML entity"),
        ('<!DOCTYPE xliff SYSTEM "x.dtd"><xliff>&nbsp;</xliff>', "1: the XML entity 'nbsp'"),
        ("<xliff>\n<file></xliff>", "2: broken XML: mismatched tag"),
        ("<html/>", "1: the root element is <html>"),
        ("<xliff>" + "<g>" * 5000, "1: elements are nested"),
        ("<xliff><segment>" + "a" * 6_000_000, "1: <segment> is longer than 4,000,000 bytes"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"m\.xlf:{cause}"):
        catalogue(tmp_path, text)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from([*"a \n\r\t\"'<>&語\u2028", "]]>", "&amp;", "<b>"])))
def test_any_target_survives(tmp_path_factory, pieces):
    folder, target = tmp_path_factory.getbasetemp(), "".join(pieces) + "<x1/>"
    unit = '<unit xml:space="preserve"><segment><source>a<ph id="1"/></source></segment></unit>'
    written = render(catalogue(folder, version_2(unit)), target).decode()
    assert catalogue(folder, written).units[0].target == target


@pytest.mark.parametrize("empty", ['<pc id="1"></pc>', '<pc id="1"/>'])
def test_a_pair_left_empty_in_the_target_is_still_that_pair(tmp_path, empty):
    path = tmp_path / "a.xlf"
    path.write_text(
        '<xliff version="2.0" srcLang="en" trgLang="de"><file><unit><segment><source>'
        f'<pc id="1">a</pc></source><target>b{empty}</target></segment></unit></file></xliff>'
    )
    (unit,) = XliffCatalogue(path).units
    assert (unit.source, unit.target) == ("<g1>a</g1>", "b<g1></g1>")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ('<x id="START_LINK_1"/>a<x id="CLOSE_LINK"/><x id="LINE"/>', "<g1>a</g1><x2/>"),
        ('<it id="1" pos="open">[</it>a<it id="2" pos="close">]</it>', "<g1>a</g1>"),
        ('a <sm id="m" translate="no"/>b <ph id="1"/><em startRef="m"/> c', "a <x1/> c"),
        (
            'a <mrk translate="no">b <mrk translate="yes">c</mrk></mrk>',
            "a <g1><x2/><g3>c</g3></g1>",
        ),
    ],
)
def test_pairs_and_protected_spans(tmp_path, source, text):
    xliff = catalogue(tmp_path, version_1(f"<trans-unit><source>{source}</source></trans-unit>"))
    assert xliff.units[0].source == text
    assert f"{REVIEW}>{source}</target>" in render(xliff, text).decode()


def test_a_protected_span_runs_on_into_the_next_segment(tmp_path):
    sources = ['a<sm id="m" translate="no"/>b', 'c<em startRef="m"/>d']
    unit = "".join(f"<segment><source>{own}</source></segment>" for own in sources)
    xliff = catalogue(tmp_path, version_2(f"<unit>{unit}</unit>"))
    assert [unit.source for unit in xliff.units] == ["a<x1/>", "<x1/>d"]


def test_a_text_inside_a_tag_is_a_unit(tmp_path):
    unit = '<trans-unit><source>a<ph id="1">[<sub>b</sub>]</ph></source></trans-unit>'
    xliff = catalogue(tmp_path, version_1(unit))
    assert '><ph id="1">[<sub>B</sub>]</ph>A</target>' in render(xliff, "<x1/>A", "B").decode()


def test_the_locks_and_states_of_trados_and_memoq(tmp_path):
    segments = "".join(f'<mrk mtype="seg" mid="{n}">s{n}</mrk>' for n in (1, 2))
    units = (
        f"<trans-unit><source>s</source><seg-source>{segments}</seg-source><target>{segments}</target>"
        '<sdl:seg-defs><sdl:seg id="1" locked="true"/><sdl:seg id="2"/></sdl:seg-defs></trans-unit>'
        '<trans-unit mq:locked="locked"><source>s3</source></trans-unit>'
        '<trans-unit mq:status="NotStarted"><source>s4</source></trans-unit>'
    )
    xliff = catalogue(tmp_path, version_1(units))
    assert [(unit.source, unit.status) for unit in xliff.units] == [("s2", "open"), ("s4", "open")]
    written = render(xliff, "t2", "t4").decode()
    assert 's1</mrk><mrk mtype="seg" mid="2">t2' in written
    assert '<sdl:seg id="2" conf="Draft" origin="mt"/>' in written and "PartiallyEdited" in written
