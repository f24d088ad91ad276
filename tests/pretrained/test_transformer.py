"""Our Transformer with each family's weights, against `transformers` itself."""

import numpy as np
import pytest
import torch
import transformers as hf

from termweave.decoding.forcing import Forcing
from termweave.model_folder import Base
from termweave.pretrained.inputs import Seq2SeqExample
from termweave.pretrained.network import PretrainedNetwork
from termweave.pretrained.transformer import PretrainedTransformer
from termweave.runtime.compiled import CompiledRunner
from termweave.runtime.eager import EagerRunner
from termweave.runtime.export import export_graphs
from termweave.runtime.placement import Placement

# Small, but with the options of the published models.
SIZES = {"d_model": 16, "scale_embedding": True, "pad_token_id": 1, "eos_token_id": 2}
SIZES |= {
    f"{side}_{size}": 2 for side in ("encoder", "decoder") for size in ("layers", "attention_heads")
}
SIZES |= {"encoder_ffn_dim": 24, "decoder_ffn_dim": 20, "decoder_start_token_id": 2}
T5 = {"vocab_size": 50, "d_model": 16, "d_kv": 6, "d_ff": 24, "num_layers": 2, "num_heads": 3}
T5 |= {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 6}
CONFIGS = {
    "t5": hf.T5Config(**T5),
    "flan-t5": hf.T5Config(**T5, feed_forward_proj="gated-gelu", tie_word_embeddings=False),
    "marian": hf.MarianConfig(vocab_size=50, activation_function="swish", **SIZES),
    "fsmt": hf.FSMTConfig(langs=["en", "de"], src_vocab_size=50, tgt_vocab_size=60, **SIZES),
    "m2m100": hf.M2M100Config(vocab_size=50, **SIZES),
    "mbart": hf.MBartConfig(vocab_size=50, activation_function="gelu", **SIZES),
}


@pytest.mark.parametrize("name", CONFIGS)
@torch.no_grad()
def test_both_runners_give_the_models_own_probabilities(name, tmp_path):
    torch.manual_seed(0)
    hf.AutoModelForSeq2SeqLM.from_config(CONFIGS[name]).save_pretrained(tmp_path / "base")
    network = PretrainedNetwork(Base(name=str(tmp_path / "base")), bottleneck=4).eval()
    for key, weight in [*network.named_parameters(), *network.named_buffers()]:
        if "embed_positions" not in key:
            weight += 0.1 * torch.randn_like(weight)
    inputs, outputs = [[*range(5, 20), 2], [7, 2]], [[*range(30, 44)], [9, 8, 7]]
    examples = list(map(Seq2SeqExample, inputs, [[2]] * 2, outputs))
    rows = zip(network._logits(examples).softmax(dim=2), outputs, strict=True)
    expected = np.concatenate([probs[range(len(own)), own] for probs, own in rows])
    ours = [PretrainedTransformer(network)]
    export_graphs(ours, tmp_path)
    for runner in (EagerRunner(ours, Placement("cpu", "float32")), CompiledRunner(tmp_path)):
        found = Forcing(runner, [2], 100).token_probs(inputs, outputs)
        np.testing.assert_allclose(np.concatenate(found), expected, rtol=1e-3)
