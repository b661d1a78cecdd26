"""Records as numbered DocBin files."""

import re
from collections.abc import Iterable
from pathlib import Path

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from .record import Record, to_doc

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
    vocab = Vocab()
    return DocBin(attrs=["ORTH"], docs=(to_doc(vocab, record) for record in records))
