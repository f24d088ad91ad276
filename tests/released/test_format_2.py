"""Format 2 adds `kind` and `inline_terms`. Never regenerate these files: migrate them."""

from pathlib import Path

from termweave import Translator

HERE = Path(__file__).parent


def test_a_model_folder_of_version_2_reads_terms_inside_the_source():
    terms = [
        {"file": "切符", "ticket": "書類"},
        ["書類", "切符"],
        {"file": "口座", "ticket": "切符"},
    ]
    translator = Translator.load(HERE / "model-v2", repair="none")
    swapped, bare, house = translator.translate(["Open the file of the ticket."] * 3, terms)
    assert swapped.text == "書類の切符を開きます。"
    assert bare.text == "切符の書類を開きます。"
    assert house.text == "切符の口座を開きます。"


def test_a_post_editor_of_version_2_edits_as_it_did(monkeypatch):
    monkeypatch.chdir(HERE / "editor-v1")  # it names that base by a relative path
    editor = Translator.load(HERE / "editor-v2")
    (edited,) = editor.post_edit(["The dog sees the tree."], ["Der Hund sieht die Baum."])
    assert edited.text == "Der Hund sieht den Baum."
