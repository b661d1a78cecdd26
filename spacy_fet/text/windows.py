"""The stretches of a Doc that are encoded, and the mentions in each."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from .english import bare_name
from .words import Words, break_run_ons, item_starts, read_words

Offsets = tuple[int, int]
FOUND = -1


class Target(NamedTuple):
    """A mention to type."""

    start: int  # In the window's words, without an article or a possessive.
    end: int
    number: int  # Its place among the mentions that its Doc was given, or FOUND.
    offsets: Offsets  # In the Doc's tokens.
    is_term: bool = False  # A concept that was found, such as `gradient descent`.

    def shifted(self, by: int) -> Target:
        return Target(self.start - by, self.end - by, *self[2:])


class Window(NamedTuple):
    doc: int  # The Doc's place in its batch.
    tokens: Sequence[int]  # Each word's token in the Doc.
    words: Sequence[str]
    breaks: Sequence[int]  # The words at which sentences start, and then the number of words.
    targets: Sequence[Target]
    search: range = range(0)  # The words at which a mention that is found here may start.
    items: Sequence[int] = ()  # The words at which the items of a list or a table start.

    def context(self, target: Target) -> Offsets:
        """The words of the target's sentence, or of all those that it touches."""
        return _sentence(self.breaks, target)


def mention_bounds(windows: Sequence[Window]) -> NDArray[np.int64]:
    """The head's `bounds` for these windows, when their words stand one after another."""
    rows = []
    at = 0
    for window in windows:
        for target in window.targets:
            first, last = window.context(target)
            rows.append((at + first, at + target.start, at + target.end, at + last))
        at += len(window.words)
    return np.array(rows, dtype=np.int64).reshape(-1, 4)


def first_words(windows: Sequence[Window]) -> NDArray[np.bool_]:
    """The finder's `sentence_starts` for these windows."""
    marks = np.zeros(sum(len(window.words) for window in windows), dtype=bool)
    starts = accumulate((len(window.words) for window in windows), initial=0)
    marks[[at + i for w, at in zip(windows, starts, strict=False) for i in w.breaks[:-1]]] = True
    return marks


