"""Accuracy against speed, from measured figures."""

from pathlib import Path

import srsly
from matplotlib.figure import Figure

from ..script import run


def main(speed: Path, output: Path, accuracies: list[float]) -> None:
    """SPEED is the benchmark's JSON. ACCURACIES are those of its typers, in their order."""
    rates = srsly.read_json(speed)["typers, words a second"]
    figure = Figure(figsize=(5.6, 3), dpi=130, layout="constrained")
    axes = figure.subplots()
    for (name, rate), accuracy in zip(rates.items(), accuracies, strict=True):
        axes.scatter(rate, accuracy, color="#2563eb")
        label = name.replace(", ", "\n")
        axes.annotate(label, (rate, accuracy), (0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Words a second", ylabel="Strict accuracy")
    axes.margins(x=0.2, y=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(output)


if __name__ == "__main__":
    run(main)
