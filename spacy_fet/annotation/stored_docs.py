"""A DocBin taken apart, so that each Doc is built only once, by the worker that types it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from spacy.strings import StringStore
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

_COLUMNS = ("tokens", "spaces", "cats", "flags", "span_groups", "user_data")


class StoredDoc(NamedTuple):
    attrs: list[int]
    strings: set[str]
    tokens: np.ndarray
    spaces: np.ndarray
    cats: dict[str, float]
    flags: dict[str, Any]
    span_groups: bytes
    user_data: bytes | None

    def to_doc(self, vocab: Vocab) -> Doc:
        doc_bin = DocBin(attrs=())
        doc_bin.attrs, doc_bin.strings = self.attrs, self.strings
        for column in _COLUMNS:
            setattr(doc_bin, column, [getattr(self, column)])
        return next(doc_bin.get_docs(vocab))


def take_apart(doc_bin: DocBin) -> Iterator[StoredDoc]:
    """Each Doc's entries, with only the strings that it uses."""
    strings = dict(zip(map(StringStore().add, doc_bin.strings), doc_bin.strings, strict=True))
    for entries in zip(*(getattr(doc_bin, column) for column in _COLUMNS), strict=True):
        stored = StoredDoc(doc_bin.attrs, set(), *entries)
        hashes = {*stored.tokens.ravel().tolist(), *_possible_hashes(stored.span_groups)}
        stored.strings.update(strings[key] for key in hashes if key in strings)
        yield stored


def _possible_hashes(span_groups: bytes) -> Iterator[int]:
    """Packed spans name their labels by hash. Trying each offset is quicker than unpacking."""
    return (int.from_bytes(span_groups[i : i + 8]) for i in range(len(span_groups) - 7))
