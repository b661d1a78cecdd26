"""What an uncased encoder is told beside its wordpieces: case, and which names are well known.

Both reach it as token types, whose embeddings it adds to the pieces' at no further cost.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from io import BytesIO
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

LOWER, TITLE, MIXED, UPPER = range(4)
N_CASES = 4
NAME = 4  # The token type of every piece of a type's name.
FIRST_KNOWN = 5
MAX_NAME_WORDS = 8

_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)
_FILTER_BITS = 22
_FILTER_SHIFT = np.uint64(64 - _FILTER_BITS)
_LONGEST_FIRST = np.arange(MAX_NAME_WORDS, 0, -1)


class KnownName(NamedTuple):
    pieces: Sequence[int]
    category: int
    # `Apple` needs at least TITLE, and `WHO` needs UPPER, since both are also common words.
    least_case: int = LOWER


@dataclass(frozen=True, eq=False)
class Gazetteer:
    """Well-known names, by the sorted hashes of their pieces, so tokenization changes nothing."""

    hashes: NDArray[np.uint64]
    categories: NDArray[np.uint8]
    least_cases: NDArray[np.uint8]

    @classmethod
    def of(cls, names: Iterable[KnownName]) -> Self:
        rows = sorted((_hash(pieces), category, case) for pieces, category, case in names)
        hashes, categories, cases = np.array(rows, dtype=np.uint64).reshape(-1, 3).T
        return cls(hashes.copy(), categories.astype(np.uint8), cases.astype(np.uint8))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**np.load(BytesIO(data)))

    def to_bytes(self) -> bytes:
        buffer = BytesIO()
        np.savez(
            buffer, hashes=self.hashes, categories=self.categories, least_cases=self.least_cases
        )
        return buffer.getvalue()

    def find(
        self, pieces: NDArray[np.int64], edges: NDArray[np.int64], cases: NDArray[np.int64]
    ) -> list[tuple[int, int, int]]:
        """The start, end and category of the longest names, from the left, in words.

        edges: [words + 1], where in `pieces` each word starts, and where the last one ends
        """
        n_words = len(cases)
        # Prefix sums give the hash of every run of words in one step.
        powers, inverses = _powers(len(pieces).bit_length())
        sums = np.zeros(len(pieces) + 1, dtype=np.uint64)
        np.cumsum((pieces + 1).astype(np.uint64) * powers[: len(pieces)], out=sums[1:])
        ends = np.minimum(np.arange(n_words)[:, None] + _LONGEST_FIRST, n_words)
        firsts = edges[:-1, None]
        hashes = (sums[edges[ends]] - sums[firsts]) * inverses[firsts]
        runs = self._filter.take((hashes >> _FILTER_SHIFT).view(np.int64)).nonzero()
        hashes, starts = hashes[runs], runs[0]
        rows = self.hashes[:-1].searchsorted(hashes)
        is_known = (self.hashes[rows] == hashes) & (self.least_cases[rows] <= cases[starts])
        candidates = starts, ends[runs], self.categories[rows]
        found: list[tuple[int, int, int]] = []
        for match in zip(*(column[is_known].tolist() for column in candidates), strict=True):
            if not found or match[0] >= found[-1][1]:
                found.append(match)
        return found

    @cached_property
    def _filter(self) -> NDArray[np.bool_]:
        """Whether any hash starts with these bits. It spares most runs of words the search."""
        is_taken = np.zeros(2**_FILTER_BITS, dtype=bool)
        is_taken[self.hashes >> _FILTER_SHIFT] = True
        return is_taken


def token_types(
    words: Sequence[str], pieces: NDArray[np.int64], edges: NDArray[np.int64], known: Gazetteer
) -> list[int]:
    """The token type of each of a window's words, which start at the `edges` in `pieces`.

    A known name's category and whether a word begins it are counted in steps of N_CASES.
    """
    types = list(map(case_of, words))
    for start, end, category in known.find(pieces, edges, np.array(types)):
        for word in range(start, end):
            types[word] += FIRST_KNOWN + N_CASES * (2 * category + (word > start))
    return types


@lru_cache(maxsize=2**16)
def case_of(word: str) -> int:
    if word == word.lower():
        return LOWER
    if word[1:] == word[1:].lower():
        return TITLE
    return UPPER if word.isupper() else MIXED


def _hash(pieces: Sequence[int]) -> int:
    value = 0
    for piece in reversed(pieces):
        value = (value + piece + 1) * _BASE % 2**64
    return value


@lru_cache
def _powers(log_length: int) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Bⁱ⁺¹ and B⁻ⁱ, modulo 2⁶⁴."""
    bases = np.array([[_BASE], [_INVERSE]], dtype=np.uint64).repeat(2**log_length, axis=1)
    powers: NDArray[np.uint64] = bases.cumprod(axis=1, dtype=np.uint64)
    return powers[0], powers[1] * np.uint64(_BASE)
