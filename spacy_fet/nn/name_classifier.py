from math import log
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid, normalize


class NamedTypes(NamedTuple):
    vectors: Tensor  # [types, width]
    biases: Tensor  # [types]
    # The log of the share of mentions that a type applies to. Lower is more specific.
    log_priors: Tensor


class NameClassifier(nn.Module):
    """The paper's latent classifier, with each type's vector made from its name.

    P(type t applies) = σ(w(e_t) · q(f) + b(e_t))

    f is a mention's features, and e_t the mean of the word vectors of t's name.
    """

    typical_mentions: Tensor

    def __init__(self, *, width: int, hidden_width: int = 512, n_typical: int = 2048) -> None:
        super().__init__()
        self.mention_network = _Residual(2 * width, hidden_width, width)
        self.name_projection = nn.Linear(width, width)
        self.type_network = _Residual(width, hidden_width, width + 1)
        # The vectors q of a sample of mentions, on which each type's prior is estimated.
        self.register_buffer("typical_mentions", torch.zeros(n_typical, width))

    def mention_vectors(self, features: Tensor) -> Tensor:
        """Map features [mentions, 2 * width] to q [mentions, width]."""
        return self.mention_network(features)

    def meanings(self, names: Tensor) -> Tensor:
        """Map e [types, width] to unit vectors that are trained to be sentence embeddings."""
        return normalize(self.name_projection(names), dim=-1)

    def rows(self, meanings: Tensor) -> tuple[Tensor, Tensor]:
        """w [types, width] and b [types]."""
        rows = self.type_network(meanings * meanings.shape[-1] ** 0.5)
        return rows[:, :-1] * meanings.shape[-1] ** -0.5, rows[:, -1]

    def linear_rows(self, vectors: Tensor) -> Tensor:
        """Rows [types, 2 * width] whose products with f are close to those of w with q(f)."""
        # Few of the hidden units are active at once, so those are left out.
        return vectors @ self.mention_network.direct.weight

    def forward(self, names: Tensor) -> NamedTypes:
        """Make types from e [types, width]."""
        vectors, biases = self.rows(self.meanings(names))
        log_scores = logsigmoid(vectors @ self.typical_mentions.T + biases.unsqueeze(-1))
        log_priors = log_scores.logsumexp(dim=-1) - log(len(self.typical_mentions))
        return NamedTypes(vectors, biases, log_priors)


class _Residual(nn.Module):
    def __init__(self, n_inputs: int, n_hidden: int, n_outputs: int) -> None:
        super().__init__()
        self.direct = nn.Linear(n_inputs, n_outputs)
        self.expand = nn.Linear(n_inputs, n_hidden)
        self.contract = nn.Linear(n_hidden, n_outputs, bias=False)
        # It starts as the identity on its first inputs, so what the encoder knows is kept.
        nn.init.eye_(self.direct.weight)
        nn.init.zeros_(self.contract.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.direct(inputs) + self.contract(self.expand(inputs).relu())
