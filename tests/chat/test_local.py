import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml
from tokenizers import ByteLevelBPETokenizer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from termweave import InputError, Translator
from termweave.chat.prompt import Prompt
from termweave.records import Hints, Segment
from termweave.terms.term import parse_terms

TEMPLATE = "{% for m in messages %}<user>{{ m.content }}<end>{% endfor %}<reply>"
HARD_CASES = Path(__file__).parents[1] / "decoding/hard-cases.jsonl"


def asking(source):
    return f"<user>Translate: {source}<end><reply>Japanese:"


@pytest.fixture(scope="module")
def folder(toy, tmp_path_factory):
    """A small Llama that has learnt the toy pair, and whose pieces may be half a character."""
    folder = tmp_path_factory.mktemp("chat")
    texts = [f"{asking(source)} {target}<end>" for source, target, _ in toy.pairs(3000, "chat")]
    pieces = ByteLevelBPETokenizer()
    special = ["<end>", "<user>", "<reply>"]
    pieces.train_from_iterator(texts, 400, show_progress=False, special_tokens=special)
    pieces.save(str(folder / "tokenizer.json"))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"),
        eos_token="<end>",
        pad_token="<end>",
        chat_template=TEMPLATE,
    )
    torch.manual_seed(0)
    shape = {
        "hidden_size": 48,
        "intermediate_size": 96,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
    }
    model = LlamaForCausalLM(
        LlamaConfig(vocab_size=400, num_key_value_heads=2, eos_token_id=0, **shape)
    )
    optimiser = torch.optim.AdamW(model.parameters(), 0.005)
    for first in range(0, len(texts), 15):
        ids = tokenizer(texts[first : first + 15], padding=True, return_tensors="pt").input_ids
        model(ids, labels=ids).loss.backward()
        optimiser.step()
        optimiser.zero_grad()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / "prompt.txt").write_text("Translate: {{ source }}")
    return folder


@pytest.fixture(scope="module")
def translator(folder):
    options = {"prompt": folder / "prompt.txt", "precision": "float64"}
    return Translator.load(folder, source_lang="en", target_lang="ja", **options)


def test_free_decoding_equals_generate(translator, folder, toy):
    model = LlamaForCausalLM.from_pretrained(folder).double()
    tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    sources = [own for own, *_ in toy.pairs(30, "test") if " of the " in own]
    expected = {}
    for source in sources:
        ids = tokenizer(asking(source), return_tensors="pt").input_ids
        written = model.generate(ids, max_new_tokens=40, do_sample=False)[0, ids.shape[1] :]
        text = tokenizer.decode(written, skip_special_tokens=True).strip()
        if "\ufffd" not in text:  # `generate` may write half a character, and we never do
            expected[source] = text
    assert [own.text for own in translator.translate([*expected])] == list(expected.values())
    assert len(set(expected.values())) > 3


def test_every_term_of_the_hard_cases_is_there(translator):
    cases = [json.loads(line) for line in HARD_CASES.read_bytes().splitlines()]
    results = translator.translate(
        [own["source"] for own in cases], [own["terms"] for own in cases]
    )
    for case, result in zip(cases, results, strict=True):
        assert all(term in result.text for term in case["terms"]), case


def test_a_draft_gets_its_term_and_a_right_one_stays(translator):
    drafts = ["%sの書類を開きます。", "%sのファイルを開きます。"]
    results = translator.post_edit(["Open the file of %s."] * 2, drafts, [["書類"]] * 2)
    assert (results[0].text, results[0].stage) == (drafts[0], "draft")
    assert "書類" in results[1].text
    assert "%s" in results[1].text


@pytest.mark.parametrize(
    "reply",
    [
        "<think>A dog.\nHm.</think>\nDer Hund",
        "Sure! Here is the translation:\n\n„Der Hund“\n\nNote: a noun.",
        "German: Der Hund",
        "```\nDer Hund\n```",
    ],
)
def test_only_the_translation_is_taken_from_a_reply(reply):
    assert Prompt("en", "de").translation_in(reply, "The dog") == "Der Hund"


def test_the_prompt_has_the_terms_and_the_context_and_a_source_stays_text():
    segment = Segment(
        "Open {{ 7 * 7 }}", terms=parse_terms({"open": "öffnen"}), hints=Hints("A button")
    )
    question = Prompt("en", "de").question(segment)
    assert all(own in question for own in ("German", "open is öffnen", "A button", "{{ 7 * 7 }}"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Hello", "must hold"),
        ("{{ source }} {{ sorce }}", "unknown variable sorce"),
        ("\n{{", r"p\.txt:2"),
    ],
)
def test_a_bad_prompt_is_refused(tmp_path, text, cause):
    (tmp_path / "p.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        Prompt("en", "de", tmp_path / "p.txt")


def test_it_is_a_system_of_an_experiment(folder, toy, tmp_path):
    for split, count in (("train", 300), ("dev", 8), ("test", 8)):
        rows = ["en\tja", *("\t".join(own[:2]) for own in toy.pairs(count, split))]
        (tmp_path / f"{split}.tsv").write_text("\n".join(rows))
    config = {"name": "chat", "directions": ["en-ja"], "systems": ["chat", "chat+search"]}
    config["corpus"] = {split: f"{split}.tsv" for split in ("train", "dev", "test")}
    config["chat"] = {"model": str(folder), "prompt": str(folder / "prompt.txt")}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "termweave.cli", "run"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    rows = (tmp_path / "results/chat/scores.tsv").read_text().splitlines()
    shares = {own["system"]: float(own["cs"]) for own in csv.DictReader(rows, delimiter="\t")}
    assert not (tmp_path / "results/chat/en-ja/leca").exists()
    assert shares["chat"] < shares["chat+search"] == 1
