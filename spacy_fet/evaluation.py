"""A typer's scores on a labelled file: on its gold mentions, or from its words alone."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple, Unpack

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from .corpus import ReadOptions, Record, Summary, read_records, to_doc
from .errors import FetError
from .labels.decoding import Prediction
from .labels.gold import Mention, gold_mentions, is_complete
from .labels.scoring import score_types
from .labels.span_scoring import gold_types_by_span, score_spans
from .labels.taxonomy import lineage, most_specific
from .pipeline import extensions
from .pipeline.component import FineGrainedTyper
from .pipeline.loading import PipelineSource, find_typer, load_pipeline
from .pipeline.placement import upstream_of

N_CONFUSIONS = 10

Typed = list[tuple[Mention, Prediction]]


class Outcome(NamedTuple):
    """A span, by its character offsets in `text`, and what the typer made of it.

    Where the typer finds the spans, one that it missed has no predicted types, and one that it
    made up has no gold types.
    """

    text: str
    start: int
    end: int
    gold: tuple[str, ...]
    prediction: Prediction


@dataclass(frozen=True)
class Evaluation:
    outcomes: list[Outcome]
    known_types: frozenset[str]
    words_per_second: float
    remarks: list[str]  # On what was left out of the scores.
    found: bool = False  # Whether the pipeline had to find the spans.

    def within(self, inventory: Collection[str]) -> Evaluation:
        """Count each type as its nearest parent in the inventory, which holds all its parents."""
        outcomes = (_within(inventory, outcome) for outcome in self.outcomes)
        kept = [o for o in outcomes if o.gold or o.prediction.types]
        return replace(self, outcomes=kept, remarks=list(self.remarks))

    def scores(self, max_depth: int | None = None) -> dict[str, Any]:
        """The metrics over all spans, counting only types down to `max_depth` if given."""
        if max_depth:
            types = self.known_types.union(*{outcome.gold for outcome in self.outcomes})
            return self.within(_down_to(max_depth, types)).scores()
        pairs = [(o.gold, o.prediction.types) for o in self.outcomes]
        scores = score_types(pairs)
        if self.found:
            return score_spans(pairs) | {key: scores[key] for key in ("micro_f", "per_type")}
        return scores

    def errors(self) -> list[Outcome]:
        return [o for o in self.outcomes if set(o.gold) != set(o.prediction.types)]

    def report(self) -> dict[str, Any]:
        """Everything but the single mentions, ready for JSON."""
        scores = self.scores()
        support = Counter(path for outcome in self.outcomes for path in outcome.gold)
        deepest = max(len(lineage(path)) for path in scores["per_type"])
        confusions = Counter(
            (tuple(most_specific(o.gold)), tuple(most_specific(o.prediction.types)))
            for o in self.errors()
        )
        return {
            "mentions": sum(bool(outcome.gold) for outcome in self.outcomes),
            **scores,
            "per_type": {t: prf | {"gold": support[t]} for t, prf in scores["per_type"].items()},
            "per_depth": {
                depth: {k: v for k, v in self.scores(depth).items() if k != "per_type"}
                for depth in range(1, deepest + 1)
            },
            "confusions": [
                {"gold": gold, "predicted": predicted, "count": count}
                for (gold, predicted), count in confusions.most_common(N_CONFUSIONS)
            ],
            "unknown_types": {t: n for t, n in support.most_common() if t not in self.known_types},
            "words_per_second": self.words_per_second,
        }


def evaluate(
    data: Path | str,
    model: PipelineSource = None,
    *,
    find: bool = False,
    by_name: bool = False,
    **options: Unpack[ReadOptions],
) -> Evaluation:
    """Score a pipeline's typer, or the ready model, on any file that `convert` reads.

    With `find` the pipeline gets the words alone, and must find the mentions too. With
    `by_name` the typer is asked for the data's own types.
    """
    nlp = load_pipeline(model)
    summary = Summary()
    records = read_records(data, lang=nlp.vocab.lang, summary=summary, **options)
    if by_name:
        held = list(records)
        with asking_for(nlp, sorted(summary.types)):
            evaluation = evaluate_records(nlp, held, find=find)
    else:
        evaluation = evaluate_records(nlp, records, find=find)
    evaluation.remarks.extend(summary.remarks())
    # Data that never names a type, or a whole level, cannot say whether that is right.
    depth = max(len(lineage(path)) for path in summary.types)
    if options.get("types"):
        inventory = set(summary.types)
        remark = "Types outside the inventory counted as their nearest parent in it."
    else:
        inventory = {*summary.types, *_down_to(depth, evaluation.known_types)}
        remark = f"The data's types end at depth {depth}, so the model's were cut."
    if not evaluation.known_types <= inventory:
        evaluation = evaluation.within(inventory)
        evaluation.remarks.append(remark)
    return evaluation


@contextmanager
def asking_for(nlp: Language, types: Sequence[str] | None) -> Iterator[None]:
    """The pipeline's typer gives these types alone, and afterwards what it gave before."""
    typer = find_typer(nlp)
    before = typer.types, typer.extra_types
    try:
        typer.extra_types, typer.types = None, types
        yield
    finally:
        typer.types, typer.extra_types = before


