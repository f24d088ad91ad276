"""Fine-tuning as a cluster does it: on several processes, and without a network."""

import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import torch
from safetensors.torch import load_file

from termweave.config.pretrained import AdapterTuning
from termweave.files import write_lines
from termweave.model_folder import Base, Seq2SeqManifest
from termweave.stages.fine_tune import fine_tune

SETTINGS = AdapterTuning(
    updates=20, batch_tokens=100, update_tokens=200, warmup=2, dropout=0, dev_sentences=4
)
TWO_PROCESSES = """
import os, sys, torch, termweave.hardware
from termweave.stages.fine_tune import AdapterTuning, PretrainedNetwork, Seq2SeqManifest, fine_tune

termweave.hardware.has_fast_bfloat16 = lambda device: False
forward = PretrainedNetwork.forward

def cramped(self, examples, smoothing):
    loss = forward(self, examples, smoothing)
    if self.config.model_type == "marian" and os.environ["RANK"] == "1" and len(examples) > 3:
        if self.training:
            raise torch.OutOfMemoryError
    return loss

PretrainedNetwork.forward = cramped
manifest = Seq2SeqManifest.model_validate_json(sys.argv[1])
settings = AdapterTuning.model_validate_json(sys.argv[2])
fine_tune(manifest, ["en", "de"], ["en", "de"], settings, 0, "two", "work-two")
"""
REVISION = "0" * 40


@pytest.mark.parametrize("name", ["m2m100", "marian"])
def test_two_processes_learn_as_one_despite_layer_drop_or_a_full_memory(
    family, toy_pairs, tmp_path, monkeypatch, name
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("termweave.hardware.has_fast_bfloat16", lambda device: False)
    monkeypatch.setattr(
        "termweave.training.process_group.choose_device", lambda: torch.device("cpu")
    )
    for language, lines in zip(("en", "de"), zip(*toy_pairs(60, 1), strict=True), strict=True):
        write_lines(language, lines)
    base = Base(name=str(family(name).folder))
    manifest = Seq2SeqManifest(source_lang="en", target_lang="de", base=base, reads="terms")
    fine_tune(manifest, ["en", "de"], ["en", "de"], SETTINGS, 0, "one", "work-one")
    (tmp_path / "train.py").write_text(TWO_PROCESSES)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    rendezvous = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    script = ["train.py", manifest.model_dump_json(), SETTINGS.model_dump_json()]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    subprocess.run([*torchrun, *rendezvous, *script], check=True, env=environment, timeout=300)
    torch.testing.assert_close(load_file("two"), load_file("one"), atol=2e-4, rtol=0)


def test_a_fetched_base_loads_without_asking_the_hub(family, tmp_path):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    cached = tmp_path / "models--maker--small/snapshots" / REVISION
    shutil.copytree(family("marian").folder, cached)
    code = (
        "from termweave.pretrained.hub import Base, download\n"
        f"download(Base(name='maker/small', revision='{REVISION}'))"
    )
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        environment = os.environ | {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path)}
        subprocess.run([sys.executable, "-c", code], check=True, env=environment)
        hub.shutdown()
    assert not asked
