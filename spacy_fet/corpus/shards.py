"""Records as numbered DocBin files."""

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
from spacy.strings import StringStore
from spacy.tokens import DocBin

from .packed_spans import pack_spans
from .record import Record

SHARD_NAME = re.compile(r"\d{5,}\.spacy")
# Small shards let the training reader mix many parts of a corpus at once.
SHARD_WORDS = 25_000


def write_shards(records: Iterable[Record], folder: Path) -> None:
    pending: list[Record] = []
    n_words = n_shards = 0
    for record in records:
        pending.append(record)
        n_words += len(record.words)
        if n_words >= SHARD_WORDS:
            _to_docbin(pending).to_disk(folder / f"{n_shards:05}.spacy")
            pending, n_words, n_shards = [], 0, n_shards + 1
    if pending:
        _to_docbin(pending).to_disk(folder / f"{n_shards:05}.spacy")


def _to_docbin(records: list[Record]) -> DocBin:
    """A DocBin of the records' Docs, filled directly: `DocBin.add` manages 1,000 a second."""
    strings = StringStore()
    doc_bin = DocBin(attrs=["ORTH"])
    words = list(chain.from_iterable(record.words for record in records))
    ids = {word: strings.add(word) for word in set(words)}
    tokens = np.fromiter(map(ids.__getitem__, words), np.uint64, len(words)).reshape(-1, 1)
    all_spaces = np.ones_like(tokens, dtype=bool)
    start = 0
    for record in records:
        rows = slice(start, start := start + len(record.words))
        if record.spaces is not None:
            all_spaces[rows, 0] = record.spaces
        doc_bin.tokens.append(tokens[rows])
        doc_bin.spaces.append(all_spaces[rows])
        doc_bin.flags.append({"has_unknown_spaces": record.spaces is None})
        doc_bin.cats.append({})
    doc_bin.span_groups = list(pack_spans(records, strings))
    doc_bin.strings = set(strings)
    return doc_bin
