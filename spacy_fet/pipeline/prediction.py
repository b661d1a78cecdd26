"""From Docs to their mentions' types, and to the attention behind them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, Span

from ..labels.decoding import Decoder, Prediction, decode, no_prediction
from ..labels.evidence import pool_evidence
from ..labels.grouping import Name, group_mentions
from ..labels.hints import LabelHints
from ..labels.name_matching import Evidence, NameMatcher, add_extra
from ..labels.probabilities import IndependentTypes, Probabilities, SinglePath
from ..labels.seen_names import SeenNames
from ..labels.short_names import inherit_from_full_names
from ..labels.tags import decode_spans
from ..labels.taxonomy import Taxonomy
from ..runtime.backend import Backend, Output, Request
from ..text.english import is_foreign
from ..text.windows import FOUND, Offsets, Target, Window, WindowPlanner
from .storage import SavedSettings


class Task(NamedTuple):
    """What to do with one Doc."""

    doc: Doc
    mentions: Sequence[Offsets]
    labels: Sequence[str] = ()  # An NER's for each mention, if there are any.
    find: bool = False
    taken: Sequence[Offsets] = ()  # What is found must not overlap these.


class Explanation(NamedTuple):
    """A typed span, and the attention that it gave to tokens, by their index in the Doc."""

    span: Span
    prediction: Prediction
    mention_attention: dict[int, float]
    context_attention: dict[int, float]


class Row(NamedTuple):
    """A mention, and its place in the backend's outputs."""

    output: Output
    place: int  # Among the targets of the output's window.
    target: Target

    def name(self) -> Name:
        window, (start, end) = self.output.window, self.target[:2]
        tokens = window.tokens
        return Name(window.doc, tokens[start], tokens[end - 1] + 1, window.words[start:end])


class TypedMention(NamedTuple):
    row: Row
    prediction: Prediction
    fullest: Offsets | None  # The fullest mention of its entity, if that is another.

    def explain(self, span: Span) -> Explanation:
        output, place, target = self.row
        first, last = output.window.context(target)
        tokens, start, end = output.window.tokens[first:last], *target.shifted(first)[:2]
        weights = list(zip(tokens, output.attention[place].tolist(), strict=False))
        mention, context = _by_token(weights[start:end]), _by_token(weights[:start] + weights[end:])
        return Explanation(span, self.prediction, mention, context)


class TypeSystem:
    """A typer's types, and how its logits score them."""

    def __init__(self, settings: SavedSettings) -> None:
        self.taxonomy = Taxonomy(settings.types)
        self.hints = LabelHints(settings.label_hints, self.taxonomy)
        self.probabilities: Probabilities = IndependentTypes()
        if settings.single_path:
            self.probabilities = SinglePath(self.taxonomy, may_abstain=settings.may_abstain)
        self._seen = SeenNames(settings.seen_names, self.taxonomy) if settings.seen_names else None

    def with_seen_names(self, logits: np.ndarray, names: Sequence[Sequence[str]]) -> np.ndarray:
        return logits if self._seen is None else logits + self._seen.logits(names)


