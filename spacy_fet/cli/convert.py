from pathlib import Path
from typing import Annotated

import typer

from ..terminal import say, stderr
from .options import FormatOption, LangOption, TypeMapOption, TypesOption


def convert(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Labelled files, or folders of DocBins."),
    ],
    output_dir: Annotated[
        Path,
        typer.Argument(metavar="OUTPUT_DIR", help="A new folder, or an earlier conversion's."),
    ],
    format: FormatOption = None,
    type_map: TypeMapOption = None,
    types: TypesOption = None,
    lang: LangOption = "en",
) -> None:
    """Turn labelled data into DocBin shards for training."""
    from .. import corpus

    summary = corpus.convert(
        inputs,
        output_dir,
        format=format,
        type_map=type_map,
        types=types,
        lang=lang,
        progress=stderr.is_terminal,
    )
    lines = [
        f"Sentences: {summary.n_sentences:,}",
        f"Mentions: {summary.n_mentions:,}",
        f"Types: {len(summary.types):,}",
        *summary.remarks(),
        f"Written to {output_dir}",
    ]
    for line in lines:
        say(line)
