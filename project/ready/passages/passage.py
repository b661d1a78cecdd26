"""The recipe's unit of data: sentences whose labels may be partial in every way."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from spacy_fet.text.words import clean_words

from ..inventory import Paths

ENTITY, TERM = "entity", "term"


class Mention(NamedTuple):
    start: int
    end: int
    paths: Paths = ()  # One of these is right. With none, its type is not taught.
    kinds: tuple[str, ...] = ()  # Free names of types that apply to it.
    tag: str | None = ENTITY  # With None, the finder is not told what it is.
    row: int | None = None  # Of the teacher's scores, where those are taught too.


class Sentence(NamedTuple):
    words: list[str]
    mentions: list[Mention]  # In order, and none overlaps another.
    # Unmarked words that may be in an entity all the same. They are never taught as outside one.
    doubts: frozenset[int] = frozenset()

    def text_of(self, mention: Mention) -> list[str]:
        return self.words[mention.start : mention.end]

    def adding(self, mentions: Iterable[Mention]) -> Sentence:
        """With those of the mentions that overlap no earlier one."""
        kept, taken = list(self.mentions), self.marked()
        for mention in mentions:
            if taken.isdisjoint(words := range(mention.start, mention.end)) and words:
                kept.append(mention)
                taken.update(words)
        return self._replace(mentions=sorted(kept, key=lambda mention: mention.start))

    def marked(self) -> set[int]:
        return {i for mention in self.mentions for i in range(mention.start, mention.end)}

    def respelt(self, spellings: Sequence[Sequence[str]]) -> Sentence:
        """With any number of words in place of each word."""
        edges = [0]
        for words in spellings:
            edges.append(edges[-1] + len(words))
        mentions = (m._replace(start=edges[m.start], end=edges[m.end]) for m in self.mentions)
        return Sentence(
            [word for words in spellings for word in words],
            [mention for mention in mentions if mention.start < mention.end],
            frozenset(j for i in self.doubts for j in range(edges[i], edges[i + 1])),
        )

    def cleaned(self) -> Sentence:
        """With its words as the typer reads them."""
        return self.respelt(list(map(clean_words, self.words)))

    def renamed(self, rename: Callable[[Mention], tuple[list[str], Mention]]) -> Sentence:
        """With other words and labels for each mention."""
        spellings = [[word] for word in self.words]
        mentions = []
        for mention in self.mentions:
            words, new = rename(mention)
            spellings[mention.start : mention.end] = [words] + [[]] * (
                mention.end - mention.start - 1
            )
            mentions.append(new)
        return self._replace(mentions=mentions).respelt(spellings)


Passage = list[Sentence]
