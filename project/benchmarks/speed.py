"""Prediction against spancat, spaCy's small pipeline and GLiNER."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import spacy
from spacy.language import Language

from spacy_fet.pipeline.loading import use_gpu
from spacy_fet.ready import READY_ENCODER
from spacy_fet.terminal import say

from ..results.tables import write_table
from ..script import quiet_transformers, run
from . import sides
from .baseline import spancat_pipeline
from .sides import FEW_NAMES, MANY_NAMES, Side, on_given_spans, on_raw_text, with_typer
from .texts import Text, count_words, portions, read_news
from .timing import Usage, alternate, hardware, median_and_range, ratios, run_process, seconds

BATCH_SIZES = {"cpu": (1, 2, 4, 8, 16), "gpu": (16, 64, 256)}
PROCESS_ROUNDS = 5
# Without a folder it is the ready model, which finds the entities itself.
_ONE_SENTENCE = """
import json, sys, spacy
text, mentions, folder = json.loads(sys.argv[1])
nlp = spacy.load(folder) if folder else spacy.blank("en")
doc = nlp.make_doc(text)
if folder:
    doc.spans["mentions"] = [doc.char_span(*m, alignment_mode="expand") for m in mentions]
else:
    assert nlp.add_pipe("fine_grained_typer").can_find, "This install has an older model."
