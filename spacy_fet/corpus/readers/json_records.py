"""JSON in any of the layouts, as lines, as an array, or as a list inside one object."""

import json
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import Any

from ...errors import FetError
from ...io.json import BadLine, JsonObject, checked, field, list_field, read_values
from ...io.lines import Source
from ...labels.gold import Mention
from ...labels.taxonomy import with_parents
from ..items import Item, ReaderSettings, TextSpan
from ..record import Record
from ..relabelling import name_numbered_tags
from ..tags import Scheme, find_scheme, tagged_mentions
from .layout_choice import LayoutChooser, is_span_list, tokens_key, value_at
from .layouts import COMMON, DOCUMENT_KEYS, LAYOUTS, TEXT_KEYS, Layout

_SAMPLE_RECORDS = 1000
_OWN_KEYS = {key for layout in LAYOUTS for key in layout.tokens}


def read_json(source: Source, settings: ReaderSettings, name: str | None = None) -> Iterator[Item]:
    """`name` allows only the layouts of that name."""
    with closing(_records(source, settings)) as records:
        sample = [r for r in islice(records, _SAMPLE_RECORDS) if isinstance(r, dict)]
    parser = RecordParser(sample, settings, name)
    for record in _records(source, settings):
        if isinstance(record, BadLine):
            yield Item(source.number, problem=record.problem, raw=record.line)
        else:
            yield parser.item(source.number, record)


def _records(source: Source, settings: ReaderSettings) -> Generator[Any]:
    with closing(read_values(source)) as values:
        first = [(source.number, value) for value in islice(values, 2)]
        inner = _wrapped_records(first[0][1], settings.text_field) if len(first) == 1 else None
        for source.number, value in first:
            yield from map(_as_object, inner or [value])
        yield from map(_as_object, values)


def _wrapped_records(value: Any, text_field: str | None) -> list[Any] | None:
    """The one list of records in an object that has no text of its own."""
    if not isinstance(value, dict) or any(
        type(value.get(key)) is str for key in (*TEXT_KEYS, "mention_span", text_field)
    ):
        return None
    lists = [v for v in value.values() if isinstance(v, list)]
    lists = [v for v in lists if any(isinstance(_as_object(record), dict) for record in v)]
    if len(lists) != 1 or is_span_list(lists[0], COMMON) or not _OWN_KEYS.isdisjoint(value):
        return None
    # NER Annotator's list has a null for each text that was passed over.
    return None if isinstance(value.get("data"), dict) else list(filter(None, lists[0]))


def _as_object(record: Any) -> Any:
    """spaCy 2 paired a text with an object of annotations."""
    if type(record) is list and list(map(type, record)) == [str, dict]:
        return {"text": record[0]} | record[1]
    return record


