"""How the training data labelled a name, as evidence about its type.

A small encoder cannot remember a hundred thousand names, but a table can, at no cost in arithmetic.
"""

from collections.abc import Iterable, Sequence
from io import BytesIO

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

from .taxonomy import ROOT, Taxonomy, lineage


def keys_of(words: Sequence[str]) -> tuple[int, int]:
    """One for the whole name, however it was tokenized, and one for its last word."""
    return hash_string("".join(words).lower()), hash_string(f" {words[-1].lower()}")


def write_table(labels: Sequence[str], rows: Iterable[tuple[int, int, float]]) -> bytes:
    """Each row has a key, the number of one of the labels, and a bonus for that label's logit."""
    fields = [("key", np.uint64), ("label", np.uint8), ("bonus", np.float16)]
    table = np.array(sorted(rows), dtype=fields)
    buffer = BytesIO()
    np.savez(
        buffer, labels=labels, keys=table["key"], columns=table["label"], bonuses=table["bonus"]
    )
    return buffer.getvalue()


class SeenNames:
    """A label's bonus goes to its path, and to those below it that are no labels themselves."""

    def __init__(self, table: bytes, taxonomy: Taxonomy) -> None:
        arrays = np.load(BytesIO(table))
        self._keys, self._columns = arrays["keys"], arrays["columns"]
        self._bonuses = arrays["bonuses"]
        columns = {label: i for i, label in enumerate(arrays["labels"].tolist())}
        # One more column, which stays empty, stands for no label.
        self._width = len(columns) + 1
        nearest = (
            next((columns[step] for step in reversed(lineage(path)) if step in columns), ROOT)
            for path in taxonomy.types
        )
        self._own = np.fromiter(nearest, np.intp)
        self._parents = np.append(self._own, ROOT)[taxonomy.parents]

    def logits(self, names: Sequence[Sequence[str]]) -> np.ndarray:
        """What to add to the logits [mentions, types] of the mentions with these words."""
        keys = np.array(list(map(keys_of, names)), dtype=np.uint64).ravel()
        starts = self._keys.searchsorted(keys)
        counts = self._keys.searchsorted(keys, side="right") - starts
        rows = np.arange(counts.sum()) + (starts + counts - counts.cumsum()).repeat(counts)
        mentions = (np.arange(len(keys)) // 2).repeat(counts)
        bonuses = np.zeros((len(names), self._width), dtype=np.float32)
        np.add.at(bonuses, (mentions, self._columns[rows]), self._bonuses[rows].astype(np.float32))
        # A path's logit is the sum of its types' logits, so a child holds what it adds.
        return bonuses[:, self._own] - bonuses[:, self._parents]
