"""Narrow the previous model's feed-forward layers, and teach it to give the wide ones' vectors."""

import random
from copy import deepcopy
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from spacy_fet.nn.word_vectors import n_lower_layers
from spacy_fet.text.pieces import PADDING

from ..script import run
from .prepare import load_material
from .training.batches import Batch, round_batches
from .training.mixture import Mixture
from .training.network import Network, bfloat16
from .training.pruning import prune
from .training.rounds import Stage, train
from .training.sources import EVERY_TEXT

WIDTH = 512
PIECES_PER_BATCH = 1024
N_PRUNING_BATCHES = 100


def main(folder: Path, scale: float = 0.2, learn_rate: float = 2e-4, rounds: int = 8) -> None:
    """Write the checkpoint FOLDER/narrow.pt. SCALE is the share of all texts that is read."""
    torch.set_flush_denormal(True)
    material = load_material(folder)
    wide = Network(folder / "previous", material.gazetteer).eval()
    network = deepcopy(wide)
    mixture = Mixture(material, EVERY_TEXT, wide.pieces, scale)
    batches = partial(round_batches, mixture, rounds, PIECES_PER_BATCH)

    def losses(batch: Batch, _: random.Random) -> dict[str, Tensor]:
        with bfloat16():
            with torch.no_grad():
                wanted = wide.layers(batch.encoded)
            layers = network.layers(batch.encoded)
        is_read = batch.encoded[2] != PADDING
        return {
            name: (layers[i] - wanted[i])[is_read].square().mean()
            / wanted[i].var(dim=(0, 1)).mean()
            for name, i in {"exit": n_lower_layers(wide.encoder), "last": -1}.items()
        }

    prune(network, WIDTH, list(batches(0, random.Random(0))[1])[:N_PRUNING_BATCHES])
    stage = Stage(network, {"encoder.encoder": learn_rate}, rounds, batches, losses)
    train(stage, folder / "narrow.pt")


if __name__ == "__main__":
    run(main)
