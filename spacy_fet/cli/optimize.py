from pathlib import Path
from typing import Annotated

import typer

from ..terminal import say
from .options import FormatOption, OverwriteOption, TypeMapOption, TypesOption
from .tables import METRICS, print_table


def optimize(
    pipeline: Annotated[str, typer.Argument(metavar="PIPELINE", help="A trained pipeline.")],
    output_dir: Annotated[Path, typer.Argument(metavar="OUTPUT_DIR", help="Where to save it.")],
    data: Annotated[
        Path, typer.Option(metavar="DEV", help="Labelled data to compare both forms on.")
    ],
    tolerance: Annotated[
        float, typer.Option(metavar="POINTS", help="The strict accuracy that int8 may lose.")
    ] = 1.0,
    overwrite: OverwriteOption = False,
    format: FormatOption = None,
    type_map: TypeMapOption = None,
    types: TypesOption = None,
) -> None:
    """Save a trained typer in int8, which is smaller and faster on a CPU."""
    from .. import optimization

    comparison = optimization.optimize(
        pipeline,
        output_dir,
        data,
        tolerance=tolerance,
        overwrite=overwrite,
        format=format,
        type_map=type_map,
        types=types,
    )
    rows = []
    for name, result in zip(("float32", "int8"), comparison, strict=True):
        scores = result.scores()
        rows.append([name, *(scores[key] for key in METRICS), round(result.words_per_second)])
    print_table(["Weights", *METRICS.values(), "Words a second"], rows)
    say(f"Written to {output_dir}")
