"""What the scripts' command lines share."""

from collections.abc import Callable

import typer

from spacy_fet.terminal import one_line_errors


def run(main: Callable[..., None]) -> None:
    with one_line_errors():
        typer.run(main)
