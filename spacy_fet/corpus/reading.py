"""The one reader: any file as a stream of items, and any labelled file as clean records."""

import json
from collections import Counter
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import accumulate
from operator import add
from pathlib import Path
from typing import TypedDict

from ..errors import FetError
from ..io.json import JsonObject
from ..io.lines import Source
from ..labels.gold import Mention, group_labels
from ..terminal import progress_bar
from .completeness import judge_completeness
from .formats import FORMATS, detect_format
from .items import Item, ReaderSettings, TextSpan
from .merging import merge_sentences
from .offsets import CHARACTERS, UNITS, in_characters, placed
from .record import Record
from .relabelling import Relabeller
from .summary import NO_TEXT, NOT_ACCEPTED, Summary
from .tokenizing import TextTokenizer, joined
from .treebank import undo_escapes


class ReadOptions(TypedDict, total=False):
    """The options of `read_records` that every command takes for its labelled files."""

    format: str | None
    type_map: str | Path | None
    types: str | Path | None
    complete: bool | None
    text_field: str | None
    offsets: str | None
    columns: str | None


def read_items(
    source: Source,
    *,
    format: str | None = None,
    text_field: str | None = None,
    offsets: str | None = None,
    columns: str | None = None,
    types: str | Path | None = None,
    lang: str = "en",
) -> Iterator[Item]:
    """Stream a file's texts, labelled or not, each with its spans in characters.

    A bad record comes as an item with a `problem`, and the rest follow. A bad file is an error.
    """
    settings = ReaderSettings(lang, text_field, offsets, columns, types)
    _check_options(format, offsets)
    for item in _items(source, format, settings):
        if item.record:
            item.text, item.spans = _as_text(item.record)
        elif empty := [span for span in item.spans or () if not 0 <= span.start < span.end]:
            item.spans = None
            item.spans_problem = (
                f"the span from {empty[0].start} to {empty[0].end} covers no words of the text."
            )
        if item.spans_problem and item.fields:
            item.raw = json.dumps(item.fields, ensure_ascii=False)
        yield item


def read_records(
    path: str | Path,
    *,
    format: str | None = None,
    type_map: str | Path | None = None,
    types: str | Path | None = None,
    complete: bool | None = None,
    text_field: str | None = None,
    offsets: str | None = None,
    columns: str | None = None,
    lang: str = "en",
    summary: Summary | None = None,
    progress: bool = False,
) -> Generator[Record]:
    """Stream the sentences, those without a mention too, adding the counts to `summary`.

    `type_map` names a file of old and new types, and `types` one with a fixed inventory.
    `complete` says whether the file marks every entity, and `text_field`, `offsets` and `columns`
    how to read it, where the content is not to decide. `lang` chooses the tokenizer for formats
    that hold plain text. A file with no usable mention is an error.
    """
    _check_options(format, offsets)
    summary = summary or Summary()
    source = Source(Path(path))
    settings = ReaderSettings(lang, text_field, offsets, columns, types, True, summary)
    relabel = Relabeller(type_map, types, summary)
    before = replace(summary, left_out=summary.left_out.copy())
    with progress_bar(progress) as bar:
        task = bar.add_task("Reading", total=1)
        records = _clean_records(source, format, settings, relabel, complete)
        for record in merge_sentences(judge_completeness(records)):
            summary.count(record)
            if summary.n_sentences % 1000 == 0:
                bar.update(task, completed=source.share_read)
            yield record
        if summary.n_mentions == before.n_mentions:
            raise FetError(f"{path} holds no usable mention. {summary.why_no_mention(before)}")
        bar.update(task, completed=1)
    if type_map and not relabel.used_map:
        summary.notes.append(f"{type_map} renames none of the types in {path}.")


def _check_options(format: str | None, offsets: str | None) -> None:
    if format is not None and format not in FORMATS:
        raise FetError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    if offsets is not None and offsets not in UNITS:
        raise FetError(f"--offsets must be characters, utf16 or bytes, not {offsets!r}.")