def evaluate_records(nlp: Language, records: Iterable[Record], *, find: bool = False) -> Evaluation:
    typer = find_typer(nlp)
    if find and not _sets_spans(nlp, typer) and not (typer.can_find and typer.find is not False):
        raise FetError(
            "Nothing in the pipeline finds entities. Leave out --find, or train a typer with "
            "`finder = true`."
        )
    outcomes: list[Outcome] = []
    n_words = n_unjudged = 0
    seconds = 0.0
    for references in minibatch((to_doc(nlp.vocab, record) for record in records), 256):
        started = perf_counter()
        predictions = (_find if find else _type_gold)(nlp, references)
        seconds += perf_counter() - started
        n_words += sum(map(len, references))
        for doc, typed in zip(references, predictions, strict=True):
            if find:
                n_found, typed = len(typed), _judged(doc, dict(typed))
                n_unjudged += n_found - sum(bool(prediction.types) for _, prediction in typed)
            outcomes.extend(_outcomes(doc, typed))
    if not any(outcome.gold for outcome in outcomes):
        raise FetError("The data holds no usable mention.")
    evaluation = Evaluation(outcomes, frozenset(typer.labels), n_words / seconds, [], find)
    if n_unjudged:
        evaluation.remarks.append(
            f"The data may not mark every entity, so {n_unjudged:,} found spans that touch no gold "
            "mention were not counted, and the precision is an upper bound. If it marks them all, "
            "pass --complete."
        )
    return evaluation


def _sets_spans(nlp: Language, typer: FineGrainedTyper) -> bool:
    others = (name for name, pipe in nlp.pipeline if pipe is not typer)
    # A component of the user's own need not declare what it assigns.
    assigned = (nlp.get_pipe_meta(name).assigns or ["doc.ents"] for name in others)
    return any("doc.ents" in names or "doc.spans" in names for names in assigned)


def _type_gold(nlp: Language, references: list[Doc]) -> list[Typed]:
    typer = find_typer(nlp)
    docs: Iterable[Doc] = [reference.copy() for reference in references]
    for name in upstream_of(nlp, typer):
        docs = nlp.get_pipe(name).pipe(docs)  # type: ignore[attr-defined]
    return typer.type_gold(list(map(Example, docs, references, strict=True)))


def _find(nlp: Language, references: list[Doc]) -> list[Typed]:
    """The whole pipeline's typed spans. They have no gold types yet."""
    typer = find_typer(nlp)
    bare = (
        Doc(nlp.vocab, [token.text for token in doc], [bool(token.whitespace_) for token in doc])
        for doc in references
    )
    found = []
    for reference, doc in zip(references, nlp.pipe(bare), strict=True):
        spans = doc.ents if typer.spans_key is None else doc.spans.get(typer.spans_key, ())
        typed = {}
        for span in spans:
            # By characters, since a component may have merged tokens.
            same = reference.char_span(span.start_char, span.end_char, alignment_mode="expand")
            if same and (prediction := extensions.read(span, typer.extension)).types:
                typed[Mention(same.start, same.end, ())] = prediction
        found.append(list(typed.items()))
    return found


def _judged(reference: Doc, found: dict[Mention, Prediction]) -> Typed:
    spans = (mention[:2] for mention in found)
    gold = gold_types_by_span(gold_mentions(reference), spans, complete=is_complete(reference))
    return [
        (Mention(*span, types), found.get(Mention(*span, ())) or Prediction([], None, {}))
        for span, types in gold.items()
    ]


def _outcomes(doc: Doc, typed: Typed) -> Iterator[Outcome]:
    text = doc.text
    for gold, prediction in typed:
        span = doc[gold.start : gold.end]
        yield Outcome(text, span.start_char, span.end_char, gold.types, prediction)


def _down_to(depth: int, paths: Iterable[str]) -> set[str]:
    return {path for path in paths if len(lineage(path)) <= depth}


def _within(inventory: Collection[str], outcome: Outcome) -> Outcome:
    def listed(paths: Iterable[str]) -> list[str]:
        return [path for path in paths if path in inventory]

    types, best, scores = outcome.prediction
    best_path = listed(lineage(best or ""))
    prediction = Prediction(listed(types), best_path[-1] if best_path else None, scores)
    return outcome._replace(gold=tuple(listed(outcome.gold)), prediction=prediction)
