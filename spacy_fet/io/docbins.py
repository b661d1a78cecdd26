"""All that this package knows of the inside of a DocBin.

spaCy's own methods make up to three msgpack codecs for each Doc, and srsly searches the entry
points for each codec. That takes ten times as long as all the rest of reading or writing a
sentence. This module reads and writes the same format with one codec.
"""

import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import accumulate, chain
from operator import add
from typing import Any, NamedTuple, Self

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.strings import StringStore
from spacy.tokens import Doc, DocBin, Span, SpanGroup
from spacy.vocab import Vocab
from srsly import msgpack

from ..errors import FetError

# A span's id, knowledge-base id, label, start, end, start character and end character.
_SPAN = struct.Struct(">QQQllll")


class PlainDoc(NamedTuple):
    """Words and spans, which are much quicker to pack than a Doc is to build."""

    words: Sequence[str]
    spaces: Sequence[bool] | None
    spans: Iterable[tuple[int, int, str, str]]  # Start, end, label and id.
    attrs: dict[str, Any] | None = None  # Of the span group.


class _Entry(NamedTuple):
    """One Doc's item in each of the DocBin's lists of these names."""

    tokens: np.ndarray
    spaces: np.ndarray
    cats: dict[str, float]
    flags: dict[str, Any]
    span_groups: bytes
    user_data: bytes | None


@dataclass
class PackedDocs:
    """The content of a DocBin. Each Doc is built only when it is asked for."""

    _attrs: list[int]
    _strings: set[str]
    _entries: list[_Entry]

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            doc_bin = DocBin().from_bytes(data)
        except ValueError, KeyError, TypeError:
            raise FetError(
                "this is not a DocBin, or it is damaged. `spacy-fet convert` makes DocBins."
            ) from None
        doc_bin.user_data += [None] * (len(doc_bin) - len(doc_bin.user_data))
        columns = (getattr(doc_bin, name) for name in _Entry._fields)
        return cls(doc_bin.attrs, doc_bin.strings, list(map(_Entry, *columns, strict=True)))

    @classmethod
    def from_docs(cls, docs: Sequence[Doc]) -> Self:
        """All the annotations and user data of Docs that share a vocab."""
        attrs, pack = DocBin().attrs, _packer()
        entries = []
        hashes: set[Any] = set()
        for doc in docs:
            groups: dict[bytes, list[str]] = {}
            for key, group in doc.spans.items():
                spans = [
                    (s.id, s.kb_id, s.label, s.start, s.end, s.start_char, s.end_char)
                    for s in group
                ]
                hashes.update(chain.from_iterable(span[:3] for span in spans))
                groups.setdefault(_pack_group(pack, group.name, group.attrs, spans), []).append(key)
            tokens = doc.to_array(attrs)
            hashes.update(tokens.ravel().tolist())
            spaces = doc.to_array(SPACY).astype(bool).reshape(-1, 1)
            flags = {"has_unknown_spaces": doc.has_unknown_spaces}
            packed = pack(groups or []), pack(doc.user_data)
            entries.append(_Entry(tokens, spaces, doc.cats, flags, *packed))
        store = docs[0].vocab.strings if docs else StringStore()
        return cls(attrs, {store[key] for key in hashes if key in store}, entries)

    @classmethod
    def from_plain(cls, docs: Sequence[PlainDoc], spans_key: str) -> Self:
        store, pack = StringStore(), _packer()
        words = list(chain.from_iterable(doc.words for doc in docs))
        hashes = {word: store.add(word) for word in set(words)}
        tokens = np.fromiter(map(hashes.__getitem__, words), np.uint64, len(words)).reshape(-1, 1)
        spaces = np.ones_like(tokens, dtype=bool)
        entries, first = [], 0
        for doc in docs:
            rows = slice(first, first := first + len(doc.words))
            if doc.spaces is not None:
                spaces[rows, 0] = doc.spaces
            group = _pack_group(pack, spans_key, doc.attrs or {}, _plain_spans(doc, store))
            flags = {"has_unknown_spaces": doc.spaces is None}
            packed = pack({group: [spans_key]}), None
            entries.append(_Entry(tokens[rows], spaces[rows], {}, flags, *packed))
        return cls([ORTH], set(store), entries)

    @classmethod
    def join(cls, parts: Iterable[PackedDocs]) -> Self:
        """Parts that `from_docs` made, in one."""
        whole = cls.from_docs([])
        for part in parts:
            whole._strings |= part._strings
            whole._entries += part._entries
        return whole

    def to_bytes(self) -> bytes:
        doc_bin = DocBin(store_user_data=any(entry.user_data for entry in self._entries))
        doc_bin.attrs, doc_bin.strings = self._attrs, self._strings
        for name in _Entry._fields:
            setattr(doc_bin, name, [getattr(entry, name) for entry in self._entries])
        return doc_bin.to_bytes()

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def n_tokens(self) -> int:
        return sum(len(entry.tokens) for entry in self._entries)

    def has_span_group(self, key: str) -> bool:
        packed_key = _packer()([key])
        return any(packed_key in entry.span_groups for entry in self._entries)

    def select(self, numbers: Iterable[int]) -> Self:
        return replace(self, _entries=[self._entries[number] for number in numbers])

    def singly(self) -> Iterator[Self]:
        """Each Doc with only the strings that it uses, to be built in another process."""
        strings = self._strings_by_hash()
        for entry in self._entries:
            hashes = {*entry.tokens.ravel().tolist()}
            for _, group in _unpack_groups(entry.span_groups):
                hashes.update(chain.from_iterable(map(_SPAN.unpack, group["spans"])))
            used = {strings[key] for key in hashes if key in strings}
            yield type(self)(self._attrs, used, [entry])

    def texts(self) -> Iterator[tuple[str, dict[Any, Any]]]:
        """Each Doc's text and user data, which is quicker than building it."""
        words = self._strings_by_hash()
        spaced = words, {key: f"{word} " for key, word in words.items()}
        for entry in self._entries:
            hashes = entry.tokens[:, self._attrs.index(ORTH)].tolist()
            pairs = zip(hashes, entry.spaces[:, 0].tolist(), strict=True)
            yield "".join([spaced[space][key] for key, space in pairs]), _user_data(entry)

    def docs(self, vocab: Vocab) -> Iterator[Doc]:
        for string in self._strings:
            vocab.strings.add(string)
        return map(partial(_build, vocab, self._attrs), self._entries)

    def _strings_by_hash(self) -> dict[int, str]:
        return dict(zip(map(StringStore().add, self._strings), self._strings, strict=True))