nlp(doc)
"""

Figures = dict[str, list[float]]  # For each side, a value for each round.


class Row(NamedTuple):
    work: str
    ours: str
    theirs: str
    unit: str = "{:,.0f} words/s"
    comparison: str = "{:.1f}×"
    inverse: bool = False  # Whether the comparison is theirs over ours.
    less: int = 0  # 1 turns a ratio of times into the time that is added.


ROWS = [
    Row("`nlp.pipe` on given spans: int8 against spancat in float32", "given", "spancat"),
    Row("`nlp.pipe` on given spans, with both sides in float32", "given, GPU", "spancat"),
    Row("The same with `fast = true`", "given, fast", "spancat"),
    Row("The same with one encoder, in float32, on both sides", "given, float32", "spancat"),
    Row("From raw text, against `en_core_web_sm` alone", "raw", "NER, best batch"),
    Row("The same with `fast = true`", "raw, fast", "NER, best batch"),
    Row("15 types by name from raw text, against GLiNER small", "passages", "GLiNER"),
    Row("The same with `fast = true`", "passages, fast", "GLiNER"),
    Row("1,000 types by name, against our own 15", "1,000 names", "15 names", comparison="{:.0%}"),
    Row(
        "Time added to `en_core_web_sm`, in one batch",
        *("NER and typer", "NER"),
        comparison="{:.0%}",
        inverse=True,
        less=1,
    ),
    Row(
        "`nlp(text)` on one sentence, against spancat",
        *("sentence", "sentence, spancat", "{:.1f} ms"),
        inverse=True,
    ),
    Row(
        "A new process that types one sentence, against spancat",
        *("process seconds", "process seconds, spancat", "{:.2f} s", "{:.0%}"),
    ),
    Row("Its peak memory", "process MB", "process MB, spancat", "{:,.0f} MB", "{:.0%}"),
]


@dataclass
class Race:
    """Rounds in which all sides read the same texts, which none of them has met before."""

    rounds: int
    device: str
    batch_sizes: dict[str, int]

    def rates(
        self, ours: dict[str, Side], peers: dict[str, Side], texts: Sequence[Text], n_words: int
    ) -> Figures:
        """Words a second. `ours` keep their default batch size, and `peers` get their best."""
        parts = portions(texts, self.rounds + 1, n_words)
        for name, side in peers.items():
            self.batch_sizes[name] = self._best_batch_size(side, parts[0])
        all_sides = ours | peers

        def rate(name: str, number: int) -> float:
            elapsed = seconds(all_sides[name], parts[number], self.batch_sizes.get(name))
            return count_words(parts[number]) / elapsed

        say(f"Timing {'; '.join(all_sides)}")
        return alternate({name: partial(rate, name) for name in all_sides}, self.rounds)

    def _best_batch_size(self, side: Side, texts: Sequence[Text]) -> int:
        sizes = BATCH_SIZES[self.device]
        # Up and then down, so that neither a cold start nor one disturbance decides.
        return min((seconds(side, texts, size), size) for size in (*sizes, *sizes[::-1]))[1]


def latencies(pipelines: dict[str, Language], parts: list[list[Text]]) -> Figures:
    """The median milliseconds of `nlp(text)` on given spans."""

    def latency(nlp: Language, number: int) -> float:
        def call(text: Text) -> None:
            nlp(sides.with_mentions(nlp, text))

        return 1000 * median(seconds(call, text) for text in parts[number])

    timed = {name: partial(latency, nlp) for name, nlp in pipelines.items()}
    return alternate(timed, len(parts) - 1)


def new_processes(spancat: Language, sentence: Text, python: str, rounds: int) -> Figures:
    with TemporaryDirectory() as folder:
        spancat.to_disk(Path(folder, "baseline"))

        def start(python: str, pipeline: str | None, _round: int) -> Usage:
            argument = json.dumps([sentence.text, sentence.mentions, pipeline])
            return run_process([python, "-c", _ONE_SENTENCE, argument], Path(folder))

        commands = {"": (python, None), ", spancat": (sys.executable, "baseline")}
        runs = alternate({side: partial(start, *c) for side, c in commands.items()}, rounds)
    return {
        f"process {measure}{side}": list(values)
        for side, usages in runs.items()
        for measure, values in zip(("seconds", "MB"), zip(*usages, strict=True), strict=True)
    }


def cells(row: Row, figures: Figures) -> list[str]:
    pair = figures[row.ours], figures[row.theirs]
    compared = [ratio - row.less for ratio in ratios(*(pair[::-1] if row.inverse else pair))]
    medians = [row.unit.format(median(values)) for values in pair]
    return [row.work, *medians, *median_and_range(compared, row.comparison)]


def main(
    news: Path,
    rounds: int = 9,
    words: int = 8000,
    light_python: str = "",
    gpu_id: int = -1,
    encoder: str = READY_ENCODER,
    gliner_encoder: str = sides.GLINER_ENCODER,
    ner: str = "en_core_web_sm",
) -> None:
    """NEWS is BBN's test.json. Each round reads WORDS words, or a third as many against GLiNER.

    LIGHT_PYTHON is the interpreter of an install without torch, for the new process. On a GPU,
    only `nlp.pipe` on given spans is timed.
    """
    use_gpu(gpu_id)
    quiet_transformers()
    articles, passages, sentences = read_news(news)
    race = Race(rounds, "cpu" if gpu_id < 0 else "gpu", {})
    spancat = spancat_pipeline(encoder)
    typers = {"given, float32": sides.float_typer(encoder)}
    if gpu_id < 0:
        gliner = sides.gliner(FEW_NAMES, gliner_encoder)
        typers |= {"given": with_typer(), "given, fast": with_typer(fast=True)}
    else:
        typers["given, GPU"] = with_typer()
    given = {name: on_given_spans(nlp) for name, nlp in typers.items()}
    figures = race.rates(given, {"spancat": on_given_spans(spancat)}, articles, words)
    caption = f"Measured on {hardware(gpu_id)}, in {rounds} rounds of about {words:,} words."
    if gpu_id < 0:
        raw = {
            "raw": with_typer(),
            "raw, fast": with_typer(fast=True),
            "15 names": with_typer(types=FEW_NAMES),
            "1,000 names": with_typer(types=MANY_NAMES),
            "NER": spacy.load(ner),
            "NER and typer": with_typer(ner),
        }
        peer = {"NER, best batch": on_raw_text(spacy.load(ner))}
        figures |= race.rates({k: on_raw_text(v) for k, v in raw.items()}, peer, articles, words)
        by_name = {
            "passages": on_raw_text(with_typer(types=FEW_NAMES)),
            "passages, fast": on_raw_text(with_typer(types=FEW_NAMES, fast=True)),
        }
        figures |= race.rates(by_name, {"GLiNER": gliner}, passages, words // 3)
        pair = {"sentence": with_typer(), "sentence, spancat": spancat}
        figures |= latencies(pair, portions(sentences[::-1], rounds + 1, words // 8))
        python = str(Path(light_python).absolute()) if light_python else sys.executable
        figures |= new_processes(spancat, sentences[0], python, min(rounds, PROCESS_ROUNDS))
        sizes = race.batch_sizes
        caption += (
            f" The best batch sizes were {sizes['spancat']} for spancat, {sizes['NER, best batch']}"
            f" for `en_core_web_sm` and {sizes['GLiNER']} for GLiNER, whose rounds were a third as"
            " long. Our new process ran in an"
            f" install {'without' if light_python else 'with'} torch, in"
            f" {min(rounds, PROCESS_ROUNDS)} rounds."
        )
    write_table(
        "speed" if gpu_id < 0 else "speed_gpu",
        {"hardware": hardware(gpu_id), "batch_sizes": race.batch_sizes, "figures": figures},
        ["Work", "Ours", "Theirs", "Median", "Range"],
        [cells(row, figures) for row in ROWS if row.ours in figures],
        caption,
    )


if __name__ == "__main__":
    run(main)
