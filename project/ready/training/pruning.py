"""Narrower feed-forward layers, which give nearly the answers of the wide ones."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from spacy_fet.text.pieces import PADDING

from .batches import Batch
from .network import Network

DAMPING = 1e-3


@torch.no_grad()
def prune(network: Network, width: int, batches: Iterable[Batch]) -> None:
    """Keep `width` hidden units in each layer, chosen by what they do on the batches."""
    layers = network.encoder.encoder.layer
    units: list[Tensor] = []
    hooks = [
        layer.intermediate.register_forward_hook(lambda _, __, output: units.append(output))
        for layer in layers
    ]
    moments = torch.zeros(1, dtype=torch.float64)
    for batch in batches:
        network.layers(batch.encoded)
        # The last column is the bias's input.
        rows = nn.functional.pad(
            torch.stack(units)[:, batch.encoded[2] != PADDING], (0, 1), value=1
        )
        moments = moments + rows.mT @ rows
        units.clear()
    for layer, hook, second_moments in zip(layers, hooks, moments, strict=True):
        hook.remove()
        _prune_layer(layer, width, second_moments)
    network.encoder.config.intermediate_size = width


def _prune_layer(layer: Any, width: int, moments: Tensor) -> None:
    """Optimal Brain Surgeon (Hassibi and Stork 1993): drop the unit that the others can best
    stand in for, by least squares, and repeat."""
    expand, contract = layer.intermediate.dense, layer.output.dense
    weights = torch.cat([contract.weight, contract.bias.unsqueeze(1)], dim=1).double()
    inverse = (moments + DAMPING * moments.diag().median() * torch.eye(len(moments))).inverse()
    kept = torch.ones(expand.out_features, dtype=torch.bool)
    for _ in range(len(kept) - width):
        costs = (weights.square().sum(dim=0) / inverse.diag())[:-1]
        unit = int(costs.masked_fill(~kept, torch.inf).argmin())
        row = inverse[unit] / inverse[unit, unit]
        weights.addr_(weights[:, unit].clone(), row, alpha=-1)
        inverse.addr_(inverse[:, unit].clone(), row, alpha=-1)
        kept[unit] = False
    layer.intermediate.dense = _linear(expand.weight[kept], expand.bias[kept])
    layer.output.dense = _linear(weights[:, :-1][:, kept], weights[:, -1])


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], len(weight))
    linear.load_state_dict({"weight": weight, "bias": bias})
    return linear
