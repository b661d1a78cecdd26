"""Convert a generated corpus as large as OntoNotes' training set, and stream it back.

    python project/benchmarks/full_size.py 3400000 /tmp/full-size

The corpus is in Choi's format. Each mention has a sentence of its own, which is the slowest case,
and the vocabulary keeps growing, as that of real text does. Each stage runs in its own process.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import spacy
import typer

from spacy_fet.corpus import convert
from spacy_fet.corpus.training import make_corpus

TYPES = [[f"/kind{i % 4}", f"/kind{i % 4}/type{i}"] for i in range(85)]
COMMON_WORDS = ["the", ",", ".", "of", "and", "in", "to", "a", "'s", "``", "-LRB-", "-RRB-"]


def generate(path: Path, n_mentions: int) -> None:
    """Sentences of 10 to 45 words whose frequencies follow Zipf's law."""
    rng = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        for _ in range(n_mentions):
            ranks = rng.zipf(1.2, rng.integers(10, 46)) % 2_000_000
            words = [COMMON_WORDS[r] if r < len(COMMON_WORDS) else f"w{r}" for r in ranks.tolist()]
            start = rng.integers(len(words) - 3)
            end = start + rng.integers(1, 4)
            mention = {
                "left_context_token": words[:start],
                "mention_span": " ".join(words[start:end]),
                "right_context_token": words[end:],
                "y_str": TYPES[rng.integers(len(TYPES))],
            }
            file.write(json.dumps(mention) + "\n")


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def start_timer() -> Callable[[int, str], None]:
    wall, cpu = time.perf_counter(), time.process_time()

    def report(n_items: int, what: str) -> None:
        wall_seconds, cpu_seconds = time.perf_counter() - wall, time.process_time() - cpu
        print(
            f"{n_items:,} {what} in {wall_seconds:.1f} s: {n_items / wall_seconds:,.0f} a second,"
            f" {n_items / cpu_seconds:,.0f} a CPU second, peak memory {peak_megabytes():,.0f} MB",
            flush=True,
        )

    return report


def time_conversion(source: Path, shards: Path) -> None:
    print(f"Memory after imports: {peak_megabytes():,.0f} MB", flush=True)
    report = start_timer()
    report(convert(source, shards, progress=sys.stderr.isatty()).n_mentions, "mentions converted")


def time_streaming(shards: Path, n_examples: int) -> None:
    """Report at the first Example and after each quarter, to show whether memory is flat."""
    examples = make_corpus(shards, shuffle=True)(spacy.blank("en"))
    report = start_timer()
    for n_read, _ in enumerate(islice(examples, n_examples), 1):
        if n_read == 1 or n_read % max(1, n_examples // 4) == 0:
            report(n_read, "examples streamed")


def main(n_mentions: int, folder: Path, n_streamed: int = 400_000) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    source, shards = folder / f"choi-{n_mentions}.jsonl", folder / "shards"
    if not source.exists():
        generate(source.with_suffix(".part"), n_mentions)
        source.with_suffix(".part").rename(source)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        pool.submit(time_conversion, source, shards).result()
        pool.submit(time_streaming, shards, min(n_streamed, n_mentions)).result()


if __name__ == "__main__":
    typer.run(main)
