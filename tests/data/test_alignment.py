import json

from termweave.data.alignment import Alignment
from termweave.data.house_wordings import write_house_set
from termweave.data.segment import read_words
from termweave.files import read_lines


def test_each_noun_is_linked_to_its_translation(toy, toy_data):
    english = {word: noun for noun, words in toy.nouns.items() for word in words}
    links, found = Alignment(toy_data.aligned("dev")).links, []
    for index, (source, target) in enumerate(
        zip(*map(read_words, toy_data.words("dev")), strict=True)
    ):
        for place, word in enumerate(target.words):
            if word in english:
                start, end = links[index][2 * place : 2 * place + 2]
                found.append("".join(source.words[start:end]).strip() == english[word])
    assert len(found) > 40 and all(found)


def test_the_house_set_swaps_a_wording_in_the_terms_and_in_the_reference(toy_data, tmp_path):
    write_house_set(toy_data.words("dev"), toy_data.aligned("dev"), ("en", "ja"), tmp_path / "set")
    records = list(map(json.loads, read_lines(tmp_path / "set")))
    assert len(records) > 30
    for record in records:
        side, house = next(iter(record["house_terms"].items()))
        assert side in record["source"].lower() and record["terms"][side] == record["usual"]
        assert record["reference"].replace(record["usual"], house) == record["house_reference"]
        assert record["usual"] not in record["house_reference"]
