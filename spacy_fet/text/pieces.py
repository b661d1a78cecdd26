"""Words to wordpieces, for the torch and int8 paths alike."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from .token_types import NAME, Gazetteer, token_types

MAX_PIECES_PER_WORD = 32
SPECIAL = -1  # [CLS] and the like are read, but belong to no word.
PADDING = -2
GAZETTEER_FILE = "gazetteer.npz"


class Encoding(NamedTuple):
    """What an encoder reads of one window."""

    pieces: NDArray[np.int64]  # Vocabulary ids.
    token_types: NDArray[np.int64]  # All zero for a typer without a gazetteer.
    owners: NDArray[np.int64]  # Each piece's word, or SPECIAL.
    edges: NDArray[np.int64]  # The piece at which each word starts, and at which the last ends.


class Pieces:
    """Splits each word on its own, so a word is split once and spacing changes nothing."""

    def __init__(self, tokenizer_json: str, gazetteer: Gazetteer | None = None) -> None:
        self.gazetteer = gazetteer
        self.tokenizer_json = tokenizer_json
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # "[SEP]" in a user's text is text.
        self._tokenizer.encode_special_tokens = True
        probe = self._tokenizer.encode("a")
        plain = [i for i, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self._prefix, self._suffix = probe.ids[: plain[0]], probe.ids[plain[-1] + 1 :]
        self._split = lru_cache(maxsize=2**17)(self._split_uncached)

    def __reduce__(self) -> tuple[Any, ...]:
        return Pieces, (self.tokenizer_json, self.gazetteer)

    def sizes(self, words: Sequence[str]) -> list[int]:
        return list(map(len, map(self._split, words)))

    def encode(self, words: Sequence[str], *, is_type_name: bool = False) -> Encoding:
        split = list(map(self._split, words))
        sizes = np.array([len(self._prefix), *map(len, split), len(self._suffix)], np.int64)
        pieces = np.fromiter(chain(self._prefix, *split, self._suffix), np.int64)
        owners = np.arange(SPECIAL, len(words) + 1, dtype=np.int64).repeat(sizes)
        edges = sizes[:-1].cumsum()
        owners[edges[-1] :] = SPECIAL
        if self.gazetteer is None:
            types = [0] * len(words)
        elif is_type_name:
            types = [NAME] * len(words)
        else:
            types = token_types(words, pieces, edges, self.gazetteer)
        return Encoding(pieces, np.array([0, *types, 0], np.int64).repeat(sizes), owners, edges)

    def _split_uncached(self, word: str) -> list[int]:
        # Byte-level vocabularies mark the start of a word by the space before it.
        ids = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
        # A word that the normalizer removes still needs a row.
        return ids[:MAX_PIECES_PER_WORD] or self._split_uncached("?")


def pad(encodings: Sequence[Encoding]) -> NDArray[np.int64]:
    """Pieces, token types and owners as [3, windows, length], which `word_vectors` takes."""
    batch = np.zeros((3, len(encodings), max(len(e.pieces) for e in encodings)), dtype=np.int64)
    batch[2] = PADDING
    for i, encoding in enumerate(encodings):
        batch[:, i, : len(encoding.pieces)] = encoding[:3]
    return batch
