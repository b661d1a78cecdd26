"""News articles as running text, with their mentions."""

import re
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from spacy_fet.corpus import Record

from ..news import joined, read_articles

_CLINGS_TO_PREVIOUS = re.compile(r"[.,;:!?%)]|'\w*|n't")


class Text(NamedTuple):
    text: str
    mentions: list[tuple[int, int]]  # In characters.
    n_words: int


def as_text(record: Record) -> Text:
    words = record.words
    spaced = [
        word if word in "$(" or _CLINGS_TO_PREVIOUS.fullmatch(following) else f"{word} "
        for word, following in zip(words, [*words[1:], "."], strict=True)
    ]
    starts = list(accumulate(map(len, spaced), initial=0))
    mentions = [(starts[s], starts[e - 1] + len(words[e - 1])) for s, e, _ in record.mentions]
    return Text("".join(spaced), mentions, len(words))


class News(NamedTuple):
    articles: list[Text]
    sentences: list[Text]  # Those with a mention.
    long_document: Text


def read_news(path: Path, long_words: int = 100_000) -> News:
    articles = list(read_articles(path))
    sentences = [sentence for article in articles for sentence in article]
    totals = accumulate((len(sentence.words) for sentence in sentences), initial=0)
    long_part = (s for s, total in zip(sentences, totals, strict=False) if total < long_words)
    return News(
        [as_text(joined(article)) for article in articles],
        [as_text(sentence) for sentence in sentences if sentence.mentions],
        as_text(joined(long_part)),
    )
