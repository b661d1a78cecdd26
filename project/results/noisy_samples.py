"""`spacy-fet adapt` on the distantly labelled samples of FIGER and OntoNotes."""

from itertools import product
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

from spacy_fet.adaptation import adapt
from spacy_fet.cli.tables import METRICS
from spacy_fet.corpus import Record, read_records, write_corpus
from spacy_fet.evaluation import evaluate_records
from spacy_fet.pipeline.loading import find_typer
from spacy_fet.terminal import say

from ..corpora import CORPORA
from ..script import run
from .runs import SEEDS, conditions, in_processes
from .samples import TITLES, convert_sample
from .tables import spread, write_table

THRESHOLDS = (None, 0.5, 0.6, 0.7, 0.8)
BALANCES = {"figer": 0.8, "ontonotes": 0.0}  # Chosen on dev.
BORROWED_DEV = Path("corpus/wfb-dev")


def clean_dev(name: str, assets: Path, folder: Path) -> Path:
    """Distant labels cannot say how specific a prediction should be. FIGER has no other dev set,
    so it borrows that of 1k-WFB-g, whose types are nearly the same."""
    if name != "figer":
        return folder / "dev"
    known = {
        t for record in read_records(folder / "train") for m in record.mentions for t in m.types
    }
    records = (
        Record(words, [m for m in mentions if known.issuperset(m.types)])
        for words, mentions, _ in read_records(
            assets / "wfb/fner_dev.json", type_map=CORPORA[name].type_map
        )
    )
    write_corpus((record for record in records if record.mentions), BORROWED_DEV)
    return BORROWED_DEV


def score(folder: Path, dev: Path, options: dict[str, Any]) -> list[dict[str, dict[str, float]]]:
    """For each threshold, the scores on dev and on test."""
    with TemporaryDirectory() as scratch:
        nlp = adapt(folder / "train", scratch, dev=dev, **options).nlp
    splits = {"dev": list(read_records(dev)), "test": list(read_records(folder / "test"))}
    results = []
    for threshold in THRESHOLDS:
        find_typer(nlp).threshold = threshold
        scores = {split: evaluate_records(nlp, splits[split]).scores() for split in splits}
        results.append({split: {key: scores[split][key] for key in METRICS} for split in splits})
    say(
        f"{folder.name}, seed {options['seed']}: {results[0]['dev']['macro_f']:.1%} macro F1 on dev"
    )
    return results


def main(
    assets: Path, seeds: int = len(SEEDS), jobs: int = 1, gpu_id: int = -1, encoder: str = ""
) -> None:
    """Write metrics/noisy_samples.json and .md. Each corpus's threshold is chosen on dev."""
    options = {"noisy": True, "encoder": encoder or None, "gpu_id": gpu_id}
    folders = {name: convert_sample(name, assets)[0] for name in TITLES}
    devs = {name: clean_dev(name, assets, folder) for name, folder in folders.items()}
    grid = list(product(TITLES, range(seeds)))
    runs = [
        (folders[name], devs[name], options | {"seed": seed, "balance": BALANCES[name]})
        for name, seed in grid
    ]
    results = dict(zip(grid, in_processes(score, runs, jobs), strict=True))
    rows = []
    for name, title in TITLES.items():
        by_threshold = zip(*(results[name, seed] for seed in range(seeds)), strict=True)
        threshold, by_seed = max(
            zip(THRESHOLDS, by_threshold, strict=True),
            key=lambda item: mean(s["dev"]["macro_f"] + s["dev"]["micro_f"] for s in item[1]),
        )
        figures = [spread([scores["test"][key] for scores in by_seed]) for key in METRICS]
        rows.append([title, f"{BALANCES[name]:g}", str(threshold or "default"), *figures])
    write_table(
        "noisy_samples",
        {", ".join(map(str, key)): value for key, value in results.items()},
        ["Corpus", "`--balance`", "Threshold", *METRICS.values()],
        rows,
        f"{conditions(gpu_id, encoder)} Runs for each figure: {seeds}.",
    )


if __name__ == "__main__":
    run(main)