@dataclass(frozen=True, kw_only=True)
class WindowPlanner:
    """Cuts Docs into windows by their text alone, so a found and a given mention read alike."""

    measure: Callable[[Sequence[str]], list[int]]  # Each word's size.
    limit: int  # No window is larger.
    shared: int = 0  # Sentences share a window up to this size.
    is_english: bool = True
    around_mentions: bool = False  # As in format 1: the mentions decide where windows lie.

    def plan(
        self, docs: Sequence[Doc], mentions: Sequence[Sequence[Offsets]], searched: Sequence[bool]
    ) -> Iterator[Window]:
        """The windows that hold a mention, and all those of the Docs that are `searched`.

        Each mention is in one window, but for a blank one, which is in none.
        """
        for i, (doc, offsets, search) in enumerate(zip(docs, mentions, searched, strict=True)):
            if offsets or search:
                text = read_words(doc)
                targets = sorted(self._given(text, offsets))
                if self.around_mentions:
                    yield from self._around(i, text, targets)
                else:
                    items = item_starts(doc, text) if search else []
                    yield from self._tiled(i, break_run_ons(text), targets, search, items)

    def with_found(self, window: Window, found: Iterable[tuple[int, int, bool]]) -> Window:
        """Add mentions by their first word, their end, and whether they are terms."""
        words, tokens = window.words, window.tokens
        targets = [
            Target(
                *self._bare(words, start, end), FOUND, (tokens[start], tokens[end - 1] + 1), term
            )
            for start, end, term in found
            if start in window.search
        ]
        return window._replace(targets=[*window.targets, *targets])

    def _bare(self, words: Sequence[str], start: int, end: int) -> Offsets:
        return bare_name(words, start, end) if self.is_english else (start, end)

    def _given(self, text: Words, mentions: Sequence[Offsets]) -> Iterator[Target]:
        for number, offsets in enumerate(mentions):
            start, end = bisect_left(text.tokens, offsets[0]), bisect_left(text.tokens, offsets[1])
            if start < end:
                yield Target(*self._bare(text.words, start, end), number, offsets)

    def _tiled(
        self, doc: int, text: Words, targets: list[Target], search: bool, items: list[int]
    ) -> Iterator[Window]:
        starts = [target.start for target in targets]
        crossing = []
        for first, last, core in self._tiles(text):
            held = targets[bisect_left(starts, core.start) : bisect_left(starts, core.stop)]
            inside = [target.shifted(first) for target in held if target.end <= last]
            crossing += [target for target in held if target.end > last]
            if inside or search:
                yield Window(
                    doc,
                    text.tokens[first:last],
                    text.words[first:last],
                    [0, *_within(text.breaks, first, last), last - first],
                    inside,
                    range(core.start - first, core.stop - first) if search else range(0),
                    _within(items, first, last),
                )
        yield from self._around(doc, text, crossing)

    def _tiles(self, text: Words) -> Iterator[tuple[int, int, range]]:
        """Each window's first word, its end, and the words that are its own. Only the parts of
        an overlong sentence overlap, so that their own words have context on both sides."""
        totals = list(accumulate(self.measure(text.words), initial=0))
        shared, margin = min(self.shared, self.limit), self.limit // 8
        groups: list[Offsets] = []
        for start, end in pairwise(text.breaks):
            if groups and totals[end] - totals[groups[-1][0]] <= shared:
                start = groups.pop()[0]
            groups.append((start, end))
        for start, end in groups:
            own = start
            while own < end:
                first = max(start, bisect_left(totals, totals[own] - margin))
                if totals[own + 1] - totals[first] > self.limit:
                    first = own
                last = min(end, max(own + 1, bisect_right(totals, totals[first] + self.limit) - 1))
                stop = end if last == end else bisect_right(totals, totals[last] - margin) - 1
                stop = max(stop, own + 1)
                yield first, last, range(own, stop)
                own = stop

    def _around(self, doc: int, text: Words, targets: list[Target]) -> Iterator[Window]:
        """A window for each sentence that has targets, or several if it is too long."""
        for start, end, held in _by_sentence(targets, text.breaks):
            sizes = self.measure(text.words[start:end])
            for first, last, inside in _cut(sizes, [t.shifted(start) for t in held], self.limit):
                part = slice(start + first, start + last)
                yield Window(doc, text.tokens[part], text.words[part], (0, last - first), inside)


def _within(places: list[int], first: int, last: int) -> list[int]:
    """Those of the sorted places that lie inside a window, counted from its first word."""
    inner = places[bisect_right(places, first) : bisect_left(places, last)]
    return [place - first for place in inner]


def _sentence(breaks: Sequence[int], target: Target) -> Offsets:
    return breaks[bisect_right(breaks, target.start) - 1], breaks[bisect_left(breaks, target.end)]


def _by_sentence(targets: list[Target], breaks: list[int]) -> list[tuple[int, int, list[Target]]]:
    """Group sorted targets. A target that crosses a break joins its sentences."""
    groups: list[tuple[int, int, list[Target]]] = []
    for target in targets:
        start, end = _sentence(breaks, target)
        held: list[Target] = []
        if groups and start < groups[-1][1]:
            start, earlier_end, held = groups.pop()
            end = max(end, earlier_end)
        held.append(target)
        groups.append((start, end, held))
    return groups


def _cut(
    sizes: list[int], targets: list[Target], limit: int
) -> Iterator[tuple[int, int, list[Target]]]:
    """Cut an overlong sentence so that each target has context on both sides."""
    totals = list(accumulate(sizes, initial=0))
    if totals[-1] <= limit:
        yield 0, len(sizes), targets
        return
    margin = limit // 8
    i = 0
    while i < len(targets):
        start, end = targets[i][:2]
        room = max(0, limit - (totals[end] - totals[start]))
        first = bisect_left(totals, min(totals[start] - min(margin, room // 2), totals[-1] - limit))
        last = max(start + 1, bisect_right(totals, totals[first] + limit) - 1)
        reach = totals[last] - (margin if last < len(sizes) else 0)
        # A mention longer than the limit is typed from its first words.
        inside = [targets[i]._replace(end=min(end, last))]
        i += 1
        while i < len(targets) and targets[i].end <= last and totals[targets[i].end] <= reach:
            inside.append(targets[i])
            i += 1
        yield first, last, [target.shifted(first) for target in inside]
