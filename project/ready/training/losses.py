"""What the network is asked to do with one batch."""

import random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import dropout

from spacy_fet.nn.name_classifier import NameClassifier
from spacy_fet.nn.objective import sigmoid_loss, softmax_loss

from ..kinds import Kinds
from ..passages.passage import Mention
from ..teacher.first_model import GROUPS
from ..texts import split
from .batches import Batch
from .network import Network, bfloat16

EXIT_WEIGHT = 0.3
NAMES_WEIGHT = 0.2
# Where the first model has scored a mention: the weights of its scores and of the label.
TEACHER_WEIGHT, LABEL_WEIGHT = 1.0, 0.5
N_RANDOM_KINDS = 64
DESCRIBED_SHARE = 0.25


class KindLabels(NamedTuple):
    """Labels for the kinds that occur in a batch, and a few others.

    A rare kind is thus seldom taught as wrong, and gets scores as high as a common one.
    """

    texts: Tensor  # [kinds], rows of `Kinds.texts`
    targets: Tensor  # [mentions, kinds]
    weights: Tensor


def kind_labels(
    mentions: list[Mention],
    paths: Tensor,
    kinds: Kinds,
    index: dict[str, int],
    chance: random.Random,
) -> KindLabels:
    """`paths` [mentions, paths] has each mention's probabilities, or zeros where it is a term."""
    own = [[index[kind] for kind in mention.kinds] for mention in mentions]
    implied = [{k for kind in found for k in kinds.implied[kind]} for found in own]
    general = kinds.true_of[paths.amax(dim=0) > 0.3].any(dim=0).nonzero().flatten().tolist()
    drawn = chance.sample(range(len(index)), N_RANDOM_KINDS)
    columns = {kind: i for i, kind in enumerate(sorted({*general, *drawn}.union(*implied)))}
    chosen = torch.tensor(list(columns))

    targets = paths @ kinds.true_of[:, chosen]
    # A mention with no kinds may be of any kind that its type has been seen with.
    doubt = torch.tensor([[0.6 if found else 0.97] for found in own])
    is_free = kinds.true_of[:, chosen].amax(dim=0) == 0
    weights = 1 - doubt * (paths @ kinds.seen_with[:, chosen]) * is_free
    related = [
        (row, columns[k])
        for row, found in enumerate(own)
        for kind in found
        for k in kinds.related[kind]
        if k in columns
    ]
    true = [(row, columns[kind]) for row, found in enumerate(implied) for kind in found]
    if true:
        unsure, sure = (tuple(torch.tensor(cells).T) for cells in (related, true))
        weights[unsure] = targets[unsure].clamp(min=0.05)
        targets[sure] = weights[sure] = 1
    texts = [
        chance.choice(kinds.described[k])
        if kinds.described[k] and chance.random() < DESCRIBED_SHARE
        else k
        for k in columns
    ]
    return KindLabels(torch.tensor(texts), targets, weights)


def by_name_loss(
    names: NameClassifier,
    features: Tensor,
    meanings: Tensor,
    labels: KindLabels,
    noise: float = 0.05,
) -> Tensor:
    """The noise on the meanings stands for names that training never shows."""
    vectors, biases = names.rows(dropout(meanings[labels.texts], noise))
    logits = names.mention_vectors(dropout(features, 0.1)) @ vectors.T + biases
    return sigmoid_loss(logits, labels.targets, labels.weights)


class Losses:
    def __init__(self, network: Network, kinds: Kinds, scores: Tensor) -> None:
        self.network, self.kinds, self.scores = network, kinds, scores
        self._index = {name: i for i, name in enumerate(kinds.names)}
        self._words = [split(text).words for text in kinds.texts]
        self._by_length = sorted(
            (i for i, w in enumerate(self._words) if w),
            key=lambda i: sum(network.pieces.sizes(self._words[i])),
        )

    def of_batch(self, batch: Batch, chance: random.Random) -> dict[str, Tensor]:
        """Each loss, summed over the batch's words or mentions."""
        network, losses = self.network, {}
        rows = torch.tensor([-1 if m.row is None else m.row for m in batch.mentions])
        scores, anything = self.scores[rows].float() * (rows >= 0).unsqueeze(1), torch.tensor(True)
        is_scored = scores.any(dim=1)
        with bfloat16():
            last, early = network.word_vectors(batch.encoded)
            tags, early_tags = (network.finder(v, batch.sentence_starts) for v in (last, early))
            logits, features = network.type_mentions(last, batch)
            early_logits, early_features = network.type_mentions(early, batch)

        shifts = network.shifts_of(batch)
        trust = batch.trust * torch.where(is_scored, LABEL_WEIGHT, 1)
        losses["tags"] = softmax_loss(tags, batch.tags).sum()
        losses["types"] = trust @ softmax_loss(logits + shifts, batch.paths)
        losses["teacher"] = TEACHER_WEIGHT * softmax_loss(logits, anything, scores, GROUPS).sum()
        is_typed = (batch.trust > 0).unsqueeze(1)
        paths = given_label(logits + shifts, batch.paths) * is_typed
        labels = kind_labels(batch.mentions, paths, self.kinds, self._index, chance)
        with bfloat16():
            both = [
                by_name_loss(network.names, f, self.kinds.meanings, labels).sum()
                for f in (features, early_features)
            ]
        losses["names"] = NAMES_WEIGHT * both[0]

        # The exit learns from the last layer: half as it answers, and half as the labels mend it.
        wanted_tags = (tags.detach().float().softmax(dim=-1) + given_label(tags, batch.tags)) / 2
        wanted_paths = ((logits + shifts).detach().softmax(dim=-1) + paths) / 2
        losses["exit"] = EXIT_WEIGHT * (
            softmax_loss(early_tags, anything, wanted_tags).sum()
            + 1.5 * batch.trust @ softmax_loss(early_logits + shifts, anything, wanted_paths)
            + NAMES_WEIGHT * both[1]
        )
        return losses

    def of_meanings(self, chance: random.Random, n_pieces: int) -> Tensor:
        """Teach the encoder to give sentence embeddings for names, so that one encoder will do."""
        first = chance.randrange(len(self._by_length))
        longest = sum(self.network.pieces.sizes(self._words[self._by_length[first]])) + 2
        nearby = self._by_length[max(0, first - 3000) : first + 1]
        texts = chance.choices(nearby, k=n_pieces // longest)
        with bfloat16():
            vectors = self.network.name_vectors([self._words[i] for i in texts])
        return (
            1
            - (self.network.names.meanings(vectors.float()) * self.kinds.meanings[texts])
            .sum(-1)
            .mean()
        )


def given_label(logits: Tensor, allowed: Tensor) -> Tensor:
    return logits.detach().float().masked_fill(~allowed, -1e4).softmax(dim=-1)
