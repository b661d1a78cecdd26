"""Prediction speed. The sides take turns, and each round brings texts that neither has seen."""

import json
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from spacy.language import Language

from .baseline import MENTIONS
from .texts import Text

Figures = dict[str, float]


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    started = perf_counter()
    work(*arguments)
    return perf_counter() - started


def words_per_second(sides: dict[str, Language], texts: Sequence[Text], rounds: int) -> Figures:
    """The median round of `nlp.pipe`, after one that warms up."""
    MENTIONS.update({text.text: text.mentions for text in texts})
    rates: dict[str, list[float]] = {name: [] for name in sides}
    for turn in range(rounds + 1):
        part = texts[turn :: rounds + 1]
        for name, nlp in sides.items():
            seconds = _seconds(list, nlp.pipe(text.text for text in part))
            rates[name].append(sum(text.n_words for text in part) / seconds)
    return {name: median(values[1:]) for name, values in rates.items()}


def median_milliseconds(sides: dict[str, Language], texts: Sequence[Text]) -> Figures:
    """Of `nlp(text)`, in turns of 25 texts."""
    MENTIONS.update({text.text: text.mentions for text in texts})
    times: dict[str, list[float]] = {name: [] for name in sides}
    for first in range(0, len(texts), 25):
        for name, nlp in sides.items():
            times[name] += [_seconds(nlp, text.text) for text in texts[first : first + 25]]
    return {name: 1000 * median(values) for name, values in times.items()}


def in_new_process(spancat: Language, text: Text, rounds: int) -> dict[str, Figures]:
    """For each side, the medians of `one_text`'s figures and of the whole process's time."""
    runs: dict[str, list[Figures]] = {"typer": [], "spancat": []}
    with TemporaryDirectory() as folder:
        spancat.to_disk(folder)
        for _ in range(rounds):
            for name, arguments in (("typer", []), ("spancat", [folder])):
                runs[name].append(_run_one_text(text, arguments))
    return {
        name: {key: median(run[key] for run in results) for key in results[0]}
        for name, results in runs.items()
    }


def _run_one_text(text: Text, arguments: list[str]) -> Figures:
    command = [sys.executable, "-m", f"{__package__}.one_text", *arguments]
    root = Path(__file__).parents[2]
    started = perf_counter()
    output = subprocess.check_output(command, input=json.dumps(text), text=True, cwd=root)
    return json.loads(output) | {"process_seconds": perf_counter() - started}
