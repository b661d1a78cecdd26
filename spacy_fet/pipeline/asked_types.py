"""The types that a typer is asked for by name: `types`, `extra_types` and `add_label`."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from ..errors import FetError
from ..labels.name_matching import NameMatcher
from ..labels.taxonomy import Taxonomy, with_parents
from ..labels.type_names import NamedType, name_words, text_words
from ..labels.values import VALUE_LABELS, labels_without_types
from ..runtime.backend import Backend, TypeVectors
from . import extensions

MAX_NAME_PIECES = 64
MIN_PART_LETTERS = 4


class AskedTypes:
    """They stand beside the model's `own` types, or with `types` in their place."""

    def __init__(
        self,
        own: Taxonomy,
        types: Sequence[str] | None = None,
        extra_types: Sequence[str] | None = None,
        added: Iterable[str] = (),
    ) -> None:
        self._own = own
        self.replaces_own = types is not None
        self.added: list[str] = []
        self._types: dict[Any, NamedType] = {}
        self._encoded: dict[NamedType, TypeVectors] = {}
        self._matcher: NameMatcher | None = None
        for setting, names in {"types": types, "extra_types": extra_types}.items():
            if names is not None:
                self._ask(setting, names)
        for name in added:
            self.add(name)

    def __len__(self) -> int:
        return len(self._types)

    def __contains__(self, named: NamedType) -> bool:
        return named.key in self._types or (named.path in self._own.index and not self.replaces_own)

    @property
    def paths(self) -> list[str]:
        return [named.path for named in self._types.values()]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(with_parents([*(() if self.replaces_own else self._own.types), *self.paths]))

    @cached_property
    def inventory(self) -> int:
        return extensions.declare_types(self.labels)

    @cached_property
    def value_labels(self) -> set[str]:
        """An NER's labels, such as DATE, that one of the types is named after."""
        return VALUE_LABELS.keys() - labels_without_types(self.paths)

    def add(self, name: str) -> bool:
        """Whether the type is new."""
        if (named := NamedType.parse(name)) in self:
            return False
        self._types[named.key] = named
        self.added.append(name)
        self._matcher = None
        for stale in ("labels", "inventory", "value_labels"):
            vars(self).pop(stale, None)
        return True

    def forget_vectors(self) -> None:
        """For when the weights that encoded the names have changed."""
        self._encoded, self._matcher = {}, None

    def matcher(
        self, backend: Backend, synonyms: Mapping[str, Sequence[str]], n_threads: int | None
    ) -> NameMatcher | None:
        """Each name is encoded when it is first needed, and only then."""
        if self and self._matcher is None:
            asked = list(self._types.values())
            types = _told_apart(asked)
            if new := [named for named in types if named not in self._encoded]:
                rows = zip(*encode_types(backend, new, n_threads), strict=True)
                self._encoded |= dict(zip(new, map(TypeVectors._make, rows), strict=True))
            fields = zip(*map(self._encoded.__getitem__, types), strict=True)
            self._matcher = NameMatcher(
                paths=self.paths,
                types=TypeVectors(*map(np.stack, fields)),
                twins=_twins(asked, self._own, synonyms),
                described=[i for i, named in enumerate(asked) if named.description],
                is_extra=not self.replaces_own,
            )
        return self._matcher

    def _ask(self, setting: str, names: Sequence[str]) -> None:
        if isinstance(names, str):
            raise FetError(f"{setting} must be a list, such as [{names!r}].")
        if not names:
            raise FetError(f"{setting} is an empty list. Name a type in it, or leave it out.")
        for name in names:
            named = NamedType.parse(name)
            if named.key in self._types:
                raise FetError(
                    f"The type {self._types[named.key].path!r} is repeated as {name!r}. Remove "
                    "one, or give each a name of its own."
                )
            if named in self:
                raise FetError(f"The model has {named.path!r} already. Remove it from {setting}.")
            self._types[named.key] = named


def check_takes_names(backend: Backend, typer_name: str) -> None:
    if not backend.has_name_classifier:
        raise FetError(
            f"'{typer_name}' cannot take types by name. That takes the ready model's name "
            "classifier, which a typer with types of its own or from an earlier release lacks. "
            "Use the ready model, or train on examples of the types with `spacy-fet adapt`."
        )


def encode_types(
    backend: Backend, types: Sequence[NamedType], n_threads: int | None
) -> TypeVectors:
    """A described type lies midway between its name alone and its name with the description,
    whose many words would otherwise drown the name."""

    def words(named: NamedType) -> Sequence[str]:
        text = tuple(part for word in name_words(named.path) for part in _split(word, backend))
        if description := text_words(named.description):
            text = (*text, ":", *description)
        text = text or (named.path,)
        return text[: bisect_right(list(accumulate(backend.measure(text))), MAX_NAME_PIECES)]

    described = [i for i, named in enumerate(types) if named.description]
    bare = [NamedType(types[i].path) for i in described]
    fields = backend.encode_names(list(map(words, [*types, *bare])), n_threads)
    for field in fields:
        field[described] = (field[described] + field[len(types) :]) / 2
    return TypeVectors(*(field[: len(types)] for field in fields))


def _told_apart(types: Sequence[NamedType]) -> list[NamedType]:
    """Where two paths end alike, as `/building/library` and `/software/library` do, each one's
    parent describes it."""
    counts = Counter(name_words(named.path) for named in types)
    return [
        named._replace(description=" ".join(name_words(named.path.rpartition("/")[0])))
        if counts[name_words(named.path)] > 1 and not named.description
        else named
        for named in types
    ]


def _split(word: str, backend: Backend) -> Sequence[str]:
    """Labels are often two words run together, which wordpieces would garble: `sportsteam`."""
    if backend.measure([word])[0] > 2:
        for cut in range(len(word) - MIN_PART_LETTERS, MIN_PART_LETTERS - 1, -1):
            if backend.measure(parts := [word[:cut], word[cut:]]) == [1, 1]:
                return parts
    return [word]


def _twins(
    types: Sequence[NamedType], own: Taxonomy, synonyms: Mapping[str, Sequence[str]]
) -> dict[int, int]:
    """For each type that is plainly one of the model's own, the column of that.

    A description or another parent may mean something else: `/software/library`. So does a
    synonym that is listed beside the type's own name, as `people` is beside `person`.
    """
    keys = [NamedType(path).key for path in own.types]
    by_name = {key[first:]: i for i, key in enumerate(keys) for first in range(len(key))}
    by_name |= {key: i for i, key in enumerate(keys)}
    taken = {by_name.get(named.key) for named in types}
    by_synonym = {
        NamedType(name).key: i
        for i, path in enumerate(own.types)
        if i not in taken
        for name in synonyms.get(path, ())
    }
    columns = by_synonym | by_name
    return {
        i: columns[named.key]
        for i, named in enumerate(types)
        if named.key in columns and not named.description
    }
