"""What travels to the workers and back."""

import json
import marshal
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..corpus.items import Item
from ..io.docbins import PackedDocs

# Enough to fill a pipeline's batches, and little enough to lose to a kill.
CHUNK_CHARS = 200_000
_CHARS_PER_TOKEN = 5


class Entry(NamedTuple):
    """One record of the input, and where it was found."""

    file: str
    number: int  # Of the line or the Doc, or 0 for the whole file.
    content: Item | PackedDocs | None = None
    problem: str | None = None
    share_read: float = 0.0  # How far into the whole input it lies.

    @property
    def n_chars(self) -> int:
        if isinstance(self.content, PackedDocs):
            return _CHARS_PER_TOKEN * self.content.n_tokens
        if (item := self.content) is None:
            return 0
        # Other fields cost no typing, but they do take memory.
        return max(len(item.text), len(item.raw) // 10, len(marshal.dumps(item.fields)) // 10)

    @property
    def origin(self) -> dict[str, Any]:
        unit = "doc" if isinstance(self.content, PackedDocs) else "line"
        return {"file": self.file} | ({unit: self.number} if self.number else {})

    @property
    def complaint(self) -> str:
        _, *within = (f"{unit} {number}" for unit, number in self.origin.items())
        return f"{', '.join([self.file, *within])}: {self.problem}"

    @property
    def as_text(self) -> str:
        """The record, for a person to mend."""
        if not isinstance(item := self.content, Item):
            return ""
        return item.raw or (json.dumps(item.fields) if item.fields else item.text)

    def rejected(self, cause: object) -> Entry:
        return self._replace(problem=str(cause))


class Result(NamedTuple):
    """A chunk's good records as JSON lines or a DocBin, and its bad ones."""

    data: bytes
    n_docs: int
    n_entities: int
    rejected: list[Entry]
    share_read: float
    types: tuple[str, ...]  # The typer's.


def chunked(entries: Iterable[Entry], max_entries: int) -> Iterator[list[Entry]]:
    chunk, n_chars = [], 0
    for entry in entries:
        chunk.append(entry)
        n_chars += entry.n_chars
        if len(chunk) == max_entries or n_chars >= CHUNK_CHARS:
            yield chunk
            chunk, n_chars = [], 0
    if chunk:
        yield chunk
