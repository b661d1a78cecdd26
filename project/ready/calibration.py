"""The last adjustments of a trained network, made on Few-NERD's dev split."""

import random
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from spacy_fet.labels.seen_names import SeenNames
from spacy_fet.labels.taxonomy import Taxonomy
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


def calibrate(network: Network, dev: list[Sentence], seen_names: bytes) -> None:
    """Fold a temperature and shifts of the biases into the classifier."""
    logits, allowed, names = [], [], []
    with torch.no_grad():
        for sentences, batch in plain_batches([s for s in dev if s.mentions], network.pieces):
            logits.append(network.type_mentions(network.word_vectors(batch.encoded)[0], batch)[0])
            allowed.append(batch.paths)
            words = [word for sentence in sentences for word in sentence.words]
            names += [words[start:end] for _, start, end, _ in batch.bounds.tolist()]
    seen = torch.as_tensor(SeenNames(seen_names, Taxonomy(TYPES)).logits(names))
    scale, shifts = _for_types(torch.cat(logits), seen, torch.cat(allowed))
    classifier = network.head.classifier
    for parameter in (classifier.direct.weight, classifier.direct.bias, classifier.gamma):
        parameter.data *= scale
    classifier.direct.bias.data += shifts


def _for_types(logits: Tensor, seen: Tensor, allowed: Tensor) -> tuple[float, Tensor]:
    # The dev data has no values and none of the finer types, so it says nothing about those.
    logits, allowed, steps = logits[:, :-1], allowed[:, :-1], STEPS[:-1]
    from_table = seen @ steps.T
    movable = torch.tensor([path in FEWNERD_TYPES for path in TYPES])
    scale = torch.ones(1, requires_grad=True)
    shift = torch.zeros(len(TYPES), requires_grad=True)

    def corrected() -> Tensor:
        return scale * logits + from_table + steps @ (shift * movable)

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
