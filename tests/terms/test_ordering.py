import numpy as np
import pytest

from termweave.config.text import FastTextSettings
from termweave.terms.matching import Matcher
from termweave.terms.ordering import TermAligner, assign_greedily
from termweave.terms.vectors import WordVectors, fit_fasttext
from termweave.text.words import WordSplitter


class Directions:
    """Word vectors in which only the words of one group resemble each other."""

    GROUPS = (("big", "large"), ("dog", "hound"), ("cat", "kitten"), ("sees",), ("a",))

    def embed(self, words):
        return np.array([[word.strip() in group for group in self.GROUPS] for word in words], float)


def places(terms, draft, ordering, openings=None):
    aligner = TermAligner(Directions(), WordSplitter("en"), ordering)
    openings = np.zeros((len(terms), len(draft) + 1)) if openings is None else openings
    return aligner.places(terms, draft, openings, Matcher("en"))


def test_a_phrase_is_aligned_with_the_first_word_of_its_block():
    assert places(["kitten", "large hound"], "a big dog sees a cat", "greedy") == [16, 1]


def test_the_more_similar_term_takes_a_contested_block_and_the_other_its_next():
    assert assign_greedily(np.array([[0.8, 0.1, 0.7], [0.9, 0.85, 0.2]])) == [2, 0]


def test_a_draft_shorter_than_its_terms_gives_a_random_but_repeatable_order():
    terms = ["big dog", "cat", "kitten"]
    assert places(terms, "a", "greedy") == places(terms, "a", "greedy")
    assert len(places(terms, "a", "greedy")) == 3


def test_pinning_leaves_held_terms_in_place_and_heeds_leca_for_the_rest():
    draft = "a cat sees a cat"
    openings = np.zeros((2, len(draft) + 1))
    openings[1, 12] = 1
    assert places(["sees", "kitten"], draft, "pinned", openings) == [6, 12]


def test_stored_vectors_equal_fasttexts_own_for_seen_and_unseen_words(tmp_path):
    sentences = [["ファイル", "を", "open", "the", "file"]] * 200
    model = fit_fasttext(
        sentences, FastTextSettings(dimension=8, buckets=300), 1, tmp_path / "vectors"
    )
    WordVectors.from_fasttext(model).save(tmp_path / "vectors")
    words = ["ファイル", "file", "鰯のファイル", "é"]
    expected = [model.get_input_matrix()[model.get_subwords(word)[1]].mean(0) for word in words]
    stored = WordVectors.load(tmp_path / "vectors").embed(words)
    assert stored == pytest.approx(np.array(expected), abs=1e-4)
