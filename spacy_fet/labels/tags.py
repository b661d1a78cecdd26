"""The finder's tags: from its logits to spans, and from gold mentions to what it is taught."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod

import numpy as np
from spacy.tokens import Doc

from ..text.windows import Offsets, Window

OUTSIDE, B_ENTITY, I_ENTITY, B_TERM, I_TERM = TAGS = range(5)
# Where a new finder starts: most words are outside, and no data has marked a term.
PRIOR_LOGITS = (2.0, 0.0, 0.0, -6.0, -6.0)
# An entity is kept if exactly its words have this probability. Chosen on dev.
LEAST_SURE = 0.3
# In a partly labelled text, a word is left alone if the finder is this sure that it is an entity.
SURE = 0.9
# How far the names on both sides of a word such as the `of` in `Bank of America` may stand.
LINK_REACH = 2

_SPAN = re.compile(b"\x01\x02*|\x03\x04*")
_STRAY_INSIDE = re.compile(b"(?<![\x01\x02])\x02|(?<![\x03\x04])\x04")
# The tags that may come before each tag.
_BEFORE = (TAGS, TAGS, (B_ENTITY, I_ENTITY), TAGS, (B_TERM, I_TERM))


def decode_spans(
    logits: np.ndarray, breaks: Sequence[int], items: Sequence[int] = ()
) -> Iterator[tuple[int, int, bool]]:
    """Each sentence's likeliest spans: their first word, their end, and whether they are terms.

    The finder cannot see where the `items` of a list start, so a span that would go on there
    starts anew. An entity whose edges are in too much doubt is left out.
    """
    if items:
        logits, breaks = logits.copy(), sorted({*breaks, *items})
        for begin, inside in ((B_ENTITY, I_ENTITY), (B_TERM, I_TERM)):
            logits[items, begin] = np.logaddexp(logits[items, begin], logits[items, inside])
    best = logits.argmax(axis=1).astype(np.uint8).tobytes()
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares = (weights / weights.sum(axis=1, keepdims=True)).T
    begins, continues = shares[B_ENTITY].tolist(), shares[I_ENTITY].tolist()
    for start, end in pairwise(breaks):
        tags = best[start:end]
        if _STRAY_INSIDE.search(tags):
            tags = _viterbi(logits[start:end].tolist())
        for span in _SPAN.finditer(tags):
            first, last = start + span.start(), start + span.end()
            is_term = tags[span.start()] == B_TERM
            stops = 1 - continues[last] if last < end else 1
            if is_term or begins[first] * prod(continues[first + 1 : last]) * stops > LEAST_SURE:
                yield first, last, is_term


def _viterbi(logits: list[list[float]]) -> bytes:
    """The best tags in which every I continues a span of its kind."""
    totals = [0.0 if tag == OUTSIDE else -np.inf for tag in TAGS]
    pointers = []
    for row in logits:
        any_tag = totals.index(max(totals))
        before = [
            any_tag if tags is TAGS else max(tags, key=totals.__getitem__) for tags in _BEFORE
        ]
        totals = [totals[tag] + logit for tag, logit in zip(before, row, strict=True)]
        pointers.append(before)
    tags = [totals.index(max(totals))]
    for before in reversed(pointers[1:]):
        tags.append(before[tags[-1]])
    return bytes(reversed(tags))


def allowed_tags(
    docs: Sequence[Doc],
    mentions: Sequence[Sequence[Offsets]],
    complete: Sequence[bool],
    windows: Sequence[Window],
    logits: np.ndarray,
) -> np.ndarray:
    """Which tags [words, 5] are right for the windows' words. Nested mentions give way.

    Gold data marks no terms, so a word that is no entity may still be one. Where a Doc is not
    `complete`, an unlabelled word is taught as no entity only if it cannot be part of a name, and
    if the finder's own `logits` do not say that it is one.
    """
    owners = list(map(_mention_of_each_token, docs, mentions, strict=True))
    has_plain_names = any(
        doc[start:end].text.islower()
        for doc, offsets in zip(docs, mentions, strict=True)
        for start, end in offsets
    )
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    is_sure = weights[:, [B_ENTITY, I_ENTITY]].sum(axis=1) > SURE * weights.sum(axis=1)
    allowed = np.ones(logits.shape, dtype=bool)
    at = 0
    for window in windows:
        words = slice(at, at := at + len(window.words))
        rows, owner = allowed[words], owners[window.doc][window.tokens]
        before = np.roll(owner, 1)
        before[list(window.breaks[:-1])] = 0
        is_outside = owner == 0
        if not complete[window.doc]:
            is_outside &= _is_no_name(docs[window.doc], window, owner, has_plain_names)
            is_outside &= ~is_sure[words]
        rows[is_outside, B_ENTITY] = False
        rows[is_outside | (before > 0), I_ENTITY] = False
        gold = np.where(owner == before, I_ENTITY, B_ENTITY)
        rows[owner > 0] = np.eye(len(TAGS), dtype=bool)[gold[owner > 0]]
    return allowed


def _mention_of_each_token(doc: Doc, mentions: Sequence[Offsets]) -> np.ndarray:
    """A number for the longest mention around each token, or 0."""
    owners = np.zeros(len(doc), dtype=np.intp)
    for number, (start, end) in enumerate(sorted(mentions, key=lambda m: m[1] - m[0]), 1):
        owners[start:end] = number
    return owners


def _is_no_name(doc: Doc, window: Window, owner: np.ndarray, has_plain_names: bool) -> np.ndarray:
    """Punctuation and stop words, and other lower-case words where names have capitals."""
    case_tells = not has_plain_names and not "".join(window.words).islower()

    def is_plain_word(word: str, token: int) -> bool:
        # As the hyphen and the `mart` of `Wal-mart` are.
        is_joined = token > 0 and not doc[token - 1].whitespace_
        if not any(map(str.isalnum, word)):
            return not (is_joined and word == "-")
        is_lower = word.islower() and word.isalpha() and not is_joined
        return is_lower and (case_tells or doc[token].is_stop)

    is_plain = np.array(list(map(is_plain_word, window.words, window.tokens, strict=True)))
    may_be_name = ~is_plain & (owner == 0)
    for i in np.flatnonzero(is_plain).tolist():
        before, after = may_be_name[max(i - LINK_REACH, 0) : i], may_be_name[i + 1 :][:LINK_REACH]
        is_plain[i] = not (before.any() and after.any())
    return is_plain
