import torch
from torch import Tensor


def attend(energies: Tensor, mask: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]:
    """Sum vectors, weighted by the softmax of their energies where the mask is true.

    energies, mask: [mentions, length]
    vectors: [mentions, length, width]

    Returns the sums [mentions, width] and the weights [mentions, length]. Both are zero
    in a row whose mask is all false.
    """
    weights = energies.masked_fill(~mask, -1e9).softmax(dim=-1) * mask
    return torch.bmm(weights.unsqueeze(1), vectors).squeeze(1), weights
