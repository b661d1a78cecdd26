from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn


class HybridClassifier(nn.Module):
    """One logit for each type, from a direct and a latent classifier (section 2.4).

    z = Wᵇ f + γ UΣ Vˡ f + bias

    The paper has no bias. It lets each type start at its own frequency. With a
    `latent_rank` of 0 there is no latent classifier.
    """

    type_embeddings: Tensor

    def __init__(self, *, width: int, n_types: int, latent_rank: int) -> None:
        super().__init__()
        self.direct = nn.Linear(width, n_types)
        self.latent = nn.Linear(width, latent_rank, bias=False) if latent_rank else None
        if latent_rank:
            self.register_buffer("type_embeddings", torch.zeros(n_types, latent_rank))  # UΣ
            # Thinc's optimiser cannot update a parameter with no dimensions.
            self.gamma = nn.Parameter(torch.full((1,), 0.1))

    def forward(self, features: Tensor) -> Tensor:
        """Map features [mentions, width] to logits [mentions, types]."""
        logits = self.direct(features)
        if self.latent is None:
            return logits
        return logits + self.gamma * nn.functional.linear(
            self.latent(features), self.type_embeddings
        )

    def merged_weight(self) -> Tensor:
        """Both classifiers as one matrix [types, width]: Wᵇ + γ UΣ Vˡ."""
        if self.latent is None:
            return self.direct.weight
        return self.direct.weight + self.gamma * self.type_embeddings @ self.latent.weight


def embed_types(
    pairs: Sequence[Sequence[int]], *, n_types: int, n_mentions: int, rank: int
) -> Tensor:
    """UΣ [types, rank] of the label matrix Y / √N, from how often types occur together.

    `pairs` is the upper triangle of Y Yᵀ as (row, column, count). Its eigenvectors are U and
    its eigenvalues Σ², so Y is never held in memory. The rank must be below `n_types`.
    """
    # SciPy is slow to import and is not needed for prediction.
    from scipy.sparse import coo_array, triu
    from scipy.sparse.linalg import eigsh

    rows, columns, counts = np.array(pairs).T
    upper = coo_array((counts / n_mentions, (rows, columns)), shape=(n_types, n_types))
    start = np.random.default_rng(0).random(n_types)
    values, vectors = eigsh((upper + triu(upper, k=1).T).tocsr(), k=rank, v0=start)
    return torch.tensor(vectors * np.sqrt(values.clip(min=0)), dtype=torch.float32).flip(1)
