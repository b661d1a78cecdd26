"""Correct a typer for training data whose types are not in their natural proportions."""

from pathlib import Path

import spacy
import srsly

from spacy_fet.labels.label_data import LABELS_FILE, type_counts
from spacy_fet.labels.probabilities import SinglePath
from spacy_fet.pipeline.loading import find_typer

# The training shares weigh as much as this many dev mentions, so a small dev set changes little.
TRAINING_WEIGHT = 500


def rebalance(pipeline: Path, dev: Path) -> None:
    """Move the typer's prior to the dev set's shares of the types, by Bayes' rule.

    The rule is exact for a softmax over paths, so other typers are left as they are.
    """
    nlp = spacy.load(pipeline)
    typer = find_typer(nlp)
    if not typer.settings.single_path:
        return
    trained, natural = typer.label_data, srsly.read_json(dev / LABELS_FILE)
    before = type_counts(trained, typer.labels) / trained["n_mentions"]
    after = type_counts(natural, typer.labels) + TRAINING_WEIGHT * before
    after /= natural["n_mentions"] + TRAINING_WEIGHT
    prior = SinglePath(typer.taxonomy).prior_logits
    typer.model.to_torch().shift_biases(prior(after) - prior(before))
    typer.to_disk(pipeline / typer.name)
