"""JSON lines or a JSON array as a stream of objects, and their fields with the types checked."""

import codecs
import json
import re
from collections.abc import Generator, Iterator
from typing import Any, TypeVar

from ...errors import FetError
from ..source import Source

JsonObject = dict[str, Any]
T = TypeVar("T")

MAX_ARRAY_CHARS = 200_000_000
_KINDS = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}
_SPANS_LINES = re.compile(rb"\s*(\[|\{\s*[\r\n])")
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()


def read_objects(source: Source) -> Generator[JsonObject, None, None]:
    spans_lines = _SPANS_LINES.match(source.first_bytes().removeprefix(codecs.BOM_UTF8))
    for value in _whole_file(source) if spans_lines else _line_by_line(source):
        yield checked(value, dict, "each record")


def _decode(source: Source, text: str, start: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
        if text.find("\\ud", start, end) >= 0 or text.find("\\uD", start, end) >= 0:
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        source.number += text.count("\n", start, error.pos)
        raise FetError(f"this is not valid JSON ({error.msg}: column {error.colno}).") from None
    except UnicodeEncodeError:
        raise FetError("a \\u escape is half of a surrogate pair, not a character.") from None
    except (RecursionError, ValueError):
        raise FetError("the JSON is nested too deeply, or has too long a number.") from None
    return value, end


def _line_by_line(source: Source) -> Iterator[Any]:
    for line in source.lines():
        position = 0
        while (position := _skip(line, position)) < len(line):
            value, position = _decode(source, line, position)
            yield value


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def _whole_file(source: Source) -> Iterator[Any]:
    """An array, or indented objects. Decoding them one by one keeps the line numbers."""
    lines, n_chars = [], 0
    for line in source.lines(MAX_ARRAY_CHARS):
        lines.append(line)
        if (n_chars := n_chars + len(line)) > MAX_ARRAY_CHARS:
            raise FetError(f"a JSON array may have {MAX_ARRAY_CHARS:,} characters. Use JSON lines.")
    text = "\n".join(lines).rstrip()
    del lines
    start = position = _skip(text, 0)
    in_array = text.startswith("[", start)
    position += in_array
    source.number = 1 + text.count("\n", 0, start)
    while (position := _skip(text, position)) < len(text):
        source.number += text.count("\n", start, position)
        source.share_read, start = position / len(text), position
        if in_array and position == len(text) - 1 and text[-1] == "]":
            return
        value, position = _decode(source, text, start)
        yield value
    if in_array:
        raise FetError("the JSON array has no closing bracket. Is the file cut short?")


def checked(value: object, kind: type[T], what: str) -> T:
    if type(value) is not kind:
        raise FetError(f"{what} must be {_KINDS[kind]}, not {json.dumps(value)[:40]}.")
    return value


def field(item: JsonObject, key: str, kind: type[T]) -> T:
    if key not in item:
        raise FetError(f'"{key}" is missing.')
    return checked(item[key], kind, f'"{key}"')


def list_field(item: JsonObject, key: str, kind: type[T]) -> list[T]:
    values = field(item, key, list)
    if set(map(type, values)) != {kind}:
        for value in values:
            checked(value, kind, f'each item of "{key}"')
    return values


def offsets(item: JsonObject) -> tuple[int, int]:
    for key in ("start", "end"):
        # Data frames turn whole numbers into floats.
        if isinstance(value := item.get(key), float) and value.is_integer():
            item[key] = int(value)
    return field(item, "start", int), field(item, "end", int)


def type_names(item: JsonObject, *keys: str) -> tuple[str, ...]:
    """The name or the list of names under the first key that has any."""
    for key in keys:
        if (names := item.get(key)) is not None:
            return (names,) if isinstance(names, str) else tuple(list_field(item, key, str))
    return ()
