"""Post-editors and adapted translators that really learn."""

import json
import re
from random import Random

import pytest
from safetensors import safe_open

from termweave import InputError, TermweaveError, Translator
from termweave.cli import main
from termweave.config.pretrained import AdapterTuning, FineTuning
from termweave.config.text import TextSettings
from termweave.data.alignment import align_corpus
from termweave.data.segment import segment_file
from termweave.files import read_lines, write_lines
from termweave.model_folder import Base, ModelFiles, Seq2SeqManifest
from termweave.stages.fine_tune import fine_tune

TRAINING = {"updates": 200, "batch_tokens": 500, "dropout": 0, "schedule": "linear", "warmup": 10}
TRAINING |= {"dev_sentences": 20, "label_smoothing": 0}


def triplets(pairs):
    """Each draft has `die` for `den`."""
    return [(source, wanted, wanted.replace("den", "die")) for source, wanted in pairs]


def without_verb(pairs):
    """Then only a draft can tell the verb."""
    return [(re.sub("finds|likes", "sees", source), wanted) for source, wanted in pairs]


def trained(base, reads, rows, settings, folder, aligned=None, **changes):
    manifest = Seq2SeqManifest(
        source_lang="en", target_lang="de", base=Base(name=str(base)), reads=reads, **changes
    )
    files = [folder / f"column-{number}" for number in range(len(rows[0]))]
    for path, column in zip(files, zip(*rows, strict=True), strict=True):
        write_lines(path, column)
    fine_tune(manifest, files, files, settings, 0, folder / "weights", folder / "work", aligned)
    ModelFiles(manifest, [folder / "weights"]).export(folder / "model")
    return folder / "model"


@pytest.fixture(scope="module")
def editor(family, toy_pairs, tmp_path_factory):
    settings = AdapterTuning(learning_rate=0.005, **TRAINING | {"updates": 60})
    rows, base = triplets(toy_pairs(400, "edits")), family("marian").folder
    return trained(base, "draft", rows, settings, tmp_path_factory.mktemp("editor"), margin=1.0)


def test_adapters_learn_an_edit(editor, toy_pairs):
    sources, references, drafts = zip(*triplets(toy_pairs(30, "test")), strict=True)
    edited = Translator.load(editor).post_edit(sources, drafts)
    assert sum(t.text == wanted for t, wanted in zip(edited, references, strict=True)) >= 27
    assert edited[0].stage == "edit" and edited[0].draft == drafts[0]


def test_a_model_folder_holds_only_the_adapters(editor):
    with safe_open(editor / "weights-0.safetensors", "pt") as stored:
        names = stored.keys()
        assert len(names) == 2 * 2 * 4 and all(name.startswith("adapters.") for name in names)
        assert stored.get_tensor("adapters.0.down.weight").shape == (64, 32)


def test_an_edit_costs_no_term_placeholder_or_character(editor):
    sources = ["The dog likes the tree.", "The %s likes the tree.", "The dog likes the tree.", ""]
    drafts = ["Der Hund mag die Baum.", "Der %s mag die Baum.", " Der Hund 寿\tmag die Baum. ", ""]
    kept, field, odd, empty = Translator.load(editor).post_edit(
        sources, drafts, [["die"], [], [], []]
    )
    assert (kept.text, kept.stage) == (drafts[0], "draft")
    assert field.text == "Der %s mag den Baum."
    assert "寿\t" in odd.text and odd.text[0] == odd.text[-1] == " " and empty.text == ""


def test_required_terms_apply_after_the_edits(editor):
    translator = Translator.load(editor)
    (edited,) = translator.post_edit(
        ["The dog sees the tree."], ["Der Hund mag die Baum."], [["Köter"]]
    )
    assert edited.stage == "search" and "Köter" in edited.text and " die " not in edited.text


def test_no_edit_beats_a_vast_margin(editor, tmp_path):
    model_files = ModelFiles.open(editor, None, None)
    careful = model_files.manifest.model_copy(update={"margin": 1000})
    translator = Translator.load(ModelFiles(careful, model_files.weights * 2))
    (kept,) = translator.post_edit(["The dog sees the tree."], ["Der Hund mag die Baum."])
    assert kept.text == "Der Hund mag die Baum."


