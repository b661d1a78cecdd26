"""Gold types in a Doc: one span for each mention and type, in `doc.spans["fine_types"]`."""

from typing import NamedTuple

from spacy.tokens import Doc

from .taxonomy import with_parents

GOLD_KEY = "fine_types"


class Mention(NamedTuple):
    """Token offsets, the end excluded, and type paths with all their parents."""

    start: int
    end: int
    types: tuple[str, ...]


def gold_mentions(doc: Doc, key: str = GOLD_KEY) -> list[Mention]:
    """Group the spans into mentions by their offsets, and by `span.id` where offsets repeat."""
    labels: dict[tuple[int, int, int], list[str]] = {}
    for span in doc.spans.get(key, ()):
        labels.setdefault((span.start, span.end, span.id), []).append(span.label_)
    mentions = (
        Mention(start, end, tuple(with_parents(names))) for (start, end, _), names in labels.items()
    )
    return [mention for mention in mentions if mention.types and mention.start < mention.end]
