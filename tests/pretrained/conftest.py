"""Small models of each real class, with real tokenizers, that have learnt a toy language pair."""

import io
import json
from functools import cache
from random import Random

import pytest
import sentencepiece

SUBJECTS = {"dog": "Hund", "table": "Tisch", "23": "23", "25": "25"}
OBJECTS = {"tree": "Baum", "garden": "Garten", "mail": "E-Mail", "24": "24", "26": "26"}
VERBS = {"sees": "sieht", "finds": "findet", "likes": "mag"}
# So that every tokenizer can spell these, though no model has learnt to write them.
RARE = "Köter Kater Eiche Zaun a b c d e f g h i j k l m n o p q r s t u v w x y z A ( ) , + %"
STEPS = 200
SIZES = {
    "d_model": 32,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 64,
    "decoder_ffn_dim": 64,
    "max_position_embeddings": 64,
    "init_std": 0.1,
    "forced_eos_token_id": None,
}


def published(activation, attention_dropout=0.1, layerdrop=0.0):
    """The small sizes, with the other values of a family's published configs."""
    return SIZES | {
        "activation_function": activation,
        "attention_dropout": attention_dropout,
        "encoder_layerdrop": layerdrop,
        "decoder_layerdrop": layerdrop,
        "scale_embedding": True,
    }


CODES = {"m2m100": ("en", "de"), "nllb": ("eng_Latn", "deu_Latn")}
CODES |= dict.fromkeys(["mbart", "mbart50"], ("en_XX", "de_DE"))


def pairs(count, seed):
    rng = Random(seed)
    for _ in range(count):
        one, verb, two = (rng.choice(list(words)) for words in (SUBJECTS, VERBS, OBJECTS))
        yield (
            f"The {one} {verb} the {two}.",
            f"Der {SUBJECTS[one]} {VERBS[verb]} den {OBJECTS[two]}.",
        )


def lines(*sides):
    return [pair[side] for pair in pairs(200, "tokenizer") for side in sides] + [RARE] * 5


def pieces(*sides, path=None):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*lines(*sides), *["translate English to German:"] * 20]),
        model_writer=model,
        vocab_size=160,
        model_type="bpe",
        user_defined_symbols=["."],
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
    )
    if path:
        path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [(processor.id_to_piece(n), processor.get_score(n)) for n in range(3, len(processor))]


def merges(splitter, **options):
    from tokenizers import Tokenizer, models, trainers

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = splitter
    text = [line.replace("-", " @-@ ") if options else line for line in lines(0, 1)]
    tokenizer.train_from_iterator(text, trainers.BpeTrainer(show_progress=False, **options))
    model = json.loads(tokenizer.to_str())["model"]
    return list(model["vocab"]), [tuple(merge) for merge in model["merges"]]


def numbered(path, *names):
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    path.write_text(json.dumps(numbers))
    return str(path), len(numbers)


FAIRSEQ_SYMBOLS = ("<s>", "<pad>", "</s>", "<unk>")


def t5(hf, _):
    symbols = [(name, 0.0) for name in ("<pad>", "</s>", "<unk>")]
    tokenizer = hf.T5Tokenizer(vocab=symbols + pieces(0, 1), extra_ids=0)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 1, "num_heads": 2}
    tasks = {"translation_en_to_de": {}}
    return tokenizer, hf.T5Config(
        vocab_size=len(tokenizer) + 5,
        decoder_start_token_id=0,
        task_specific_params=tasks,
        **sizes,
    )


def marian(hf, folder, separate=False):
    sides = [[n for n, _ in pieces(side, path=folder / f"{side}.spm")] for side in (0, 1)]
    symbols = ("</s>", "<unk>", "<pad>")
    shared = [] if separate else [*sides[1], ">>deu<<", ">>nld<<"]
    source, size = numbered(folder / "source.json", *symbols, *sides[0], *shared)
    target, outputs = numbered(folder / "target.json", *symbols, *reversed(sides[1]))
    tokenizer = hf.MarianTokenizer(
        *(str(folder / f"{side}.spm") for side in (0, 1)),
        source,
        target if separate else None,
        source_lang="en",
        target_lang="de" if separate else "gmw",
        separate_vocabs=separate,
    )
    return tokenizer, hf.MarianConfig(
        vocab_size=size,
        decoder_vocab_size=outputs if separate else size,
        share_encoder_decoder_embeddings=not separate,
        eos_token_id=0,
        pad_token_id=2,
        decoder_start_token_id=2,
        **published("swish", attention_dropout=0.0),
    )


