"""What the component does with Examples: count their types, start on them, and learn."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..labels.gold import GOLD_KEY, NO_TYPE, Mention, gold_mentions, is_complete
from ..labels.label_data import LabelCounter, LabelData, merge_labels, type_counts
from ..labels.probabilities import has_single_paths
from ..labels.span_scoring import gold_types_by_span
from ..labels.tags import allowed_tags
from ..labels.taxonomy import Taxonomy
from ..labels.type_names import NamedType
from ..labels.warm_start import WarmStart
from ..model.typer_model import Batch, Logits, TyperModel, listeners
from ..text.english import latin_majority
from ..text.windows import Offsets
from .asked_types import encode_types
from .prediction import Predictor, Task, TypeSystem
from .storage import SavedSettings


def gold_key(example: Example, own_key: str) -> str:
    """A second typer reads a span group named after its attribute, if there is one."""
    return own_key if own_key in example.reference.spans else GOLD_KEY


def aligned_mentions(example: Example, own_key: str) -> list[Mention]:
    """Where the two tokenizations differ, a mention takes every token that it touches."""
    mentions = gold_mentions(example.reference, gold_key(example, own_key))
    if np.array_equal(example.predicted.to_array("ORTH"), example.reference.to_array("ORTH")):
        return mentions
    aligned = []
    for start, end, types in mentions:
        tokens = example.alignment.y2x[start:end].ravel().tolist()
        aligned.append(Mention(min(tokens, default=0), max(tokens, default=-1) + 1, types))
    return aligned


def marks_every_entity(example: Example, own_key: str) -> bool:
    return is_complete(example.reference, gold_key(example, own_key))


def count_labels(examples: Iterable[Example], types: Iterable[str], own_key: str) -> LabelData:
    counter = LabelCounter(types)
    for example in examples:
        mentions = gold_mentions(example.reference, gold_key(example, own_key))
        counter.add([token.text for token in example.reference], mentions)
    return counter.label_data()


def start(
    model: TyperModel, earlier: Predictor | None, labels: LabelData, docs: Sequence[Doc]
) -> SavedSettings:
    """Give the model a classifier for new types, and return the settings that go with it.

    `earlier` predicts with the weights that the model has, if it has any.
    """
    options, vocab = model.options, docs[0].vocab
    settings = earlier.settings if earlier else SavedSettings()
    single_path, shared_window = options.single_path, options.shared_window
    if options.extend and settings.label_data:
        labels, single_path = merge_labels(settings.label_data, labels), settings.single_path
    taxonomy = Taxonomy(labels["types"])
    warm = None if earlier is None or listeners(model) else _warm_start(earlier, taxonomy)
    # English is the default of many a config, so the text must bear it out.
    is_mislabelled = vocab.lang == "en" and latin_majority(doc.text for doc in docs) < 0
    settings = replace(
        settings,
        label_data=labels,
        single_path=has_single_paths(labels, taxonomy) if single_path is None else single_path,
        lang=None if is_mislabelled else vocab.lang,
        shared_window=settings.shared_window if shared_window is None else shared_window,
        types_by_label={
            label: kept
            for label, types in settings.types_by_label.items()
            if (kept := [path for path in types if path in taxonomy.index])
        },
        added_types=[],
        reads_as_format_1=False,
        seen_names=settings.seen_names if options.extend else None,
    )
    shares = (type_counts(labels, taxonomy.types) + 1) / (labels["n_mentions"] + 2)
    bias = TypeSystem(settings).probabilities.prior_logits(shares)
    model.to_torch(keep_early_exit=options.extend).start(docs, labels, bias, warm)
    return settings


def backpropagate(
    model: TyperModel, predictor: Predictor, examples: Sequence[Example], own_key: str
) -> float:
    """Add the examples' gradients to the model's, and return their loss."""
    docs = [example.predicted for example in examples]
    mentions = [aligned_mentions(example, own_key) for example in examples]
    offsets = [[(start, end) for start, end, _ in golds] for golds in mentions]
    # Text without mentions teaches only a finder, and only if it is known to have none.
    has_finder = predictor.backend.has_finder
    complete = [has_finder and marks_every_entity(example, own_key) for example in examples]
    windows = list(predictor.planner.plan(docs, offsets, complete))
    if model.is_int8 and not windows:
        return 0.0
    logits, backprop = model.begin_update(Batch(docs, windows))
    from ..model.losses import tag_loss, type_loss

    types, to_numpy = predictor.types, model.ops.to_numpy
    labels = [mentions[w.doc][target.number].types for w in windows for target in w.targets]
    gold, has_none = types.taxonomy.indicate(labels), np.array([NO_TYPE in t for t in labels], bool)
    names = [w.words[target.start : target.end] for w in windows for target in w.targets]
    type_logits = types.with_seen_names(to_numpy(logits.types), names)
    loss, d_types = type_loss(type_logits, gold, has_none, types.probabilities)
    finder_loss, d_tags = 0.0, None
    if logits.tags is not None:
        tags = to_numpy(logits.tags)
        entities = list(map(_entities, docs, mentions, strict=True))
        finder_loss, d_tags = tag_loss(tags, allowed_tags(docs, entities, complete, windows, tags))
    backprop(Logits(d_types, d_tags))  # type: ignore[arg-type]
    return loss + finder_loss


def found_spans(
    predictor: Predictor, examples: Sequence[Example], own_key: str
) -> list[tuple[Collection[str], Collection[str]]]:
    """The gold and the predicted types of each span that is gold or found. It finds in the text
    alone, whatever entities the pipeline has given it."""
    tasks = [Task(example.predicted, (), find=True) for example in examples]
    pairs: list[tuple[Collection[str], Collection[str]]] = []
    for example, typed in zip(examples, predictor.predict(tasks, cache=True), strict=True):
        found = {mention.row.target.offsets: mention.prediction.types for mention in typed}
        gold, complete = aligned_mentions(example, own_key), marks_every_entity(example, own_key)
        judged = gold_types_by_span(gold, found, complete=complete)
        pairs += [(types, found.get(span, ())) for span, types in judged.items()]
    return pairs


def _entities(doc: Doc, mentions: Iterable[Mention]) -> list[Offsets]:
    """A concept in lower case that is of no type is nothing for the finder to learn."""
    return [
        m[:2] for m in mentions if not (NO_TYPE in m.types and doc[m.start : m.end].text.islower())
    ]


def _warm_start(earlier: Predictor, taxonomy: Taxonomy) -> WarmStart:
    known, backend = earlier.types.taxonomy, earlier.backend
    named = None
    if backend.has_name_classifier:
        named = encode_types(backend, list(map(NamedType, taxonomy.types)), earlier.n_threads)
    return WarmStart(taxonomy, known, named)