@dataclass(frozen=True, kw_only=True)
class Predictor:
    """A typer's weights and settings, as they stand for one call."""

    backend: Backend
    settings: SavedSettings
    types: TypeSystem
    by_name: NameMatcher | None
    window: int
    decoder: Decoder
    threshold: float | None
    pool_evidence: bool
    fast: bool
    n_threads: int | None

    @cached_property
    def planner(self) -> WindowPlanner:
        return WindowPlanner(
            measure=self.backend.measure,
            limit=self.window,
            shared=self.settings.shared_window,
            is_english=self.settings.lang in (None, "en", "xx", "mul"),
            around_mentions=self.settings.reads_as_format_1,
        )

    def predict(self, tasks: Sequence[Task], *, cache: bool = False) -> list[list[TypedMention]]:
        """Each Doc's mentions in the order of its text, but for those with nothing to read.

        A found mention that gets no type is left out too.
        """
        outputs = self.run(tasks, cache=cache)
        rows = [Row(o, i, target) for o in outputs for i, target in enumerate(o.window.targets)]
        typed: list[list[TypedMention]] = [[] for _ in tasks]
        names = [row.name() for row in rows]
        order = list(self._choose(tasks, rows, names))
        if not order:
            return typed
        rows, names = [rows[i] for i in order], [names[i] for i in order]
        labels = [
            _label(tasks[name.doc], row.target) for row, name in zip(rows, names, strict=True)
        ]
        logits = np.concatenate([output.logits for output in outputs])[order]
        logits = self.types.with_seen_names(logits, [name.words for name in names])
        scores = self.types.probabilities.scores(self.types.hints.apply(logits, labels))
        is_term = np.array([row.target.is_term for row in rows])
        groups = self._group(names, scores, is_term)
        scores = self._pool(scores, names, groups)
        if self.by_name is None:
            predictions = self._decode(scores)
        else:
            parts: list[Any] = [output.mention_vectors for output in outputs]
            vectors = np.concatenate(parts)[order]
            is_found = np.array([row.target.number == FOUND for row in rows])
            is_lower = np.array(["".join(name.words).islower() for name in names])
            evidence = Evidence(vectors, scores, is_found, is_term, is_lower)
            predictions = self._decode_by_name(self.by_name, evidence, np.array(groups))
        for i, (row, prediction) in enumerate(zip(rows, predictions, strict=True)):
            allowed = self.settings.types_by_label.get(labels[i])
            if allowed is not None and self.by_name is None and prediction.best not in allowed:
                prediction = no_prediction()
            if prediction.types or row.target.number != FOUND:
                fullest = None if groups[i] == i else rows[groups[i]].target.offsets
                typed[names[i].doc].append(TypedMention(row, prediction, fullest))
        return typed

    def run(self, tasks: Sequence[Task], *, cache: bool = False) -> list[Output]:
        """The backend's outputs for the given mentions, and for those that it finds."""
        docs, searched = [task.doc for task in tasks], [task.find for task in tasks]
        windows = self.planner.plan(docs, [task.mentions for task in tasks], searched)
        request = Request(
            n_threads=self.n_threads,
            fast=self.fast,
            add_found=self._add_found if any(searched) else None,
            mention_vectors=self.by_name is not None,
            cache=cache,
        )
        return self.backend.predict(docs, windows, request)

    def _add_found(self, window: Window, logits: np.ndarray) -> Window:
        spans = decode_spans(logits, window.breaks, window.items)
        terms = self.by_name is not None
        return self.planner.with_found(window, [span for span in spans if terms or not span[2]])

    def _choose(self, tasks: Sequence[Task], rows: list[Row], names: list[Name]) -> Iterator[int]:
        """The rows to type, in the order of the text."""
        if self.settings.reads_as_format_1:
            yield from range(len(rows))
            return
        taken = [_token_mask(task) if task.find else None for task in tasks]
        for i in sorted(range(len(rows)), key=names.__getitem__):
            (output, _, target), name = rows[i], names[i]
            if self.settings.lang == "en" and is_foreign(name.words, output.window.words):
                continue
            if target.number == FOUND and (mask := taken[name.doc]) is not None:
                # Found spans can overlap too, where windows do or where a token has several words.
                start, end = target.offsets
                if 1 in mask[start:end]:
                    continue
                mask[start:end] = b"\1" * (end - start)
            yield i

    def _group(self, names: list[Name], scores: np.ndarray, is_term: np.ndarray) -> list[int]:
        """Terms are grouped apart, so that they never bear on an entity's types."""
        if not is_term.any():
            return group_mentions(names, scores, self.types.taxonomy)
        scores[is_term] = 0
        groups = np.arange(len(names))
        for rows in filter(len, (np.flatnonzero(is_term), np.flatnonzero(~is_term))):
            some = [names[i] for i in rows.tolist()]
            groups[rows] = rows[group_mentions(some, scores[rows], self.types.taxonomy)]
        return groups.tolist()

    def _decode(self, scores: np.ndarray) -> list[Prediction]:
        return decode(
            scores,
            self.types.taxonomy,
            decoder=self.decoder,
            threshold=self.threshold,
            may_abstain=self.settings.may_abstain,
        )

    def _decode_by_name(
        self, matcher: NameMatcher, evidence: Evidence, groups: np.ndarray
    ) -> list[Prediction]:
        if self.pool_evidence and self.decoder == "hierarchy":
            evidence = matcher.pool(evidence, groups)
        named = matcher.predict(evidence, self.threshold, several=self.decoder == "paper")
        if not matcher.is_extra:
            return named
        own, known = self._decode(evidence.known), self.types.taxonomy.index
        return [
            extra if is_term else add_extra(prediction, extra, known)
            for prediction, extra, is_term in zip(own, named, evidence.is_term, strict=True)
        ]

    def _pool(self, scores: np.ndarray, names: list[Name], groups: list[int]) -> np.ndarray:
        """The one step in which a Doc's mentions bear on each other's scores."""
        if not self.pool_evidence or self.decoder != "hierarchy":
            return scores
        if self.settings.reads_as_format_1:
            may_abstain = self.settings.may_abstain
            inherit_from_full_names(scores, names, self.types.taxonomy, may_abstain=may_abstain)
            return scores
        return pool_evidence(scores, groups, self.types.taxonomy)


def _label(task: Task, target: Target) -> str:
    return task.labels[target.number] if task.labels and target.number != FOUND else ""


def _token_mask(task: Task) -> bytearray:
    mask = bytearray(len(task.doc))
    for start, end in task.taken:
        mask[start:end] = b"\1" * (end - start)
    return mask


def _by_token(weights: Iterable[tuple[int, float]]) -> dict[int, float]:
    """A merged token gets the weights of all its words."""
    totals: dict[int, float] = {}
    for token, weight in weights:
        totals[token] = totals.get(token, 0.0) + weight
    return totals
