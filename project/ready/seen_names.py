"""The shipped table of how Few-NERD's training files label each name."""

from collections import Counter
from collections.abc import Iterator
from math import log1p
from pathlib import Path

from spacy_fet.labels.seen_names import keys_of, write_table
from spacy_fet.text.english import bare_name

from .inventory import FEWNERD_TYPES
from .passages.fewnerd import read_fewnerd
from .passages.passage import Mention, Sentence

LABELS = sorted(FEWNERD_TYPES)
PEOPLE = [label for label in LABELS if label.startswith("/person")]
# Chosen on dev: the weight of the evidence, and the count per label that smooths it.
NAME_WEIGHT, NAME_SMOOTHING = 0.24, 0.02
LAST_WORD_WEIGHT, LAST_WORD_SMOOTHING = 0.17, 0.1


def seen_names(assets: Path) -> bytes:
    """bonus = weight · log(1 + count / the smoothing count, in proportion to the label's share)"""
    mentions = Counter((*keys_of(words), label) for words, label in _labelled_names(assets))
    names, totals = Counter[tuple[int, str]](), Counter[str]()
    for (name, _, label), count in mentions.items():
        names[name, label] += count
        totals[label] += count

    def rows(
        key: int, labels: list[str], count: int, weight: float, smoothing: float
    ) -> list[tuple[int, int, float]]:
        share = sum(totals[label] for label in labels) / totals.total()
        bonus = weight * log1p(count / (smoothing * len(LABELS) * share))
        return [(key, LABELS.index(label), bonus) for label in labels]

    table = []
    for (key, label), count in names.items():
        table += rows(key, [label], count, NAME_WEIGHT, NAME_SMOOTHING)
    # A surname shows a person, but says nothing about a namesake's trade.
    last_words = Counter(
        (last, PEOPLE[0] if label in PEOPLE else label) for _, last, label in mentions
    )
    for (key, label), count in last_words.items():
        labels = PEOPLE if label in PEOPLE else [label]
        table += rows(key, labels, count, LAST_WORD_WEIGHT, LAST_WORD_SMOOTHING)
    return write_table(LABELS, table)


def _labelled_names(assets: Path) -> Iterator[tuple[list[str], str]]:
    for file in ("train_complete.txt", "train_partial.txt"):
        for words, mentions, _ in read_fewnerd(assets / "fewnerd" / file):
            sentence = Sentence(words, [Mention(*mention) for mention in mentions]).cleaned()
            for start, end, types, *_ in sentence.mentions:
                yield sentence.words[slice(*bare_name(sentence.words, start, end))], types[-1]