def test_a_post_editor_says_what_it_needs(editor, tmp_path):
    with pytest.raises(TermweaveError, match="use post-edit"):
        Translator.load(editor).translate(["The dog."])
    with pytest.raises(InputError, match="translates en to de, not en to fr"):
        Translator.load(editor, target_lang="fr")
    manifest = json.loads((editor / "model.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    (tmp_path / "weights-0.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"weights-0\.safetensors: missing, or not whole"):
        Translator.load(tmp_path)


def test_a_draft_is_read_through_the_target_vocabulary(family, toy_pairs, tmp_path):
    rows, base = (
        triplets(without_verb(toy_pairs(400, "edits"))),
        family("marian-separate", 0).folder,
    )
    settings = FineTuning(learning_rate=0.004, **TRAINING | {"updates": 300})
    translator = Translator.load(trained(base, "draft", rows, settings, tmp_path))
    sources, references, drafts = zip(*triplets(without_verb(toy_pairs(30, "test"))), strict=True)
    edited = translator.post_edit(sources, drafts)
    assert sum(t.text == wanted for t, wanted in zip(edited, references, strict=True)) >= 27


def test_a_second_draft_is_read(family, toy_pairs, tmp_path):
    def rows(seed, count):
        pairs = without_verb(toy_pairs(count, seed))
        return [(source, t, re.sub("findet|mag", "sieht", t), t) for source, t in pairs]

    settings = FineTuning(learning_rate=0.004, **TRAINING | {"updates": 300})
    model = trained(family("t5", 0).folder, "drafts", rows("train", 400), settings, tmp_path)
    sources, references, drafts, seconds = zip(*rows("test", 20), strict=True)
    edited = Translator.load(model).post_edit(sources, drafts, second_drafts=seconds)
    assert sum(t.text == wanted for t, wanted in zip(edited, references, strict=True)) >= 18
    files = {name: str(tmp_path / name) for name in ("source", "draft", "second", "out")}
    for path, lines in zip(files.values(), (sources, drafts, seconds), strict=False):
        write_lines(path, lines)
    options = ["--draft", files["draft"], "--second-draft", files["second"], "-o", files["out"]]
    assert main(["post-edit", files["source"], "--model", str(model), *options]) == 0
    assert list(read_lines(files["out"])) == [translation.text for translation in edited]
    with pytest.raises(TermweaveError, match="needs a second draft"):
        Translator.load(model).post_edit(sources, drafts)


def test_a_translator_learns_to_take_terms(family, toy_pairs, tmp_path):
    rng = Random(0)
    synonyms = (rng.choice(["Hund", "Tisch"]) for _ in range(400))
    rows = [(s, re.sub("Hund|Tisch", next(synonyms), t)) for s, t in toy_pairs(400, "terms")]
    settings = FineTuning(learning_rate=0.004, **TRAINING | {"updates": 300})
    model = trained(family("marian", 0).folder, "terms", rows, settings, tmp_path)
    terms = [["Tisch"], ["Hund"]]
    free = Translator.load(model, repair="none").translate(["The dog sees the tree."] * 2, terms)
    assert [t.text for t in free] == [f"Der {term} sieht den Baum." for (term,) in terms]


def test_a_translator_learns_to_put_a_term_in_the_place_of_its_source_word(
    family, toy_pairs, tmp_path
):
    rows = toy_pairs(400, "aligned")
    words = [tmp_path / f"words.{language}" for language in ("en", "de")]
    for path, column in zip(words, zip(*rows, strict=True), strict=True):
        write_lines(tmp_path / "text", column)
        segment_file(tmp_path / "text", path, path.suffix[1:], TextSettings())
    align_corpus([words], [tmp_path / "aligned"])
    settings = FineTuning(learning_rate=0.004, **TRAINING | {"updates": 300})
    base, aligned = family("t5").folder, tmp_path / "aligned"
    model = trained(base, "terms", rows, settings, tmp_path, aligned, inline_terms=True)
    tests = [pair for pair in toy_pairs(200, "test") if pair[0].endswith("tree.")]
    sources, terms = [source for source, _ in tests], [{"tree": "Garten"}] * len(tests)
    free = zip(Translator.load(model, repair="none").translate(sources, terms), tests, strict=True)
    assert [t.text for t, _ in free] == [wanted.replace("Baum", "Garten") for _, wanted in tests]
