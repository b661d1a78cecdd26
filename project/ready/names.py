"""Train the name classifier further on the finished encoder.

Each mention is encoded once, so the classifier sees far more of them than in the stage before.
"""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from spacy.util import minibatch
from torch import Tensor

from ..script import run
from .passages.passage import Mention
from .prepare import Material, load_material
from .texts import split
from .train import PIECES_PER_BATCH, averaged_network
from .training.batches import round_batches
from .training.losses import by_name_loss, given_label, kind_labels
from .training.mixture import Mixture
from .training.network import Network
from .training.rounds import Stage, train
from .training.sources import NAME_SOURCES

MENTIONS_PER_BATCH = 256
EXIT_SHARE = 0.15  # Of the mentions, whose features are then the early exit's.
NAME_NOISE = 0.15


class Encoded(NamedTuple):
    """One row for each mention."""

    features: Tensor
    paths: Tensor  # Their probabilities, given the label. A term's are zero.
    mentions: list[Mention]


@torch.no_grad()
def encode_mentions(network: Network, material: Material, scale: float) -> Encoded:
    mixture, chance = Mixture(material, NAME_SOURCES, network.pieces, scale), random.Random(0)
    features, paths, mentions = [], [], []
    for batch in round_batches(mixture, 1, PIECES_PER_BATCH, 0, chance)[1]:
        if not batch.mentions:
            continue
        last, early = network.word_vectors(batch.encoded)
        logits, own = network.type_mentions(last, batch)
        if chance.random() < EXIT_SHARE:
            own = network.type_mentions(early, batch)[1]
        features.append(own.half())
        is_typed = (batch.trust > 0).unsqueeze(1)
        paths.append(given_label(logits + network.shifts_of(batch), batch.paths) * is_typed)
        mentions += batch.mentions
    return Encoded(torch.cat(features), torch.cat(paths), mentions)


@torch.no_grad()
def own_meanings(network: Network, texts: list[str]) -> Tensor:
    """What the network's own encoder makes of each name, as it will for the user's."""
    words = [split(text).words or ["?"] for text in texts]
    vectors = torch.empty(len(words), network.encoder.config.hidden_size)
    for rows in minibatch(sorted(range(len(texts)), key=lambda i: len(texts[i])), 256):
        vectors[rows] = network.name_vectors([words[i] for i in rows])
    return network.names.meanings(vectors)


def main(folder: Path, scale: float = 1.0, learn_rate: float = 5e-4, rounds: int = 3) -> None:
    """Write the checkpoint FOLDER/names.pt. SCALE multiplies the number of mentions."""
    torch.set_flush_denormal(True)
    material = load_material(folder)
    network, kinds = averaged_network(folder, material), material.kinds
    features, paths, mentions = encode_mentions(network, material, scale)
    meanings = kinds.meanings, own_meanings(network, kinds.texts)
    index = {name: i for i, name in enumerate(kinds.names)}

    def batches(_: int, chance: random.Random) -> tuple[int, Iterator[list[int]]]:
        rows = list(minibatch(chance.sample(range(len(paths)), len(paths)), MENTIONS_PER_BATCH))
        return len(rows), iter(rows)

    def losses(rows: list[int], chance: random.Random) -> dict[str, Tensor]:
        labels = kind_labels([mentions[i] for i in rows], paths[rows], kinds, index, chance)
        some = features[rows].float()
        loss = by_name_loss(network.names, some, chance.choice(meanings), labels, NAME_NOISE)
        return {"names": loss.mean()}

    rates = dict.fromkeys(("mention_network", "type_network"), learn_rate)
    train(Stage(network.names, rates, rounds, batches, losses), folder / "names.pt")


if __name__ == "__main__":
    run(main)
