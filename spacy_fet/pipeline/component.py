"""The `fine_grained_typer` component."""

import inspect
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples
from spacy.util import minibatch
from thinc.api import Optimizer, set_dropout_rate

from ..errors import FetError, require_torch
from ..labels.decoding import Decoder, Prediction, no_prediction
from ..labels.gold import GOLD_KEY, Mention
from ..labels.label_data import LabelData
from ..labels.scoring import Scorer
from ..labels.span_scoring import score_spans
from ..labels.taxonomy import Taxonomy
from ..labels.type_names import NamedType
from ..model.typer_model import NO_UPSTREAM, TyperModel, listeners
from ..text.windows import FOUND
from . import extensions, storage, training
from .asked_types import AskedTypes, check_takes_names
from .mentions import MentionStore
from .placement import Pipelines, check_language, check_order, upstream_of
from .prediction import Explanation, Predictor, Task, TypedMention, TypeSystem
from .requirements import note_requirements
from .storage import SavedSettings

# Bounds the memory of the word vectors that the two kinds of score share.
SCORED_AT_ONCE = 256


class TypedDoc(NamedTuple):
    """What `predict` gives `set_annotations` for one Doc."""

    mentions: list[tuple[Span, TypedMention]]
    searched: bool


class FineGrainedTyper(TrainablePipe):
    """Finds the entities of a Doc or takes those that it has, and gives them fine-grained types."""

    model: TyperModel
    types: Sequence[str] | None
    extra_types: Sequence[str] | None

    def __init__(
        self,
        nlp: Language,
        model: TyperModel,
        name: str,
        *,
        spans_key: str | None,
        find: bool | None,
        types: Sequence[str] | None,
        extra_types: Sequence[str] | None,
        fast: bool,
        pool_evidence: bool,
        decoder: Decoder,
        threshold: float | None,
        extension: str,
        n_threads: int | None,
        skip_labels: Collection[str] | None,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(nlp.vocab, model, name)
        self.pipelines = Pipelines([nlp])
        # These stay out of `settings`, which are saved and would override a later config.
        self.spans_key = spans_key
        self.find = find
        self.fast = fast
        self.pool_evidence = pool_evidence
        self.decoder = decoder
        self.threshold = threshold
        self.extension = extension
        self.n_threads = n_threads
        self.skip_labels = skip_labels
        self.scorer = scorer
        # Past `__setattr__`, since `settings` checks the two together.
        self.__dict__.update(types=types, extra_types=extra_types)
        self.settings = SavedSettings()
        if model.start_from is not None:
            self.from_disk(model.start_from)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("types", "extra_types"):
            # First, so that a value that is refused changes nothing.
            lists = {"types": self.types, "extra_types": self.extra_types, name: value}
            self._ask(AskedTypes(self.taxonomy, added=self._asked.added, **lists))
            self._note_in_configs(name, value)
        super().__setattr__(name, value)
        if name == "name":
            # A pipeline names each of its components. That is all that a sourced one is told.
            caller: Any = inspect.currentframe()
            if isinstance(nlp := caller.f_back.f_locals.get("self"), Language):
                self.pipelines.add(nlp)
        elif name == "extension":
            extensions.register(value)
            self._note_in_configs(name, value)
        elif name == "settings":
            self._types = TypeSystem(value)
            self._ask(AskedTypes(self.taxonomy, self.types, self.extra_types, value.added_types))

    def __setstate__(self, state: Any) -> None:
        # A pickled pipeline may wake in a process that has never built a typer.
        super().__setstate__(state)
        extensions.register(self.extension)
        extensions.declare_types(self.labels)

    @property
    def taxonomy(self) -> Taxonomy:
        return self._types.taxonomy

    @property
    def labels(self) -> tuple[str, ...]:
        return self._asked.labels

    @property
    def label_data(self) -> LabelData | None:
        return self.settings.label_data

    @property
    def can_find(self) -> bool:
        return self.model.backend is not None and self.model.backend.has_finder

    @property
    def can_take_names(self) -> bool:
        return self._has_weights and self.model.for_prediction().has_name_classifier

    def add_label(self, label: str) -> int:
        """Add a type by its name, or before training to those that `initialize` finds."""
        named = NamedType.parse(label)
        if not self._has_weights and named.path in self.labels:
            return 0
        if self._has_weights and named not in self._asked:
            check_takes_names(self.model.for_prediction(), self.name)
        return int(self._asked.add(label))

    def predict(self, docs: Iterable[Doc]) -> list[TypedDoc]:
        docs = list(docs)
        if not docs:
            return []
        for nlp in self.pipelines:
            if nlp.vocab is docs[0].vocab:
                check_order(nlp, self)
        predictor = self._predictor(docs, fast=self.fast)
        if self.find and not self.can_find:
            raise FetError(
                f"'{self.name}' was trained without a finder, so it cannot find entities. Leave "
                "`find` out and put an NER before it, or train it with `finder = true`."
            )
        tasks, given = zip(*map(self._store().read, docs), strict=True)
        return [
            TypedDoc([(_span(task.doc, spans, mention), mention) for mention in typed], task.find)
            for task, spans, typed in zip(tasks, given, predictor.predict(tasks), strict=True)
        ]

    def set_annotations(self, docs: Iterable[Doc], predictions: list[TypedDoc]) -> None:
        store = self._store()
        for doc, (mentions, searched) in zip(docs, predictions, strict=True):
            if searched:
                store.write(doc, [span for span, m in mentions if m.row.target.number == FOUND])
            typed = [(span, mention.prediction) for span, mention in mentions]
            spans = {(span.start, span.end): span for span, _ in mentions}
            fullest = [
                m.fullest and (spans.get(m.fullest) or Span(doc, *m.fullest)) for _, m in mentions
            ]
            extensions.write(doc, typed, self.extension, self._asked.inventory, fullest)

    def explain(self, doc: Doc) -> list[Explanation]:
        """Type the Doc, and return the attention behind each span that got types."""
        [typed] = self.predict([doc])
        self.set_annotations([doc], [typed])
        mentions = typed.mentions
        if not typed.searched:
            mentions = sorted(mentions, key=lambda pair: pair[1].row.target.number)
        return [mention.explain(span) for span, mention in mentions if mention.prediction.types]

    def type_gold(self, examples: Iterable[Example]) -> list[list[tuple[Mention, Prediction]]]:
        """Each example's gold mentions, on its predicted Doc, with the types that they get."""
        examples = list(examples)
        docs = [example.predicted for example in examples]
        golds = [training.aligned_mentions(example, self._gold_key) for example in examples]
        tasks = [Task(doc, [m[:2] for m in gold]) for doc, gold in zip(docs, golds, strict=True)]
        results = self._predictor(docs, fast=self.fast).predict(tasks, cache=True)
        numbered = ({m.row.target.number: m.prediction for m in typed} for typed in results)
        return [
            [(mention, predictions.get(i) or no_prediction()) for i, mention in enumerate(gold)]
            for gold, predictions in zip(golds, numbered, strict=True)
        ]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Score types on gold mentions, as the paper does, and any finder on the text alone."""
        examples = list(examples)
        if self.scorer is None:
            return {}
        finds, typed, spans = self.can_find and self.find is not False, [], []
        for batch in minibatch(examples, SCORED_AT_ONCE):
            with self.model.caching():
                typed += [pair for pairs in self.type_gold(batch) for pair in pairs]
                if finds:
                    predictor = self._predictor(fast=self.fast)
                    spans += training.found_spans(predictor, batch, self._gold_key)
        scores = self.scorer((gold.types, predicted.types) for gold, predicted in typed)
        scores = {**scores, **score_spans(spans)} if finds else scores
        prefix = training.gold_key(examples[0], self._gold_key) if examples else GOLD_KEY
        return {f"{prefix}_{name}": value for name, value in scores.items()}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | list[str] | None = None,
    ) -> None:
        """Start a classifier for the types in `labels`, or else for those in the examples.

        With no types at all, a typer that has weights keeps them.
        """
        label_data: Any = labels
        if not isinstance(labels, dict):
            types = [*(() if self._has_weights else self._asked.paths), *(labels or ())]
            label_data = training.count_labels(get_examples(), types, self._gold_key)
        if not label_data["types"]:
            if self._has_weights:
                return
            raise FetError(
                f"'{self.name}' found no gold types in doc.spans['{GOLD_KEY}']. Prepare the data "
                "with `spacy-fet convert`."
            )
        require_torch("Training")
        if nlp is not None and listeners(self.model) and not upstream_of(nlp, self):
            raise FetError(NO_UPSTREAM)
        docs = [example.predicted for example in islice(get_examples(), 10) if len(example)]
        docs = docs or [Doc(self.vocab, words=["a"])]
        earlier = self._predictor(docs, by_name=False) if self._has_weights else None
        self.settings = training.start(self.model, earlier, label_data, docs)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "FineGrainedTyper.update")
        predictor = self._predictor(by_name=False)
        self._asked.forget_vectors()
        if any(len(example.predicted) for example in examples):
            set_dropout_rate(self.model, drop)
            loss = training.backpropagate(self.model, predictor, examples, self._gold_key)
            losses[self.name] += loss
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._to_files(set(exclude)))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        try:
            files: Any = srsly.msgpack_loads(bytes_data)
        except ValueError as error:
            raise FetError(f"The bytes of '{self.name}' are truncated or damaged.") from error
        return self.from_saved(storage.unpack(files.__getitem__, Path(self.name), set(exclude)))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        storage.write_folder(Path(path), self._to_files(set(exclude)))
        note_requirements(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_saved(storage.read_folder(Path(path), set(exclude)))

    def from_saved(self, saved: storage.Saved) -> Self:
        settings = saved.settings or self.settings
        if saved.weights is not None:
            # If the weights fail to load, the typer is left with no types, not with earlier ones.
            self.settings = SavedSettings()
            self.model.from_files(saved.weights)
        self.settings = settings
        return self

    @property
    def _gold_key(self) -> str:
        return extensions.attribute_names(self.extension)[0]

    @property
    def _has_weights(self) -> bool:
        """Settings or weights that were loaded alone may not fit the others."""
        backend = self.model.backend
        return backend is not None and 0 < len(self.taxonomy) == backend.n_types

    def _to_files(self, exclude: Collection[str]) -> dict[str, bytes]:
        backend = self.model.backend if self._has_weights and "model" not in exclude else None
        weights = backend.to_files() if backend else {}
        settings = replace(self.settings, added_types=self._asked.added)
        return storage.pack(None if "cfg" in exclude else settings, weights)

    def _ask(self, asked: AskedTypes) -> None:
        if asked and self._has_weights:
            check_takes_names(self.model.for_prediction(), self.name)
        self._asked = asked
        # Now, since with `n_process` the process that calls `is_a` never predicts.
        extensions.declare_types(asked.labels)

    def _note_in_configs(self, setting: str, value: Any) -> None:
        """`add_pipe` ignores `config` beside `source`, so a sourced typer is set by attribute."""
        for nlp in self.pipelines:
            for own_name in (key for key, pipe in nlp.components if pipe is self):
                nlp.get_pipe_config(own_name)[setting] = value

    def _store(self) -> MentionStore:
        skipped = self.skip_labels
        if skipped is None:
            skipped = self.label_data["skip_labels"] if self.label_data else ()
            skipped = set(skipped) - self._asked.value_labels
        return MentionStore(
            spans_key=self.spans_key,
            find=self.find,
            can_find=self.can_find,
            skip_labels=skipped,
            extension=self.extension,
        )

    def _predictor(
        self, docs: Sequence[Doc] = (), *, fast: bool = False, by_name: bool = True
    ) -> Predictor:
        if not self._has_weights:
            raise FetError(
                f"'{self.name}' has no weights. Load a trained pipeline, call nlp.initialize with "
                "labelled examples, or leave `model` out of the config to get the ready model."
            )
        if docs:
            check_language(self.settings.lang, docs[0])
        backend = self.model.for_prediction()
        if fast and not backend.has_early_exit:
            raise FetError(
                f"'{self.name}' cannot be fast. That takes the ready model's early exit, which "
                "further training drops. Leave `fast` out."
            )
        synonyms = self.settings.synonyms
        return Predictor(
            backend=backend,
            settings=self.settings,
            types=self._types,
            by_name=self._asked.matcher(backend, synonyms, self.n_threads) if by_name else None,
            window=self.model.options.window,
            decoder=self.decoder,
            threshold=self.threshold,
            pool_evidence=self.pool_evidence,
            fast=fast,
            n_threads=self.n_threads,
        )


def _span(doc: Doc, given: Sequence[Span], mention: TypedMention) -> Span:
    """A span that was found is labelled with its type."""
    target = mention.row.target
    if target.number == FOUND:
        return Span(doc, *target.offsets, label=mention.prediction.best or "")
    return given[target.number]
