import torch
from torch.nn import functional as F

from termweave.models import output_layer


def test_blocks_give_the_values_and_gradients_of_cross_entropy(monkeypatch):
    monkeypatch.setitem(output_layer.BLOCK_LOGITS, "cpu", 100)
    torch.manual_seed(0)
    states, table = (torch.randn(rows, 8).double().requires_grad_() for rows in (23, 30))
    targets, weights = torch.randint(30, (23,)), torch.rand(23).double()
    found, likeliest = output_layer.target_log_probs(states, table, targets)
    wanted = -F.cross_entropy(states @ table.T, targets, reduction="none")
    torch.testing.assert_close(found, wanted)
    assert likeliest.equal((states @ table.T).argmax(dim=1))
    ours, theirs = (torch.autograd.grad(own @ weights, (states, table)) for own in (found, wanted))
    torch.testing.assert_close(ours, theirs)
