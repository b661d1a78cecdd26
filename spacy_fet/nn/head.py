from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from .context_attention import ContextAttention
from .hybrid_classifier import HybridClassifier
from .mention_attention import MentionAttention
from .pooling import attend


@dataclass(frozen=True, kw_only=True)
class HeadShape:
    """What decides which weights a head has. It is saved with them."""

    width: int
    n_types: int
    latent_rank: int
    mention_attention: bool = True
    context_attention: bool = True


@dataclass(frozen=True, kw_only=True)
class Dropouts:
    word: float
    position: float
    feature: float


class HeadOutput(NamedTuple):
    logits: Tensor  # [mentions, types]
    # [mentions, length]. The weights of the mention's words sum to 1, as do those of its context.
    attention: Tensor
    features: Tensor  # [mentions, 2 * width], m ⊕ c


class TyperHead(nn.Module):
    """Everything after the encoder: two steps of attention, then the hybrid classifier.

    An attention that is switched off gives all its words the same weight.
    """

    def __init__(self, shape: HeadShape, dropouts: Dropouts) -> None:
        super().__init__()
        self.shape = shape
        self.word_dropout = nn.Dropout(dropouts.word)
        self.mention_attention = (
            MentionAttention(width=shape.width) if shape.mention_attention else None
        )
        self.context_attention = (
            ContextAttention(width=shape.width, position_dropout=dropouts.position)
            if shape.context_attention
            else None
        )
        self.feature_dropout = nn.Dropout(dropouts.feature)
        self.classifier = HybridClassifier(
            width=2 * shape.width, n_types=shape.n_types, latent_rank=shape.latent_rank
        )

    def forward(self, vectors: Tensor, bounds: Tensor, length: int) -> HeadOutput:
        """Type each mention.

        vectors: [words, width], the words of all sentences, one after another
        bounds: [mentions, 4], the rows of `vectors` at which the sentence starts, the mention
            starts, the mention ends and the sentence ends, the ends excluded
        length: the number of words in the longest sentence
        """
        sentence_start, start, end, sentence_end = bounds.split(1, dim=1)
        rows = sentence_start + torch.arange(length, device=bounds.device)
        in_mention = (rows >= start) & (rows < end)
        in_context = ~in_mention & (rows < sentence_end)
        rows = torch.minimum(rows, sentence_end - 1)

        vectors = self.word_dropout(vectors)
        sentences = embedding(rows, vectors)
        uniform = torch.zeros_like(rows, dtype=vectors.dtype)

        energies = uniform
        if self.mention_attention is not None:
            energies = self.mention_attention(vectors=vectors, rows=rows)
        mentions, mention_weights = attend(energies, in_mention, sentences)

        energies = uniform
        if self.context_attention is not None:
            energies = self.context_attention(
                vectors=vectors, rows=rows, mentions=mentions, first=start, last=end - 1
            )
        contexts, context_weights = attend(energies, in_context, sentences)

        features = torch.cat([mentions, contexts], dim=-1)
        logits = self.classifier(self.feature_dropout(features))
        return HeadOutput(logits, mention_weights + context_weights, features)
