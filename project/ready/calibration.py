"""The last adjustments of a trained network, made on Few-NERD's dev split."""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from spacy.scorer import PRFScore
from torch import Tensor

from spacy_fet.labels.tags import decode_spans
from spacy_fet.nn.objective import softmax_loss
from spacy_fet.text.pieces import Pieces

from .inventory import FEWNERD_TYPES, TYPES
from .passages.fewnerd import finer, read_fewnerd
from .passages.passage import Mention, Sentence
from .training.batches import STEPS, Batch, collate, grouped
from .training.mixture import Source, Window
from .training.network import Network

PIECES_PER_BATCH = 2048
SHIFT_PENALTY = 10
ENTITY_PENALTIES = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25)
IS_ENTITY = np.array([0, 1, 1, 0, 0], dtype=np.float32)


def dev_sentences(assets: Path) -> list[Sentence]:
    return [
        Sentence(
            r.words, [Mention(start, end, finer(types[-1])) for start, end, types in r.mentions]
        ).cleaned()
        for r in read_fewnerd(assets / "fewnerd/dev.txt")
    ]


def plain_batches(
    sentences: list[Sentence], pieces: Pieces
) -> Iterator[tuple[list[Sentence], Batch]]:
    """Each sentence alone in its window, and as it is."""
    windows = [Window([sentence], Source(1, unknown=0)) for sentence in sentences]
    for group in grouped(windows, pieces, PIECES_PER_BATCH):
        yield [w.sentences[0] for w in group], collate(group, pieces, random.Random(0))


def calibrate(network: Network, dev: list[Sentence]) -> None:
    """Fold a temperature and shifts of the biases into the classifier and the finder."""
    logits, allowed, tagged = [], [], []
    with torch.no_grad():
        for sentences, batch in plain_batches(dev, network.pieces):
            tags, paths = network.logits(batch)
            tagged += zip(sentences, tags.split([len(s.words) for s in sentences]), strict=True)
            logits.append(paths)
            allowed.append(batch.paths)
    scale, shifts = _for_types(torch.cat(logits), torch.cat(allowed))
    classifier = network.head.classifier
    for parameter in (classifier.direct.weight, classifier.direct.bias, classifier.gamma):
        parameter.data *= scale
    classifier.direct.bias.data += shifts
    network.finder.output.bias.data += _for_tags(tagged)


def _for_types(logits: Tensor, allowed: Tensor) -> tuple[float, Tensor]:
    # The dev data has no values and none of the finer types, so it says nothing about those.
    logits, allowed, steps = logits[:, :-1], allowed[:, :-1], STEPS[:-1]
    movable = torch.tensor([path in FEWNERD_TYPES for path in TYPES])
    scale = torch.ones(1, requires_grad=True)
    shift = torch.zeros(len(TYPES), requires_grad=True)

    def corrected() -> Tensor:
        return scale * logits + steps @ (shift * movable)

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = softmax_loss(corrected(), allowed).sum() + SHIFT_PENALTY * shift.square().sum()
        (mean := total / len(logits)).backward()
        return mean

    optimizer = torch.optim.LBFGS([scale, shift], max_iter=60, line_search_fn="strong_wolfe")
    optimizer.step(loss)
    right = allowed.gather(1, corrected().argmax(dim=1, keepdim=True)).float().mean()
    print(f"With logits scaled by {scale.item():.2f}, the likeliest path is right in {right:.1%}.")
    return scale.item(), shift.detach() * movable


def _for_tags(tagged: list[tuple[Sentence, Tensor]]) -> Tensor:
    """Partial labels teach more entities than words outside them, so it finds too many."""

    def span_f1(penalty: float) -> float:
        score = PRFScore()
        for sentence, logits in tagged:
            spans = decode_spans(logits.numpy() - penalty * IS_ENTITY, [0, len(logits)])
            found = {(start, end) for start, end, is_term in spans if not is_term}
            score.score_set(found, {mention[:2] for mention in sentence.mentions})
        return score.fscore

    scores = {penalty: span_f1(penalty) for penalty in ENTITY_PENALTIES}
    penalty = max(scores, key=scores.__getitem__)
    print(f"A penalty of {penalty} takes span F1 from {scores[0]:.1%} to {scores[penalty]:.1%}.")
    return torch.tensor(-penalty * IS_ENTITY)
