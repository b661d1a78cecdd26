"""JSON lines or a JSON array as a stream of values, and their fields with the types checked."""

import codecs
import json
import re
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from ..errors import FetError
from .lines import Source

JsonObject = dict[str, Any]

MAX_ARRAY_CHARS = 200_000_000
_KINDS = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}
_START = re.compile(rb'[\s\[]*\{\s*["}]|\s*(\[\s*){1,2}"([^"\\]|\\.)*("\s*,\s*\{|\\?$)')
_SPANS_LINES = re.compile(rb"\s*(\[\s*[\[\]{]|\{\s*[\r\n])")
_BETWEEN_VALUES = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()


class BadLine(NamedTuple):
    line: str
    problem: str


def looks_like_json(source: Source) -> bool:
    """Whether the file starts with an object, or with a pair of a string and an object."""
    return _START.match(_first_bytes(source)) is not None


def read_values(source: Source) -> Generator[Any]:
    """An array's items, or the value on each line. A broken line gives a `BadLine`."""
    spans_lines = _SPANS_LINES.match(_first_bytes(source))
    yield from _whole_file(source) if spans_lines else _line_by_line(source)


def parse(text: str) -> Any:
    value, end = _decode(text, _skip(text, 0))
    if _skip(text, end) < len(text):
        raise FetError(f"this is not valid JSON (Extra data: column {end + 1}).")
    return value


def _first_bytes(source: Source) -> bytes:
    return source.first_bytes().removeprefix(codecs.BOM_UTF8)


def _decode(text: str, start: int, source: Source | None = None) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
        if text.find("\\ud", start, end) >= 0 or text.find("\\uD", start, end) >= 0:
            json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        if source:
            source.number += text.count("\n", start, error.pos)
        raise FetError(f"this is not valid JSON ({error.msg}: column {error.colno}).") from None
    except UnicodeEncodeError:
        raise FetError("a \\u escape is half of a surrogate pair, not a character.") from None
    except RecursionError, ValueError:
        raise FetError("the JSON is nested too deeply, or has too long a number.") from None
    return value, end


def _line_by_line(source: Source) -> Iterator[Any]:
    for line, problem in source.numbered_lines():
        values, position = [], 0
        try:
            while not problem and (position := _skip(line, position)) < len(line):
                value, position = _decode(line, position)
                values.append(value)
        except FetError as error:
            problem = str(error)
        yield from [BadLine(line, problem)] if problem else values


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
        value, position = _decode(text, start, source)
        yield value
    if in_array:
        raise FetError("the JSON array has no closing bracket. Is the file cut short?")


def checked[T](value: object, kind: type[T], what: str) -> T:
    if type(value) is not kind:
        raise FetError(f"{what} must be {_KINDS[kind]}, not {json.dumps(value)[:40]}.")
    return value


def field[T](item: JsonObject, key: str, kind: type[T]) -> T:
    if type(value := item.get(key)) is kind:
        return value
    if key not in item:
        raise FetError(f'"{key}" is missing.')
    # Data frames turn whole numbers into floats.
    if kind is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    return checked(value, kind, f'"{key}"')


def list_field[T](item: JsonObject, key: str, kind: type[T]) -> list[T]:
    values = field(item, key, list)
    if set(map(type, values)) != {kind}:
        for value in values:
            checked(value, kind, f'each item of "{key}"')
    return values
