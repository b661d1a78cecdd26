"""Which of the types that were asked for by name fits each mention."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from thinc.api import NumpyOps

from ..runtime.backend import TypeVectors
from .decoding import N_RUNNERS_UP, Prediction, no_prediction
from .evidence import FULL_NAME_WEIGHT
from .taxonomy import lineage, with_parents

# Only a mention's likeliest types are ranked, so that the cost hardly grows with their number.
N_CANDIDATES = 24
# Bounds the memory of one product of mentions and types.
MAX_LOGITS = 2**20
N_BROADEST = 6


@dataclass(frozen=True)
class Calibration:
    """How the name classifier's logits become probabilities, and how types then compete.

    P(type applies) = σ(logit + the offsets that hold)

    The offsets were chosen on the dev splits of CrossNER, Few-NERD, OntoNotes and 1k-WFB-g. A type
    beside the model's own gets none.
    """

    offset: float = 1.9  # The classifier underrates names that it was not taught.
    # A given span in lower case is a concept, of which the model is never very sure.
    concept: float = 1.5
    # Times the share of all mentions that the broadest types cover. A given span is likelier to
    # have a type in a list that is meant for every entity than in one that picks out a few. That
    # is no reason to prefer a type to its parent, so one whose parent is listed does not get it.
    breadth: float = 5.0
    # Among the types that fit, the highest log P - prior_weight · log prior wins.
    prior_weight: float = 0.6
    # A twin is a name of one of the model's own types. This is that type's share in the logit.
    known_weight: float = 0.4
    twin: float = -1.5  # It is not underrated. Times the share that the broadest types leave.
    # A twin or a described type wins a near tie with a bare name, whose meaning is less sure.
    sure_rank: float = 0.5


CALIBRATION = Calibration()


class Evidence(NamedTuple):
    """One row for each mention."""

    vectors: np.ndarray
    known: np.ndarray  # The probabilities of the model's own types.
    is_found: np.ndarray
    is_term: np.ndarray
    is_lower: np.ndarray


@dataclass(frozen=True, kw_only=True)
class NameMatcher:
    paths: Sequence[str]
    types: TypeVectors
    twins: dict[int, int]  # For a column: that of the model's own type that it names.
    described: Sequence[int] = ()  # Columns.
    is_extra: bool
    calibration: Calibration = CALIBRATION

    def pool(self, evidence: Evidence, groups: np.ndarray) -> Evidence:
        """Give a group's mentions their mean vector. Those that show a specific type count most,
        so `the chef Gordon Ramsay` is not outvoted by each `Ramsay said`."""
        rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
        if not len(rows):
            return evidence
        parts = self._candidates(evidence, rows, N_CANDIDATES)
        weights = np.exp(np.concatenate([ranks.max(axis=1) for _, _, ranks in parts]))
        weights = weights.clip(min=1e-12) * np.where(rows == groups[rows], FULL_NAME_WEIGHT, 1)
        _, group = np.unique(groups[rows], return_inverse=True)
        shares = (weights / np.bincount(group, weights)[group]).astype(np.float32)
        means = _OPS.alloc2f(group.max() + 1, evidence.vectors.shape[1])
        _OPS.scatter_add(means, group.astype(np.int32), evidence.vectors[rows] * shares[:, None])
        vectors = evidence.vectors.copy()
        vectors[rows] = means[group]
        return evidence._replace(vectors=vectors)

    def predict(
        self, evidence: Evidence, threshold: float | None, *, several: bool = False
    ) -> list[Prediction]:
        """The most specific type above the threshold, or with `several` all of those."""
        threshold = 0.5 if threshold is None else threshold
        n_candidates = len(self.paths) if several else N_CANDIDATES
        predictions = []
        for part in self._candidates(evidence, np.arange(len(evidence.vectors)), n_candidates):
            for columns, scores, ranks in zip(*part, strict=True):
                n_fitting = int((scores > threshold).sum())
                n_shown = n_fitting + N_RUNNERS_UP
                paths = [self.paths[i] for i in columns[:n_shown].tolist()]
                shown = dict(zip(paths, scores[:n_shown].tolist(), strict=True))
                fitting = [paths[i] for i in (-ranks[:n_fitting]).argsort(kind="stable").tolist()]
                predictions.append(_choose(fitting, shown, several))
        return predictions

    def _candidates(
        self, evidence: Evidence, rows: np.ndarray, n: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """The columns, probabilities and ranks [some rows, n] of the likeliest types, in order."""
        step = max(1, MAX_LOGITS // len(self.paths))
        for first in range(0, len(rows), step):
            some = Evidence(*(field[rows[first : first + step]] for field in evidence))
            logits = self._logits(some)
            logits += self._type_offsets
            logits[~some.is_found] += self._given_offsets
            columns = np.argpartition(logits, -min(n, len(self.paths)), axis=1)[:, -n:]
            order = np.take_along_axis(-logits, columns, axis=1).argsort(axis=1, kind="stable")
            columns = np.take_along_axis(columns, order, axis=1)
            logits = np.take_along_axis(logits, columns, axis=1).astype(np.float64)
            scores = np.exp(_log_sigmoid(logits + self._offsets(some)[:, None]))
            logits -= self._type_offsets[columns]
            logits -= self._given_offsets[columns] * ~some.is_found[:, None]
            yield columns, scores.round(4), _log_sigmoid(logits) + self._rank_offsets[columns]

    def _offsets(self, evidence: Evidence) -> np.ndarray:
        concept = self.calibration.concept * (evidence.is_lower & ~evidence.is_found)
        return (self.calibration.offset + concept) * (not self.is_extra)

    @cached_property
    def _type_offsets(self) -> np.ndarray:
        offset = self.calibration.twin * (1 - self._breadth) * (not self.is_extra)
        return self._mask([*self.twins]) * np.float32(offset)

    @cached_property
    def _given_offsets(self) -> np.ndarray:
        listed = set(self.paths)
        is_top = np.array([listed.isdisjoint(lineage(path)[:-1]) for path in self.paths])
        return is_top * np.float32(self.calibration.breadth * self._breadth * (not self.is_extra))

    @cached_property
    def _rank_offsets(self) -> np.ndarray:
        c, is_sure = self.calibration, self._mask([*self.twins, *self.described])
        return c.sure_rank * is_sure - c.prior_weight * self.types.log_priors

    def _mask(self, columns: Sequence[int]) -> np.ndarray:
        return np.isin(np.arange(len(self.paths)), columns)

    @cached_property
    def _breadth(self) -> float:
        return 1 - np.prod(1 - np.exp(np.sort(self.types.log_priors)[-N_BROADEST:]))

    def _logits(self, evidence: Evidence) -> np.ndarray:
        logits = _OPS.gemm(evidence.vectors, self.types.vectors, trans2=True)
        logits += self.types.biases
        if self.twins:
            columns = list(self.twins)
            known = evidence.known[:, list(self.twins.values())].clip(1e-4, 1 - 1e-4)
            # The model's own types are not meant for terms.
            weights = self.calibration.known_weight * ~evidence.is_term[:, None]
            logits[:, columns] += weights * (np.log(known / (1 - known)) - logits[:, columns])
        return logits


def add_extra(own: Prediction, extra: Prediction, known: Container[str]) -> Prediction:
    """A prediction of the model's own types, with any extra type that fits.

    An extra type below one of the `known` types needs the mention to have that type. It becomes
    the best type, unless the mention has a likelier one under the same parent.
    """
    if extra.best is None:
        return own
    parent = next((path for path in reversed(lineage(extra.best)) if path in known), None)
    if parent is not None and parent not in own.types:
        return own
    rivals = [path for path in own.types if lineage(path)[-2:-1] == (parent,)]
    is_best = all(own.scores[path] <= extra.scores[extra.best] for path in rivals)
    types = sorted({*own.types, *extra.types})
    scores = extra.scores | own.scores | {p: extra.scores[p] for p in extra.types if p not in known}
    shown = {path: scores[path] for path in [*types, *own.scores]}
    return Prediction(types, extra.best if is_best else own.best, shown)


def _choose(fitting: list[str], scores: dict[str, float], several: bool) -> Prediction:
    """`fitting` is in the order of rank, and `scores` in that of probability."""
    if not fitting:
        return no_prediction()
    best = fitting[0]
    while below := next((path for path in fitting if path.startswith(f"{best}/")), None):
        best = below
    chosen: dict[str, float] = {}
    for path in fitting if several else [best]:
        # A parent is at least as likely as its child.
        for step in reversed(lineage(path)):
            path_score = max(scores.get(step, 0), chosen.get(step, 0), chosen.get(path, 0))
            chosen[path := step] = path_score
    types = with_parents(chosen)
    others = [path for path in scores if path not in chosen][:N_RUNNERS_UP]
    return Prediction(types, best, {p: chosen.get(p) or scores[p] for p in types + others})


def _log_sigmoid(logits: np.ndarray) -> np.ndarray:
    return -np.logaddexp(0, -logits)


# Its products run on the calling thread alone, where NumPy's would take every core.
_OPS = NumpyOps()
