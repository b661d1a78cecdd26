"""The typer's torch modules, driven directly, since the recipe has losses of its own."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

import torch
from torch import Tensor, nn

from spacy_fet.labels.taxonomy import lineage
from spacy_fet.nn.word_vectors import has_fast_bfloat16, n_lower_layers
from spacy_fet.pipeline.networks import load_network
from spacy_fet.text.pieces import PADDING, Pieces, pad
from spacy_fet.text.token_types import FIRST_KNOWN, N_CASES, Gazetteer

from ..inventory import PATHS, PEOPLE, TYPES
from ..knowledge.lexicon import N_CATEGORIES
from .batches import STEPS, Batch, word_means
from .mixture import N_SHIFTS


class Network(nn.Module):
    """It starts with the previous model's weights, and gives that model's answers until trained."""

    def __init__(self, previous: Path, gazetteer: Gazetteer) -> None:
        super().__init__()
        first, pieces, self.settings = load_network(previous)
        assert first.finder and first.early_exit and first.head.name_classifier
        assert tuple(self.settings.types) == TYPES
        self.encoder, self.finder, self.early_exit = (
            first.transformer,
            first.finder,
            first.early_exit,
        )
        self.head, self.names = first.head, first.head.name_classifier
        self.head.name_classifier = None
        self.pieces = Pieces(pieces.tokenizer_json, gazetteer)
        # On a CPU, the fused attention's backward pass is the slower one.
        self.encoder.set_attn_implementation("eager")
        self.encoder.pooler = None
        self.requires_grad_(True)
        self.encoder.embeddings.word_embeddings.requires_grad_(False)
        self.encoder.embeddings.token_type_embeddings.requires_grad_(False)
        self.shifts = nn.Parameter(torch.zeros(N_SHIFTS, len(PATHS)))
        self.traits = _traits()
        self.trait_embeddings = nn.Parameter(
            torch.zeros(self.traits.shape[1], self.encoder.config.hidden_size)
        )

    def load_narrowed(self, weights: dict[str, Tensor]) -> None:
        """Take a checkpoint's weights, whose feed-forward layers are narrower."""
        outer, inner = weights["encoder.encoder.layer.0.output.dense.weight"].shape
        self.encoder.config.intermediate_size = inner
        for layer in self.encoder.encoder.layer:
            layer.intermediate.dense = nn.Linear(outer, inner)
            layer.output.dense = nn.Linear(inner, outer)
        self.load_state_dict(weights)

    def layers(self, encoded: Tensor) -> tuple[Tensor, ...]:
        """The embeddings [windows, length, width], and each layer's output."""
        pieces, token_types, owners = encoded
        used, rows = token_types.unique(return_inverse=True)
        changes = nn.functional.embedding(rows, self.traits[used] @ self.trait_embeddings)
        return self.encoder(
            inputs_embeds=self.encoder.embeddings.word_embeddings(pieces) + changes,
            token_type_ids=token_types,
            attention_mask=owners != PADDING,
            output_hidden_states=True,
        ).hidden_states

    def word_vectors(self, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """The last layer's vectors [words, width], and the early exit's."""
        layers = self.layers(encoded)
        last, lower = word_means(encoded, layers[-1], layers[n_lower_layers(self.encoder)])
        return last, self.early_exit(lower)

    def type_mentions(self, vectors: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """The logits [mentions, paths], and the head's features."""
        length = int((batch.bounds[:, 3] - batch.bounds[:, 0]).max())
        if torch.is_autocast_enabled("cpu"):
            vectors = vectors.bfloat16()
        output = self.head(vectors, batch.bounds, length)
        with torch.autocast("cpu", enabled=False):
            features = output.features.float()
            return self.head.classifier(features) @ STEPS.T, features

    def shifts_of(self, batch: Batch) -> Tensor:
        """What each mention's source adds to the logits of its paths."""
        return self.shifts[batch.shifts] * (batch.shifts > 0).unsqueeze(1)

    def name_vectors(self, names: Sequence[Sequence[str]]) -> Tensor:
        """The mean of each name's word vectors."""
        encoded = pad([self.pieces.encode(words, is_type_name=True) for words in names])
        vectors, _ = self.word_vectors(torch.as_tensor(encoded))
        return torch.stack([part.mean(dim=0) for part in vectors.split(list(map(len, names)))])

    def token_type_table(self) -> Tensor:
        table = self.encoder.embeddings.token_type_embeddings.weight
        return table + self.traits @ self.trait_embeddings


def bfloat16() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, has_fast_bfloat16(torch.device("cpu")))


def _traits() -> Tensor:
    """[token types, traits]. A token type's embedding is the sum of its traits', so that what is
    learnt about capitals, or about people, holds for every category."""
    rows: list[list[object]] = [[("case", case)] for case in range(N_CASES)] + [["name"]]
    assert len(rows) == FIRST_KNOWN
    paths = [*TYPES, *PEOPLE]
    for category, inside, case in product(range(N_CATEGORIES), range(2), range(N_CASES)):
        above = lineage(paths[category]) if category < len(paths) else ("term",)
        own = [
            ("category", category),
            ("inside", inside),
            ("case", case),
            ("known", case, above[0] == "term"),
        ]
        rows.append([*own, *above, *["little known"] * (len(TYPES) <= category < len(paths))])
    columns = {trait: i for i, trait in enumerate(dict.fromkeys(t for row in rows for t in row))}
    traits = torch.zeros(len(rows), len(columns))
    for row, own in zip(traits, rows, strict=True):
        row[[columns[trait] for trait in own]] = 1
    return traits
