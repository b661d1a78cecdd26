"""Labelled files of any format as records, and records as DocBin shards."""

from .conversion import convert, write_corpus
from .reading import read_records
from .record import Record, count_mentions, to_doc
from .summary import Summary

__all__ = [
    "Record",
    "Summary",
    "convert",
    "count_mentions",
    "read_records",
    "to_doc",
    "write_corpus",
]