def _items(source: Source, format: str | None, settings: ReaderSettings) -> Iterator[Item]:
    """The items with their offsets checked, and their tokens without a corpus's escapes."""
    path = source.path
    if format == "csv" and not path.is_dir() and detect_format(source, settings) == "columns":
        format = "columns"
    read, escaped, has_offsets, reads_folders = FORMATS[format or detect_format(source, settings)]
    if path.is_dir() and not reads_folders:
        raise FetError(f"this is a folder, and the format {format} is read from a file.")
    items = read(source, settings)
    if has_offsets:
        quiet = replace(settings, summary=Summary())
        items = in_characters(items, lambda: read(Source(path), quiet), settings)
    for item in items:
        if item.record:
            try:
                _clean_tokens(item, item.record, escaped, settings.summary)
            except FetError as error:
                item.record, item.problem = None, str(error)
        yield item


def _clean_tokens(item: Item, record: Record, escaped: bool, summary: Summary) -> None:
    n_given = len(record.mentions)
    record.mentions = placed(record.mentions, len(record.words), "tokens", summary)
    item.record = record = undo_escapes(record) if escaped else record
    with_text = [m for m in record.mentions if any(map(str.strip, record.words[m.start : m.end]))]
    if len(with_text) < len(record.mentions):
        summary.left_out[NO_TEXT] += len(record.mentions) - len(with_text)
        record.mentions = with_text
    item.lost_mentions = len(with_text) < n_given


def _as_text(record: Record) -> tuple[str, list[TextSpan]]:
    words, mentions, spaces = record
    spaces = spaces or [i < len(words) for i in range(1, len(words) + 1)]
    starts = [0, *accumulate(map(add, map(len, words), spaces, strict=True))]
    return joined(words, spaces), [
        TextSpan(starts[start], starts[end] - spaces[end - 1], types, {})
        for start, end, types in mentions
    ]


def _clean_records(
    source: Source,
    format: str | None,
    settings: ReaderSettings,
    relabel: Relabeller,
    complete: bool | None,
) -> Iterator[tuple[Record, bool | None]]:
    """Each record, and whether it is complete if that does not depend on the rest of the file."""
    summary = settings.summary
    tokenizer = TextTokenizer(settings.lang)
    with source.locating():
        for item in _items(source, format, settings):
            try:
                if problem := item.problem or item.spans_problem:
                    raise FetError(problem)
                if not _is_accepted(item.fields):
                    summary.left_out.update(NOT_ACCEPTED for _ in item.spans or ())
                    continue
                record = item.record or _tokenized(item, tokenizer, summary)
                mentions = relabel(record.mentions)
            except FetError:
                source.number = item.number
                raise
            in_doubt = item.lost_mentions or len(mentions) < len(record.mentions)
            # A record that was there for one mention's sake has nothing else to teach.
            if mentions or (record.words and not (in_doubt and item.complete is False)):
                record.mentions, record.document = mentions, item.document
                yield record, False if in_doubt else item.complete if complete is None else complete


def _tokenized(item: Item, tokenizer: TextTokenizer, summary: Summary) -> Record:
    spans = item.spans or []
    accepted = [span for span in spans if _is_accepted(span.fields)]
    summary.left_out.update(NOT_ACCEPTED for _ in range(len(spans) - len(accepted)))
    given = _grouped(accepted)
    mentions = placed(given, len(item.text), CHARACTERS, summary)
    item.lost_mentions |= item.spans is None or len(mentions) < len(given)
    record = tokenizer.record(item.text if item.text.strip() else "", mentions)
    summary.n_split_sentences += record.spaces is None
    return record


def _is_accepted(fields: JsonObject) -> bool:
    """Prodigy keeps what its users turn down."""
    return fields.get("answer") not in ("reject", "ignore")


def _grouped(spans: list[TextSpan]) -> list[Mention]:
    """Labels at the same offsets belong to one mention, and a label said again starts another."""
    if len({span[:2] for span in spans}) == len(spans):
        return [Mention(*span[:3]) for span in spans]
    seen: Counter[tuple[int, int, str]] = Counter()
    labels = []
    for start, end, types, *_ in spans:
        for name in dict.fromkeys(types or ("",)):
            seen[start, end, name] += 1
            labels.append((start, end, seen[start, end, name], name))
    return group_labels(labels)
