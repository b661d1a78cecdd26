"""The project's variables as overrides of a training config."""

import shlex
from pathlib import Path
from typing import Any

from weasel.util import parse_config_overrides

from spacy_fet.errors import FetError


def corpus_paths(corpus: Path) -> dict[str, Any]:
    return {"paths.train": str(corpus / "train"), "paths.dev": str(corpus / "dev")}


def user_overrides(encoder: str, overrides: str) -> dict[str, Any]:
    """Read `section.key=value` pairs. With dashes, Weasel would take them for its own options."""
    arguments = []
    try:
        pairs = shlex.split(overrides)
    except ValueError as error:
        raise FetError(f"Cannot read the overrides {overrides!r}: {error}.") from None
    for pair in pairs:
        key, _, value = pair.partition("=")
        if "." not in key or not value:
            raise FetError(f"An override looks like recipe.epochs=3, not {pair!r}.")
        arguments += [f"--{key}", value]
    settings = parse_config_overrides(arguments, env_var=None)
    return settings | ({"recipe.encoder": encoder} if encoder else {})
