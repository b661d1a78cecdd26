"""Training runs side by side, each scored at its last step and never saved."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from io import StringIO
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

from spacy.cli._util import show_validation_error
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from spacy.util import load_config

from spacy_fet.cli.tables import METRICS
from spacy_fet.pipeline.loading import use_gpu
from spacy_fet.terminal import say

from ..benchmarks.timing import hardware
from ..corpora import PROJECT
from ..evaluate import score_splits
from ..overrides import corpus_paths
from ..script import quiet_transformers

SEEDS = (0, 1, 2)
CONFIG = PROJECT / "configs/paper.cfg"
# No checkpoint is chosen, so scores along the way would only cost time.
_UNWATCHED = {"training.eval_frequency.fraction": 1, "corpora.dev.limit": 1}

Scores = dict[str, dict[str, float]]  # By split, then by metric.


class Run(NamedTuple):
    name: str
    corpus: Path
    overrides: dict[str, Any]


def conditions(gpu_id: int, *changes: str) -> str:
    """A caption, so that a table from other settings does not pass for the one described."""
    changed = ", ".join(f"`{change}`" for change in changes if change)
    return f"Measured on {hardware(gpu_id)}{changed and f', with {changed}'}."


def in_processes[Result](
    function: Callable[..., Result], calls: list[tuple], jobs: int
) -> list[Result]:
    """The calls' results, in order. A process takes many calls, as it is slow to start."""
    if jobs <= 1:
        return list(starmap(function, calls))
    # CUDA does not survive a fork.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        return list(pool.map(function, *zip(*calls, strict=True)))


def run_all(runs: list[Run], jobs: int, gpu_id: int) -> list[Scores]:
    return in_processes(_train_and_score, [(run, gpu_id) for run in runs], jobs)


def _train_and_score(run: Run, gpu_id: int) -> Scores:
    use_gpu(gpu_id)
    quiet_transformers()
    with show_validation_error(CONFIG, hint_fill=False):
        config = load_config(CONFIG, corpus_paths(run.corpus) | _UNWATCHED | run.overrides)
        nlp = init_nlp(config, use_gpu=gpu_id)
    train(nlp, use_gpu=gpu_id, stdout=StringIO())
    scores = {
        split: {key: report[key] for key in METRICS}
        for split, report in score_splits(nlp, run.corpus).items()
    }
    say(f"{run.name}: {100 * scores['dev']['macro_f']:.1f} macro F1 on dev")
    return scores
