"""A typed span as the commands write it in JSON."""

from typing import Any

from spacy.tokens import Span

from .. import extensions


def entity_record(span: Span, stem: str = extensions.DEFAULT_STEM) -> dict[str, Any]:
    """The offsets count characters. `stem` is the typer's `extension`."""
    prediction = extensions.read(span, stem)
    return {
        "text": span.text,
        "start": span.start_char,
        "end": span.end_char,
        "label": span.label_,
        "type": prediction.best,
        "types": prediction.types,
        "scores": prediction.scores,
    }
