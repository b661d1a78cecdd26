"""Train the small student on the teacher's scores."""

import copy
from pathlib import Path

import srsly
import torch
from safetensors.torch import load_file
from spacy.util import fix_random_seed, minibatch
from torch import Tensor, nn

from spacy_fet.nn.word_vectors import PADDING
from spacy_fet.ready import READY_ENCODER

from ..script import run
from . import sentences
from .calibration import calibrate
from .network import Batch, Network, new_pipeline
from .sentences import Sentence

TEMPERATURES = (1, 2)


@torch.no_grad()
def meanings(network: Network, transfer: list[Sentence]) -> Tensor:
    """What the encoder makes of each name alone before training: its sentence embedding."""
    numbers: dict[tuple[str, ...], int] = {}
    rows = [
        numbers.setdefault(tuple(sentence.text_of(name)[:12]), len(numbers))
        for sentence in transfer
        for name in sentence.names
    ]
    encoder = copy.deepcopy(network.transformer).eval()
    parts = []
    for names in minibatch(numbers, 4096):
        pieces, owners = torch.tensor(network.pieces.encode(names), device=network.device)
        mask = owners != PADDING
        with network.autocast():
            hidden = encoder(input_ids=pieces, attention_mask=mask).last_hidden_state
        parts.append(nn.functional.normalize((hidden * mask.unsqueeze(-1)).sum(dim=1)).half())
    return torch.cat(parts)[rows]


def main(
    folder: Path,
    output: Path,
    encoder: str = READY_ENCODER,
    epochs: int = 8,
    batch_size: int = 768,
    learn_rate: float = 4e-4,
    gpu_id: int = -1,
) -> None:
    """Save the student as the pipeline OUTPUT, after each tenth of the steps and at the end.

    A second loss asks a mention's vector to still tell its sentence embedding, so that the encoder
    keeps distinctions that the ready types do not need and users' own types may.
    """
    fix_random_seed(0)
    transfer = sentences.load(folder / "transfer.json")
    nlp = new_pipeline(encoder, srsly.read_json(folder / "labels.json"))
    network = Network(nlp, gpu_id)
    teacher = load_file(folder / "transfer.safetensors", device=str(network.device))["logits"]
    embeddings = meanings(network, transfer)
    width = embeddings.shape[1]
    network.decoder = decoder = nn.Linear(width, width, device=network.device)
    nn.init.eye_(decoder.weight)

    def loss_of(batch: Batch) -> Tensor:
        logits, features = network(batch)
        wanted = teacher[batch.rows].float()
        similarity = nn.functional.cosine_similarity(
            decoder(features[:, :width]), embeddings[batch.rows].float()
        )
        return (1 - similarity.mean()) + sum(
            t * nn.functional.cross_entropy(logits / t, (wanted / t).softmax(dim=-1))
            for t in TEMPERATURES
        )

    network.fit(
        transfer,
        loss_of,
        epochs=epochs,
        batch_size=batch_size,
        learn_rate=learn_rate,
        checkpoint=lambda: nlp.to_disk(output),
    )
    calibrate(network, sentences.load(folder / "dev.json"))
    nlp.to_disk(output)


if __name__ == "__main__":
    run(main)
