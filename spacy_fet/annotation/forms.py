"""The forms of OUTPUT: what a worker makes of a chunk, and how the chunks become one file."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.util import filter_spans

from ..errors import FetError
from ..io.docbins import PackedDocs
from ..io.json import JsonObject
from . import table, tools
from .documents import TRANSFORMER_DATA, Document, Typed
from .spans import SPANS_KEY, on_doc

_PREDICTED = {"types", "scores"}


class Form(NamedTuple):
    suffix: str
    # A text's JSON line. Without it, each chunk is a DocBin in a folder.
    line: Callable[[Typed], JsonObject] | None = None
    # Makes OUTPUT from the lines or the folder, where these are not OUTPUT already.
    finish: Callable[[Path, Path], None] | None = None
    # The suffix and the content of a file beside OUTPUT that tells a tool the typer's types.
    types_file: tuple[str, Callable[[Iterable[str]], str]] | None = None

    def serialize(self, chunk: Sequence[Typed]) -> bytes:
        if self.line is None:
            return PackedDocs.from_docs(list(map(_for_docbin, chunk))).to_bytes() if chunk else b""
        return "".join(f"{_dumps(self.line(typed))}\n" for typed in chunk).encode()


def form_name(output: Path, to: str | None) -> str:
    suffix = output.suffix.lower()
    if to is None:
        if suffix not in _BY_SUFFIX and output.is_dir():
            suffix = ""
        if suffix not in _BY_SUFFIX or output.resolve().name == "":
            raise FetError(
                f"{output} must end in .jsonl, .csv or .spacy, or have no suffix for a folder of"
                " DocBins. A .json file is for --to label-studio."
            )
        return _BY_SUFFIX[suffix]
    if to not in _TOOLS:
        raise FetError(f"--to must be one of {', '.join(_TOOLS)}, not {to!r}.")
    if suffix != FORMS[to].suffix:
        raise FetError(f"For {to}, OUTPUT must end in {FORMS[to].suffix}.")
    return to


def check_nothing_overwritten(document: Document, field: str) -> None:
    given = _given_in(document, field)
    if given is None:
        taken = field in document.fields
    else:
        taken = any(_PREDICTED & span.keys() or {"type", "label"} <= span.keys() for span in given)
    if taken:
        raise FetError(f'"{field}" would be overwritten. Name another field with --field.')


def _record(typed: Typed) -> JsonObject:
    """The input's record, with the text where readers expect it, and with the entities."""
    document, entities = typed.document, typed.entities()
    record = dict(document.fields)
    if record.setdefault("text", document.text) != document.text:
        key = record["text_field"] = document.text_field or "joined_tokens"
        record[key] = document.text
    if given := _given_in(document, typed.field):
        entities = list(map(partial(_merged, document.text), entities, given, strict=True))
    elif document.given and document.spans_field is None:  # They may be nowhere else in it.
        pairs = zip(entities, document.given, strict=True)
        entities = [ours | theirs | ours for ours, theirs in pairs]
    record[typed.field] = entities
    return record


def _given_in(document: Document, field: str) -> list[JsonObject] | None:
    """The record's own spans, if the field holds these and nothing else."""
    if document.given is None or document.spans_field != field:
        return None
    return document.given if len(document.fields[field] or ()) == len(document.given) else None


def _merged(text: str, ours: JsonObject, theirs: JsonObject) -> JsonObject:
    # A span's own "type" has become its label.
    entity = ours | theirs | {"type": ours["type"]}
    # Its offsets stay too, unless they count something other than characters.
    start, end = entity["start"], entity["end"]
    if not (type(start) is type(end) is int and text[start:end].strip() == ours["text"]):
        entity |= {"start": ours["start"], "end": ours["end"]}
    return entity


def _plain(value: Any) -> Any:
    """A Doc's user data may hold NumPy's arrays and numbers."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"JSON cannot hold {type(value).__name__} data. Write a DocBin instead.")
    return value.tolist()


_dumps = json.JSONEncoder(ensure_ascii=False, default=_plain).encode


def _for_docbin(typed: Typed) -> Doc:
    """The entities are `doc.ents` where they can be, and a record's fields are its user data."""
    doc, spans, stored = typed.doc, typed.spans, typed.document.stored
    keeps_ents = stored is doc and typed.document.given is not None
    if stored is None:
        doc.user_data = typed.document.other_fields | doc.user_data
    elif stored is not doc:
        stored.user_data = doc.user_data
        for key in sorted(doc.spans.keys() - stored.spans.keys()):
            stored.spans[key] = on_doc(stored, doc.spans[key])
        doc, spans = stored, on_doc(stored, spans)
    doc.user_data.pop(TRANSFORMER_DATA, None)
    if not keeps_ents:
        doc.set_ents(filter_spans(span for span in spans if span.label))
    doc.spans.pop(SPANS_KEY, None)
    if spans != list(doc.ents):
        doc.spans[SPANS_KEY] = spans
    return doc


def _join_docbins(folder: Path, path: Path) -> None:
    parts = (PackedDocs.from_bytes(shard.read_bytes()) for shard in sorted(folder.iterdir()))
    path.write_bytes(PackedDocs.join(parts).to_bytes())


def _write_array(lines: Path, path: Path) -> None:
    with lines.open("rb") as source, path.open("wb") as file:
        for number, line in enumerate(source):
            file.write((b",\n" if number else b"[\n") + line.rstrip())
        file.write(b"\n]\n")


FORMS = {
    "jsonl": Form(".jsonl", _record),
    "csv": Form(".csv", table.draft_rows, table.write_table),
    "docbin": Form(".spacy", finish=_join_docbins),
    "folder": Form(""),
    "label-studio": Form(
        ".json", tools.label_studio_task, _write_array, (".xml", tools.label_studio_config)
    ),
    "doccano": Form(".jsonl", tools.doccano_example),
    "prodigy": Form(".jsonl", tools.prodigy_task, None, (".labels.txt", tools.prodigy_labels)),
}
_TOOLS = ("label-studio", "doccano", "prodigy")
_BY_SUFFIX = {form.suffix: name for name, form in FORMS.items() if name not in _TOOLS}
