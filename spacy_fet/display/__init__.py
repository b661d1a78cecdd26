"""Types and the attention behind them, drawn for a browser, a notebook or a terminal."""

from .console import score_rows, shade
from .displacy import for_displacy
from .page import Page, render

__all__ = ["Page", "for_displacy", "render", "score_rows", "shade"]
