"""The `spacy-fet` command. Each command imports spaCy only when it runs, so `--help` is quick."""

import sys

import typer

from ..errors import FetError
from ..terminal import printable, stderr
from .convert import convert

app = typer.Typer(
    help="Fine-grained entity types for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(convert)


@app.callback()
def _group() -> None:
    """Without a callback, Typer would run a lone command without its name."""


def main() -> None:
    try:
        app(prog_name="spacy-fet")
    except (FetError, OSError) as error:
        stderr.print(f"Error: {printable(str(error))}", soft_wrap=True)
        sys.exit(1)
