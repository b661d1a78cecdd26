from torch import Tensor, nn
from torch.nn.functional import embedding


class MentionAttention(nn.Module):
    """How much each word says about the mention that it is part of (section 2.2).

    e_i = vᵀ tanh(W r_i)
    """

    def __init__(self, *, width: int) -> None:
        super().__init__()
        self.projection = nn.Linear(width, width, bias=False)
        self.query = nn.Linear(width, 1, bias=False)

    def forward(self, *, vectors: Tensor, rows: Tensor) -> Tensor:
        """Return the energies [mentions, length].

        vectors: [words, width], all the words of the batch
        rows: [mentions, length], where in `vectors` each mention's sentence lies
        """
        energies = self.query(self.projection(vectors).tanh())
        return embedding(rows, energies).squeeze(-1)
