"""Terminal output in which users' text stays text."""

import re

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

stdout = Console(markup=False, emoji=False, highlight=False)
stderr = Console(markup=False, emoji=False, highlight=False, stderr=True)

# Control characters, the marks that reorder a line, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text on one line, with the characters that a terminal would obey spelled out."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def progress_bar(show: bool) -> Progress:
    """A bar on standard error. Its task descriptions are markup, so keep users' text out."""
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    return Progress(*columns, console=stderr, disable=not show)
