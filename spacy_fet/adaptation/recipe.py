"""The config that `adapt` trains with, and the training itself."""

import math
import sys
from dataclasses import replace
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import srsly
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config
from thinc.api import Config

from ..corpus import Record, count_mentions, write_corpus
from ..labels.gold import NO_TYPE
from ..labels.label_data import LABELS_FILE, LabelData, type_counts
from ..labels.probabilities import SinglePath
from ..labels.taxonomy import ROOT
from ..pipeline.factory import FACTORY_NAME
from ..pipeline.loading import find_typer

RECIPE = Path(__file__).with_name("recipe.cfg")
# Added to the logits after training. What has no type is shown in far greater variety than the
# user's types are, so without this an unfamiliar mention of theirs would get none.
OWN_TYPES_BONUS = 4.0
# However few the user's examples are, the background must be read about once.
MIN_STEPS_WITH_BACKGROUND = 64
# The ready model knows more than distant labels do, and soon begins to learn their mistakes.
NOISY_EPOCHS_SHARE = 1 / 3
SMOOTHING_MENTIONS = 2


def mix(records: list[Record], background: list[Record]) -> tuple[list[Record], float]:
    """The records, repeated until they match the background, and their share of the mentions."""
    n_own, n_background = count_mentions(records), count_mentions(background)
    copies = max(1, round(n_background / n_own))
    return records * copies + background, copies * n_own / (copies * n_own + n_background)


def make_config(
    n_mentions: int,
    share: float,
    *,
    encoder: str | None,
    lang: str,
    noisy: bool,
    extend: bool,
    seed: int,
    length: float = 1.0,
) -> Config:
    """Steps and batches grow with the square root of the data, so small data gets more epochs.

    The user's `n_mentions` make up this `share` of those that are trained on. `length`
    multiplies the steps.
    """
    config = load_config(RECIPE)
    batch_size = min(max(round(math.sqrt(n_mentions)), 16), 128) / share
    epochs = 170 / math.sqrt(n_mentions) * (NOISY_EPOCHS_SHARE if noisy and not encoder else 1)
    epochs = min(max(epochs, 1), 20)
    steps = math.ceil(length * epochs * n_mentions / share / batch_size)
    if share < 1:
        steps = max(steps, MIN_STEPS_WITH_BACKGROUND)
    config["recipe"] |= {
        "steps": steps,
        "warmup_steps": steps // 10 + 1,
        "batch_size": round(batch_size),
    }
    config["nlp"]["lang"] = lang
    config["system"]["seed"] = seed
    typer = config["components"][FACTORY_NAME]
    if encoder is not None:
        config["recipe"]["learn_rate"] = 1e-4
        typer["model"] = {
            "@architectures": "spacy_fet.HybridTyper.v1",
            "tok2vec": {
                "@architectures": "spacy_fet.WindowTransformer.v1",
                "name": encoder,
                "frozen_share": 0.5,
                "dropout": False,
            },
            "word_dropout": 0.1,
            "position_dropout": 0.1,
            "feature_dropout": 0.1,
            "head_lr_scale": 17.0,
            "finder": True,
        }
    if extend:
        typer["model"] |= {"extend": True, "head_lr_scale": 50.0}
        config["training"]["optimizer"]["L2"] = 0.0
    typer["model"]["single_path"] = noisy or None
    return config


def fit(
    config: Config, records: list[Record], labels: LabelData, *, gpu_id: int, progress: bool
) -> Language:
    """Run `spacy train`'s loop, and keep the last step: no checkpoint is chosen on dev data."""
    with TemporaryDirectory() as scratch:
        corpus = Path(scratch, "train")
        write_corpus(records, corpus)
        # The corpus's own would list the background's types.
        srsly.write_json(corpus / LABELS_FILE, labels)
        run = config.copy()
        run["paths"] |= {"train": str(corpus), "dev": str(corpus)}
        run["corpora"]["dev"]["limit"] = 1
        run["training"]["logger"] = {
            "@loggers": "spacy.ConsoleLogger.v3",
            "progress_bar": "train" if progress else None,
        }
        nlp = init_nlp(run.interpolate(), use_gpu=gpu_id)
        typer = find_typer(nlp)
        teaches_none = any(NO_TYPE in m.types for record in records for m in record.mentions)
        if teaches_none:
            typer.settings = replace(typer.settings, may_abstain=True)
        train(nlp, use_gpu=gpu_id, stdout=StringIO(), stderr=sys.stderr)
    if teaches_none and typer.settings.single_path and not typer.model.options.extend:
        typer.model.to_torch().shift_biases(OWN_TYPES_BONUS * (typer.taxonomy.parents == ROOT))
    # What is saved names no scratch files, and takes --paths.train and --paths.dev.
    for section in ("paths", "corpora", "initialize", "training"):
        nlp.config[section] |= config[section]
    return nlp


def even_out(nlp: Language, labels: LabelData, strength: float) -> None:
    """Divide each path's probability by its count in the data, to the power of `strength`."""
    typer = find_typer(nlp)
    paths, types = SinglePath(typer.taxonomy), typer.taxonomy.types
    [smoothing] = paths.sum_upwards(np.full((1, len(types)), SMOOTHING_MENTIONS))
    logits = paths.prior_logits((type_counts(labels, types) + smoothing) / labels["n_mentions"])
    # On the whole, the types stay as likely as they were against having none.
    logits -= paths.path_logits(logits[None]).mean() * (typer.taxonomy.parents == ROOT)
    typer.model.to_torch().shift_biases(-strength * logits)
