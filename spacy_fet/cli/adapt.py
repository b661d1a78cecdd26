from pathlib import Path
from typing import Annotated

import typer

from ..terminal import say, stdout
from .options import (
    ColumnsOption,
    CompleteOption,
    FormatOption,
    GpuOption,
    LangOption,
    OffsetsOption,
    OverwriteOption,
    TextFieldOption,
    TypeMapOption,
    TypesOption,
)
from .tables import print_scores, print_table


def adapt(
    data: Annotated[
        Path,
        typer.Argument(
            metavar="DATA", help="A labelled file, such as lines with [aspirin](/drug/analgesic)."
        ),
    ],
    output_dir: Annotated[Path, typer.Argument(metavar="OUTPUT_DIR", help="Where to save it.")],
    dev: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Data to score on. By default some is set aside."),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A Hugging Face encoder, in place of the ready one."),
    ] = None,
    lang: LangOption = "en",
    noisy: Annotated[
        bool,
        typer.Option("--noisy", help="Of a mention's several types, take only one to be right."),
    ] = False,
    balance: Annotated[
        float,
        typer.Option(metavar="0..1", help="With --noisy, make the data's rare types likelier."),
    ] = 0.0,
    extend: Annotated[
        bool, typer.Option("--extend", help="Keep the ready types, and add the data's to them.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N")] = 0,
    gpu_id: GpuOption = -1,
    overwrite: OverwriteOption = False,
    format: FormatOption = None,
    type_map: TypeMapOption = None,
    types: TypesOption = None,
    complete: CompleteOption = None,
    text_field: TextFieldOption = None,
    offsets: OffsetsOption = None,
    columns: ColumnsOption = None,
) -> None:
    """Train a typer that finds and types mentions of your own types."""
    from .. import adaptation

    result = adaptation.adapt(
        data,
        output_dir,
        dev=dev,
        encoder=encoder,
        lang=lang,
        noisy=noisy,
        balance=balance,
        extend=extend,
        seed=seed,
        gpu_id=gpu_id,
        overwrite=overwrite,
        format=format,
        type_map=type_map,
        types=types,
        complete=complete,
        text_field=text_field,
        offsets=offsets,
        columns=columns,
        progress=True,
    )
    if result.evaluation is None:
        stdout.print("There is too little data to measure accuracy. Add more, or pass --dev.\n")
    else:
        print_scores(result.evaluation.report())
    weak = [(path, result.examples[path]) for path in result.weak_types()]
    print_table(["Needs more examples", "Has"], weak)
    for line in [*result.remarks, f"Written to {output_dir}"]:
        say(line)
