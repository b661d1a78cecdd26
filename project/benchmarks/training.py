"""Words a second in `spacy train`'s own loop."""

from io import StringIO
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config

from ..overrides import corpus_paths
from . import baseline

WARM_UP_STEPS = 3


def training_rates(corpus: Path, encoder: str, steps: int, gpu_id: int) -> dict[str, float]:
    """The median of three turns for each side."""
    shared = corpus_paths(corpus) | {"recipe.encoder": encoder}
    sides = {
        "typer": (
            baseline.TYPER_CONFIG,
            {"corpora.train.limit": baseline.MAX_SENTENCES},
        ),
        "spancat": (baseline.CONFIG, {}),
    }
    rates: dict[str, list[float]] = {name: [] for name in sides}
    for seed in range(3):
        for name, (config, overrides) in sides.items():
            settings = shared | overrides | {"training.seed": seed}
            rates[name].append(_rate(config, settings, steps, gpu_id))
    return {name: median(values) for name, values in rates.items()}


class _Finished(Exception):
    pass


def _rate(config: Path, overrides: dict[str, Any], steps: int, gpu_id: int) -> float:
    """Leaves out start-up, and the evaluation that follows the first step."""
    nlp = init_nlp(load_config(config, overrides), use_gpu=gpu_id)
    update = nlp.update
    starts: list[float] = []
    words: list[int] = []

    def timed_update(examples: list[Example], **options: Any) -> Any:
        starts.append(perf_counter())
        if len(starts) > WARM_UP_STEPS + steps:
            raise _Finished
        words.append(sum(map(len, examples)))
        return update(examples, **options)

    nlp.update = timed_update
    nlp.evaluate = lambda examples: {}
    try:
        train(nlp, use_gpu=gpu_id, stdout=StringIO())
    except _Finished:
        return sum(words[WARM_UP_STEPS:]) / (starts[-1] - starts[WARM_UP_STEPS])
    raise ValueError(f"The corpus ends before step {steps}.")