class RecordParser:
    """Makes items of one file's objects, of which `sample` are the first."""

    def __init__(
        self, sample: list[JsonObject], settings: ReaderSettings, name: str | None = None
    ) -> None:
        self._settings = settings
        self._choose = LayoutChooser(sample, name, settings.gold)
        self._tag_names: dict[str, str] = {}
        self._scheme: Scheme | None = None
        self._sample = sample

    def item(self, number: int, record: Any) -> Item:
        try:
            return self._item(number, checked(record, dict, "each record"))
        except FetError as error:
            return Item(number, problem=str(error), raw=json.dumps(record, ensure_ascii=False))

    def _item(self, number: int, original: JsonObject) -> Item:
        layout, keys = self._choose(original)
        record = (layout.reshape and layout.reshape(original)) or original
        if layout.tokens and layout.reshape and record is original:
            raise FetError(f"this record is not in the format {layout.name}.")
        item = Item(number, fields=original, complete=layout.complete, unit=layout.unit)
        for key in DOCUMENT_KEYS if layout.tokens else (*DOCUMENT_KEYS, "id"):
            if type(value := original.get(key)) in (str, int) and value != "":
                item.document = str(value)
                break
        if layout.tokens:
            words = list_field(record, tokens_key(record, layout), str)
            if layout.tags and self._lacks_names(record.get(keys[0])):
                item.text = " ".join(words)
            else:
                item.record = self._tokens(words, record, layout, keys[0])
            return item
        spans = value_at(record, keys)
        try:
            if spans is not None or (keys[0] in record and not layout.reshape):
                spans = [] if spans in (None, {}) else checked(spans, list, f'"{keys[-1]}"')
                item.spans = [_span(span, layout, keys[-1]) for span in spans]
                item.spans_key = None if layout.reshape or len(keys) > 1 else keys[0]
        except FetError as error:
            # Tweets, for one, have `entities` of another kind. They pass through like any field.
            if self._settings.gold or keys != ("entities",) or _may_be_spans(spans):
                item.spans_problem = str(error)
        key = self._settings.text_field or _text_key(record, item.spans, bool(layout.reshape))
        item.text, item.text_field = field(record, key, str), key if key in original else None
        return item

    def _lacks_names(self, tags: Any) -> bool:
        """Numbers without names mark nothing, but the text can still be annotated."""
        is_numbered = type(tags) is list and int in map(type, tags)
        return is_numbered and not (self._settings.gold or self._settings.types)

    def _tokens(self, words: list[str], record: JsonObject, layout: Layout, key: str) -> Record:
        if not layout.tags:
            spans = [_span(span, layout, key) for span in field(record, key, list)]
            return Record(words, [Mention(*span[:3]) for span in spans])
        tags = self._tags(record, key)
        if len(tags) != len(words):
            raise FetError(f"there are {len(words)} tokens and {len(tags)} tags.")
        if self._scheme is None:
            seen: Counter[str] = Counter()
            for other in self._sample:
                with suppress(FetError):
                    seen.update(self._tags(other, key))
            self._scheme = find_scheme(seen)
        return Record(words, tagged_mentions([(tags, self._scheme)]))

    def _tags(self, record: JsonObject, key: str) -> list[str]:
        if set(map(type, tags := field(record, key, list))) != {int}:
            return list_field(record, key, str)
        numbers = list(map(str, tags))
        if not self._tag_names.keys() >= set(numbers):
            self._tag_names |= name_numbered_tags(numbers, self._settings.types)
        return list(map(self._tag_names.__getitem__, numbers))


def _may_be_spans(value: Any) -> bool:
    return type(value) is list and not all(type(item) is str for item in value)


def _text_key(record: JsonObject, spans: list[TextSpan] | None, any_name: bool) -> str:
    if type(record.get("text_field")) is str and record["text_field"] in record:
        return record["text_field"]
    if "text" in record:
        return "text"
    strings = {key: value for key, value in record.items() if type(value) is str}
    # Label Studio lets a project name its text as it likes.
    quotes = [span.quote for span in spans or () if span.quote]
    keys = [k for k, text in strings.items() if quotes and all(q in text for q in quotes[:5])]
    if len(keys) != 1:
        keys = [key for key in TEXT_KEYS if key in strings] or (list(strings) if any_name else [])
    if len(keys) != 1:
        raise FetError(
            f'"text" is missing, and this JSON is in no known format. Its keys are'
            f" {', '.join(list(record)[:10])[:200]}. If one holds the text, name it with"
            " --text-field."
        )
    return keys[0]


def _span(span: Any, layout: Layout, key: str) -> TextSpan:
    if type(span) is list and 2 <= len(span) <= 4:
        span = dict(zip((layout.start, layout.end, layout.types[0]), span, strict=False))
    elif type(span) is not dict:
        checked(span, dict, f'each item of "{key}"')
    start, end = field(span, layout.start, int), field(span, layout.end, int)
    types: tuple[str, ...] = ()
    for name in layout.types:
        if (names := span.get(name)) is not None:
            is_list = type(names) is list
            types = tuple(list_field(span, name, str)) if is_list else (field(span, name, str),)
            break
    if "types" in layout.needs and isinstance(best := span.get("type"), str) and best:
        _check_agreement(best, types, span.get("scores"))
    quote = span.get(layout.quote)
    return TextSpan(
        start, end + layout.end_included, types, span, quote if type(quote) is str else None
    )


def _check_agreement(best: str, types: tuple[str, ...], scores: Any) -> None:
    """`annotate` writes a type twice, and a person may have corrected it once."""
    paths, path = with_parents(types), "".join(with_parents([best])[-1:])
    # Under a low threshold, unlikely types may stand below the best one.
    below = [value_at(scores, [other]) for other in paths if other.startswith(f"{path}/")]
    if path not in paths or not all(type(score) is float and score < 0.5 for score in below):
        raise FetError(
            f'a span has the "type" {best}, which is not the most specific of its "types". Correct'
            " both, or delete the one that is wrong."
        )
