"""Typing a corpus: in flat memory, in input order, and from where a killed run stopped."""

from .run import Report, annotate

__all__ = ["Report", "annotate"]
