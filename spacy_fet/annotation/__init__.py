"""Typing a corpus: in flat memory, in input order, and from where a killed run stopped."""