def _build(vocab: Vocab, attrs: list[int], entry: _Entry) -> Doc:
    words: Any = entry.tokens[:, attrs.index(ORTH)]
    spaces: Any = None if entry.flags.get("has_unknown_spaces") else entry.spaces[:, 0].tolist()
    doc = Doc(vocab, words=words.tolist(), spaces=spaces)
    doc.from_array(attrs, entry.tokens)  # type: ignore[arg-type]
    doc.cats = entry.cats
    for key, group in _unpack_groups(entry.span_groups):
        spans = [
            Span(doc, start, end, label=label, kb_id=kb_id, span_id=span_id)
            for span_id, kb_id, label, start, end, _, _ in map(_SPAN.unpack, group["spans"])
        ]
        doc.spans[key] = SpanGroup(doc, name=group["name"], attrs=group["attrs"], spans=spans)
    doc.user_data.update(_user_data(entry))
    return doc


def _user_data(entry: _Entry) -> dict[Any, Any]:
    # Its keys are tuples.
    return _unpack(entry.user_data, use_list=False) if entry.user_data else {}


def _plain_spans(doc: PlainDoc, store: StringStore) -> Iterator[tuple[int, ...]]:
    lengths = list(map(len, doc.words))
    starts = [0, *accumulate(map(add, lengths, doc.spaces or [True] * len(lengths), strict=True))]
    for start, end, label, span_id in doc.spans:
        characters = starts[start], starts[end - 1] + lengths[end - 1]
        yield store.add(span_id), 0, store.add(label), start, end, *characters


def _pack_group(
    pack: Callable[[Any], bytes], name: str, attrs: Any, spans: Iterable[tuple[int, ...]]
) -> bytes:
    return pack({"name": name, "attrs": attrs, "spans": [_SPAN.pack(*span) for span in spans]})


def _unpack_groups(data: bytes) -> Iterator[tuple[str, dict[str, Any]]]:
    groups = _unpack(data) if data else []
    for packed in groups:
        group = _unpack(packed)
        # Before spaCy 3.4 the groups were a list, and each was under its own name.
        for key in groups[packed] if isinstance(groups, dict) else [group["name"]]:
            yield key, group


def _packer() -> Callable[[Any], bytes]:
    return msgpack.Packer(use_bin_type=True).pack


def _unpack(data: bytes, use_list: bool = True) -> Any:
    # Given this hook, srsly does not search for its own.
    return msgpack.unpackb(data, raw=False, use_list=use_list, object_pairs_hook=_decode)


def _decode(pairs: Iterable[tuple[Any, Any]]) -> Any:
    """A map, or what it stands for, such as an array."""
    value = dict(pairs)
    for decoder in _decoders():
        if isinstance(value, dict):
            value = decoder(value)
    return value


@cache
def _decoders() -> list[Callable[[Any], Any]]:
    return list(msgpack.msgpack_decoders.get_all().values())
