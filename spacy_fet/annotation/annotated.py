"""Reading what `annotate` has written, in any of its forms."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from ..corpus.items import Item
from ..corpus.offsets import CHARACTERS
from ..errors import FetError
from ..io.docbins import PackedDocs
from ..io.json import JsonObject, read_values
from ..io.lines import Source
from ..labels.taxonomy import most_specific, with_parents
from ..pipeline import extensions
from .inputs import Inputs


def read_annotated(path: Path) -> Iterator[tuple[str, list[JsonObject]]]:
    """Each text of a file or a folder, and those of its entities that have a type.

    An entity has `text`, `start`, `end`, `type`, `types` and `full_name`. Where the form keeps no
    full name, that is the entity's own text.
    """
    n_read = 0
    if path.suffix == ".jsonl" and path.is_file():
        # Our own records need none of the checks of other tools' exports, which take twice as long.
        source = Source(path)
        with source.locating():
            for typed in map(_own_record, read_values(source)):
                if typed is None:
                    break
                n_read += 1
                yield typed
            else:
                return
    yield from islice(_read_any(path), n_read, None)


def _own_record(record: Any) -> tuple[str, list[JsonObject]] | None:
    """None unless it is in the default form of JSON lines."""
    try:
        text, entities = record["text"], [entity for entity in record["entities"] if entity["type"]]
        fits = all(
            text[e["start"] : e["end"]] == e["text"]
            and type(e["type"]) is type(e["full_name"]) is str
            for e in entities
        )
    except KeyError, TypeError:
        return None
    # A list that ends the record under another name comes from `--field`.
    last = next(reversed(record))
    is_elsewhere = last != "entities" and isinstance(record[last], list)
    return (text, entities) if fits and not is_elsewhere else None


def _read_any(path: Path) -> Iterator[tuple[str, list[JsonObject]]]:
    options = {"offsets": CHARACTERS} if path.suffix == ".csv" else {}
    for entry in Inputs(path, options, docs_singly=False):
        if isinstance(content := entry.content, PackedDocs):
            yield from ((text, _stored(text, data)) for text, data in content.texts())
        elif content and not (problem := entry.problem or content.spans_problem):
            yield content.text, _listed(content)
        else:
            raise FetError(entry.rejected(problem if content else entry.problem).complaint)


def _listed(item: Item) -> list[JsonObject]:
    names: dict[tuple[int, int], tuple[str, ...]] = {}
    spans = item.spans or ()
    for start, end, types, *_ in spans:  # Some tools repeat a span for each of its types.
        names[start, end] = names.get((start, end), ()) + types
    return [
        _entity(item.text, start, end, types, fields.get("type"), fields.get("full_name"))
        for start, end, _, fields, *_ in spans
        if (types := names.pop((start, end), ()))
    ]


def _stored(text: str, data: dict[Any, Any]) -> list[JsonObject]:
    return [
        _entity(text, start, end, *values)
        for (start, end), values in extensions.stored_types(data).items()
    ]


def _entity(
    text: str, start: int, end: int, names: tuple[str, ...], best: Any, full_name: Any
) -> JsonObject:
    types, deepest = _paths(names)
    return {
        "text": text[start:end],
        "start": start,
        "end": end,
        "type": best if best in types else deepest,
        "types": list(types),
        "full_name": full_name if full_name and isinstance(full_name, str) else text[start:end],
    }


@lru_cache(maxsize=2**14)
def _paths(names: tuple[str, ...]) -> tuple[tuple[str, ...], str | None]:
    paths = with_parents(names)
    return tuple(paths), max(most_specific(paths), key=lambda path: path.count("/"), default=None)