def fsmt(hf, folder):
    from tokenizers.pre_tokenizers import Sequence, Split, WhitespaceSplit

    splitter = Sequence([WhitespaceSplit(), Split(".", "isolated")])
    names, rules = merges(splitter, end_of_word_suffix="</w>")
    vocabulary, size = numbered(folder / "names.json", *FAIRSEQ_SYMBOLS, *names)
    (folder / "rules").write_text("".join(f"{left} {right}\n" for left, right in rules))
    tokenizer = hf.FSMTTokenizer(["en", "de"], vocabulary, vocabulary, str(folder / "rules"))
    return tokenizer, hf.FSMTConfig(
        langs=["en", "de"], src_vocab_size=size, tgt_vocab_size=size, **published("relu")
    )


def m2m100(hf, folder):
    names = [name for name, _ in pieces(0, 1, path=folder / "spm")]
    vocabulary, size = numbered(folder / "names.json", *FAIRSEQ_SYMBOLS, *names)
    tokenizer = hf.M2M100Tokenizer(vocabulary, str(folder / "spm"))
    return tokenizer, hf.M2M100Config(vocab_size=size + 108, **published("relu", layerdrop=0.05))


def nllb(hf, _):
    from tokenizers.pre_tokenizers import Metaspace

    names, rules = merges(Metaspace())
    vocabulary = {name: number for number, name in enumerate([*FAIRSEQ_SYMBOLS, *names])}
    tokenizer = hf.NllbTokenizer(vocab=vocabulary, merges=rules)
    return tokenizer, hf.M2M100Config(vocab_size=len(tokenizer), **published("relu"))


def mbart(hf, _, fifty=False):
    symbols = [(name, 0.0) for name in FAIRSEQ_SYMBOLS]
    vocabulary = symbols + pieces(0, 1)
    tokenizer = hf.MBart50Tokenizer(vocabulary[1:]) if fifty else hf.MBartTokenizer(vocabulary)
    return tokenizer, hf.MBartConfig(
        vocab_size=len(tokenizer),
        decoder_start_token_id=2,
        **published("relu" if fifty else "gelu"),
    )


BUILDERS = {
    "t5": t5,
    "marian": marian,
    "marian-separate": lambda hf, folder: marian(hf, folder, separate=True),
    "fsmt": fsmt,
    "m2m100": m2m100,
    "nllb": nllb,
    "mbart": mbart,
    "mbart50": lambda hf, folder: mbart(hf, folder, fifty=True),
}


class Family:
    """Trained and run by `transformers` alone, the way its documentation says."""

    def __init__(self, name, scratch, steps):
        import torch
        import transformers

        self.name, self.folder = name, scratch / "model"
        self.tokenizer, config = BUILDERS[name](transformers, scratch)
        if name in CODES:
            self.tokenizer.src_lang, self.tokenizer.tgt_lang = CODES[name]
        torch.manual_seed(0)
        self.model = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
        # Sinusoidal positions are not saved, so they must not learn.
        learnt = [w for key, w in self.model.named_parameters() if "embed_positions" not in key]
        optimiser = torch.optim.Adam(learnt, betas=(0.9, 0.95), fused=True)
        for step in range(steps):
            optimiser.param_groups[0]["lr"] = 0.01 * min((step + 1) / 10, 1 - step / steps)
            batch = self._batch(*zip(*pairs(16, step), strict=True))
            batch["labels"][batch["labels"] == config.pad_token_id] = -100
            if name == "fsmt":  # it alone does not shift the labels by itself
                shifted = self.model.prepare_decoder_input_ids_from_labels(batch["labels"].clone())
                batch["decoder_input_ids"] = shifted
            self.model(**batch).loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        self.model.save_pretrained(self.folder)
        self.tokenizer.save_pretrained(self.folder)

    def _batch(self, sources, targets=None):
        prefix = {"t5": "translate English to German: ", "marian": ">>deu<< "}.get(self.name, "")
        sources, targets = [prefix + source for source in sources], targets and list(targets)
        return self.tokenizer(sources, text_target=targets, padding=True, return_tensors="pt")

    def generate(self, sources, beam):
        options = {"num_beams": beam, "max_length": 60, "early_stopping": False}
        if self.name in CODES:
            code = "__de__" if self.name == "m2m100" else CODES[self.name][1]
            key = "decoder_start_token_id" if self.name == "mbart" else "forced_bos_token_id"
            options[key] = self.tokenizer.convert_tokens_to_ids(code)
        outputs = self.model.double().generate(**self._batch(sources), **options)
        texts = self.tokenizer.batch_decode(outputs, skip_special_tokens=True)
        return [text.replace("__de__", "").strip() for text in texts]

    def translator(self, **options):
        from termweave import Translator

        return Translator.load(self.folder, source_lang="en", target_lang="de", **options)


@pytest.fixture(scope="session")
def family(tmp_path_factory):
    return cache(lambda name, steps=STEPS: Family(name, tmp_path_factory.mktemp(name), steps))


@pytest.fixture(params=list(BUILDERS))
def each_family(family, request):
    return family(request.param)


@pytest.fixture(scope="session")
def toy_pairs():
    return lambda count, seed: list(pairs(count, seed))
