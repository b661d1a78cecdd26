"""The `spacy-fet` command. Each command imports spaCy only when it runs, so `--help` is quick."""

import typer

from ..terminal import one_line_errors
from .adapt import adapt
from .annotate import annotate
from .convert import convert
from .evaluate import evaluate
from .optimize import optimize
from .type import type_command

app = typer.Typer(
    help="Fine-grained entity types for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("type")(type_command)
app.command()(annotate)
app.command()(convert)
app.command()(evaluate)
app.command()(adapt)
app.command()(optimize)


def main() -> None:
    with one_line_errors():
        app(prog_name="spacy-fet")
