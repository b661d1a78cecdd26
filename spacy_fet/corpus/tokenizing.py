"""Tokens for text whose mentions are given in characters."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate, pairwise
from operator import add

import spacy
from spacy.attrs import ORTH, SPACY
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from ..errors import FetError
from ..labels.gold import Mention
from .record import Record

# spaCy's rule-based tokenizer takes quadratic time over a stretch without whitespace.
MAX_STRETCH_CHARS = 10_000
MAX_PUNCTUATION_RUN = 1000
_PUNCTUATION_RUN = re.compile(r"(?:[^\w\s]|_)+")
_MAX_LEXEMES = 200_000


def blank_pipeline(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except (ImportError, AttributeError) as error:
        raise FetError(f"spaCy cannot tokenise the language {lang!r}. {error}") from None


def tokenize_at(nlp: Language, text: str, offsets: Iterable[int]) -> Doc:
    """Tokenise the text, splitting tokens so that none has one of the offsets inside it."""
    doc = _tokenize(nlp, text)
    if not (offsets := list(offsets)):
        return doc
    words, spaces = _split_at(*words_and_spaces(doc), offsets)
    return doc if len(words) == len(doc) else Doc(doc.vocab, words=words, spaces=spaces)


def _tokenize(nlp: Language, text: str) -> Doc:
    if len(text) > nlp.max_length:
        raise FetError(f"the text is longer than the limit of {nlp.max_length:,} characters.")
    if len(text) > MAX_PUNCTUATION_RUN and isinstance(nlp.tokenizer, Tokenizer):
        if max(map(len, text.split()), default=0) > MAX_STRETCH_CHARS:
            raise FetError(f"the text has over {MAX_STRETCH_CHARS:,} characters without a space.")
        if max(map(len, _PUNCTUATION_RUN.findall(text)), default=0) > MAX_PUNCTUATION_RUN:
            raise FetError(f"the text has over {MAX_PUNCTUATION_RUN:,} punctuation marks in a row.")
    return nlp.make_doc(text)


def words_and_spaces(doc: Doc) -> tuple[list[str], list[bool]]:
    """Much quicker than a loop over the tokens."""
    strings = doc.vocab.strings
    hashes: list[int] = doc.to_array(ORTH).tolist()
    return [strings[key] for key in hashes], spaces_of(doc)


def spaces_of(doc: Doc) -> list[bool]:
    return doc.to_array(SPACY).astype(bool).tolist()


def _starts(words: list[str], spaces: list[bool]) -> list[int]:
    return [0, *accumulate(map(add, map(len, words), spaces, strict=True))][:-1]


def _split_at(
    words: list[str], spaces: list[bool], offsets: Iterable[int]
) -> tuple[list[str], list[bool]]:
    """The same lists if no word has an offset inside it, and otherwise new ones."""
    starts = _starts(words, spaces)
    cuts: dict[int, list[int]] = {}
    for offset in sorted(set(offsets)):
        i = bisect_left(starts, offset) - 1
        if i >= 0 and offset - starts[i] < len(words[i]):
            cuts.setdefault(i, []).append(offset - starts[i])
    if not cuts:
        return words, spaces
    new_words, new_spaces = [], []
    for i, (word, space) in enumerate(zip(words, spaces, strict=True)):
        inside = cuts.get(i, [])
        new_words += [word[left:right] for left, right in pairwise([0, *inside, len(word)])]
        new_spaces += [False] * len(inside) + [space]
    return new_words, new_spaces


class TextTokenizer:
    """Makes records of a stream of texts, in memory that does not grow."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._nlp: Language | None = None

    def record(self, text: str, mentions: list[Mention]) -> Record:
        """The mentions count characters, and have no whitespace at either end."""
        plain = self._tokens(text)
        words, spaces = _split_at(*plain, [edge for m in mentions for edge in (m.start, m.end)])
        starts = _starts(words, spaces)
        return Record(
            words,
            [Mention(bisect_left(starts, a), bisect_left(starts, b), t) for a, b, t in mentions],
            spaces if words is plain[0] else None,
        )

    def finds_edges(self, words: list[str], spaces: list[bool], offsets: list[int]) -> bool:
        """Whether the offsets fall between the tokens that the tokenizer makes of this text."""
        if not offsets:
            return True
        plain = self._tokens(joined(words, spaces))
        return _split_at(*plain, offsets)[0] is plain[0]

    def _tokens(self, text: str) -> tuple[list[str], list[bool]]:
        if self._nlp is None or len(self._nlp.vocab) > _MAX_LEXEMES:
            self._nlp = blank_pipeline(self._lang)
            if isinstance(self._nlp.tokenizer, Tokenizer):
                # Working out each new word's shape and flags would take a third of the time.
                self._nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
                self._nlp.tokenizer.max_cache_size = _MAX_LEXEMES
        return words_and_spaces(_tokenize(self._nlp, text))


def joined(words: list[str], spaces: list[bool]) -> str:
    return "".join(
        [word + " " if space else word for word, space in zip(words, spaces, strict=True)]
    )
