"""What the scripts' command lines share."""

import sys
from collections.abc import Callable

import typer

from spacy_fet.errors import FetError
from spacy_fet.terminal import printable, stderr, stdout


def run(main: Callable[..., None]) -> None:
    """Run `main` as a command, in which a user's mistake prints one line."""
    try:
        typer.run(main)
    except (FetError, OSError) as error:
        stderr.print(f"Error: {printable(str(error))}", soft_wrap=True)
        sys.exit(1)


def say(line: str) -> None:
    stdout.print(printable(line), soft_wrap=True)
