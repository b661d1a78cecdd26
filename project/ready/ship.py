"""Calibrate the trained network, and put its int8 form into the package."""

import random
from dataclasses import replace
from pathlib import Path

import torch
from torch import nn

from spacy_fet.labels.hints import DEFAULT_HINTS
from spacy_fet.nn.network import Network as ShippedNetwork
from spacy_fet.pipeline.networks import save_int8
from spacy_fet.ready import READY_FOLDER

from ..script import run
from .calibration import calibrate, dev_sentences, plain_batches
from .inventory import own_synonyms
from .prepare import load_material
from .seen_names import seen_names
from .train import averaged_network
from .training.rounds import trained_weights

TYPICAL_SOURCES = ("written", "leads", "mentions", "fewnerd_partial")


def main(assets: Path, folder: Path, output: Path = READY_FOLDER) -> None:
    """Write the typer to OUTPUT. Every stage must have finished."""
    material = load_material(folder)
    network = averaged_network(folder, material).requires_grad_(False)
    network.names.load_state_dict(trained_weights(folder / "names.pt"))
    seen = seen_names(assets)
    calibrate(network, dev_sentences(assets), seen)

    chance = random.Random(0)
    passages = (
        p for name in TYPICAL_SOURCES for p in chance.choices(material.passages[name], k=600)
    )
    sentences = (chance.choice(passage).cleaned() for passage in passages)
    typical = [sentence for sentence in sentences if sentence.mentions and len(sentence.words) < 60]
    features = torch.cat(
        [
            network.type_mentions(network.word_vectors(batch.encoded)[0], batch)[1]
            for _, batch in plain_batches(typical, network.pieces)
        ]
    )
    kept = chance.sample(range(len(features)), len(network.names.typical_mentions))
    network.names.typical_mentions[:] = network.names.mention_vectors(features[kept])

    table = network.token_type_table()
    network.encoder.embeddings.token_type_embeddings = nn.Embedding.from_pretrained(table)
    network.head.name_classifier = network.names
    shipped = ShippedNetwork(network.encoder, network.head, network.finder, network.early_exit)
    samples = [sentence.words for sentence in chance.sample(typical, 32)]
    settings = replace(
        network.settings, label_hints=DEFAULT_HINTS, synonyms=own_synonyms(), seen_names=seen
    )
    save_int8(output, shipped, network.pieces, settings, samples)


if __name__ == "__main__":
    run(main)
