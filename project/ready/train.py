"""Train the narrowed network on all sources."""

import random
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ..script import run
from .prepare import Material, load_material
from .teacher.first_model import first_scores
from .training.batches import Batch, round_batches
from .training.losses import Losses
from .training.mixture import Mixture
from .training.network import Network
from .training.rounds import Stage, train, trained_weights
from .training.sources import SOURCES

PIECES_PER_BATCH = 2048
# Names are encoded in one step of three, since a pass costs much however short it is.
MEANINGS_SHARE, MEANINGS_PIECES, MEANINGS_WEIGHT = 1 / 3, 512, 4.0
HEAD_RATES = {
    "head": 5e-4,
    "trait_embeddings": 5e-4,
    "shifts": 1e-2,
    "names": 4e-4,
    "finder": 7e-4,
    "early_exit": 7e-4,
}
# Weights part of the way through training's change keep more of what the start knew, and score
# higher on dev than either end (Wortsman et al. 2022).
TRAINED_SHARE = 0.6


def averaged_network(folder: Path, material: Material) -> Network:
    """The result of this stage."""
    start, end = (trained_weights(folder / name) for name in ("narrow.pt", "model.pt"))
    network = Network(folder / "previous", material.gazetteer)
    network.load_narrowed({name: start[name].lerp(end[name], TRAINED_SHARE) for name in end})
    return network.eval()


def main(folder: Path, scale: float = 1.0, learn_rate: float = 1.5e-4, rounds: int = 30) -> None:
    """Write the checkpoint FOLDER/model.pt. SCALE multiplies all epochs."""
    torch.set_flush_denormal(True)
    material = load_material(folder)
    network = Network(folder / "previous", material.gazetteer).eval()
    network.load_narrowed(trained_weights(folder / "narrow.pt"))
    objective = Losses(network, material.kinds, first_scores(material, folder))
    mixture = Mixture(material, SOURCES, network.pieces, scale)
    batches = partial(round_batches, mixture, rounds, PIECES_PER_BATCH)

    def losses(batch: Batch, chance: random.Random) -> dict[str, Tensor]:
        if not batch.mentions:
            return {}
        # About one mention in ten pieces, so each loss is near its mean for a mention.
        sums = objective.of_batch(batch, chance)
        parts = {name: 10 * loss / PIECES_PER_BATCH for name, loss in sums.items()}
        if chance.random() < MEANINGS_SHARE:
            parts["meanings"] = MEANINGS_WEIGHT * objective.of_meanings(chance, MEANINGS_PIECES)
        return parts

    rates = {"encoder": learn_rate} | HEAD_RATES
    train(Stage(network, rates, rounds, batches, losses), folder / "model.pt")


if __name__ == "__main__":
    run(main)
