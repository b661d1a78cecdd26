"""The figures of the model card."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Span

from spacy_fet.corpus import Record, join_documents, read_records
from spacy_fet.evaluation import Outcome, evaluate_records
from spacy_fet.labels.gold import Mention
from spacy_fet.labels.taxonomy import with_parents
from spacy_fet.pipeline.loading import find_typer, load_pipeline
from spacy_fet.text.english import bare_name

from ..results.tables import write_table
from ..script import run
from .inventory import FEWNERD_TYPES, FIRST_TYPES, WRITTEN, nearest
from .passages.fewnerd import read_fewnerd
from .passages.markup import read_marked
from .span_methods import METHODS, span_scores

Figures = Iterator[tuple[str, float]]

INVENTORY = frozenset(with_parents(FEWNERD_TYPES))
STUDIED_ARTICLES = 4  # The errors in every fourth article of BBN led to changes in the data.
BBN_PLACES = {
    "/GPE/CITY": "/location/gpe/city",
    "/GPE/COUNTRY": "/location/gpe/country",
    "/GPE/STATE_PROVINCE": "/location/gpe/state",
}
BBN_TOP_LEVEL = {
    "/PERSON": "/person",
    "/ORGANIZATION": "/organization",
    "/GPE": "/location",
    "/LOCATION": "/location",
}


def with_affixes(record: Record) -> Record:
    """Take a neighbouring `the` or `'s` into each mention, as spaCy's NER does."""
    words = [word.lower() for word in record.words]
    mentions = [
        Mention(start - (words[:start][-1:] == ["the"]), end + (words[end:][:1] == ["'s"]), types)
        for start, end, types in record.mentions
    ]
    return replace(record, mentions=mentions)


def calibration_error(outcomes: list[Outcome], n_bins: int = 15) -> float:
    """Of the most specific type's score, as far down as the gold types go."""
    typed = [(o.prediction.best, o) for o in outcomes if o.prediction.best]
    scores = np.array([outcome.prediction.scores[path] for path, outcome in typed])
    right = np.array([path in outcome.gold for path, outcome in typed])
    bins = (scores * n_bins).astype(int).clip(max=n_bins - 1)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(typed))


def share_right(outcomes: list[Outcome], wanted: dict[str, str]) -> float:
    """Over the mentions with one of these gold types, how many got its counterpart."""
    counterparts = (({wanted[t] for t in o.gold if t in wanted}, o) for o in outcomes)
    return float(np.mean([bool(ts & set(o.prediction.types)) for ts, o in counterparts if ts]))


def from_text(nlp: Language, fewnerd: list[Record], assets: Path) -> Figures:
    scores = evaluate_records(nlp, fewnerd, find=True).within(INVENTORY).scores()
    yield "Few-NERD, span F1", scores["span_f"]
    yield "Few-NERD, typed F1", scores["typed_f"]
    for name, method in METHODS.items():
        documents = list(span_scores(nlp, method, assets))
        yield f"{name}, span F1", sum(documents, PRFScore()).fscore
        if name == "BBN news":
            del documents[::STUDIED_ARTICLES]
            yield "The same without the articles that we studied", sum(documents, PRFScore()).fscore
    yield from modern(nlp)


def modern(nlp: Language) -> Figures:
    """A mention is found if its bare name is, to the character."""
    pairs: list[tuple[str, str]] = []
    n_found = 0
    for text, mentions in read_marked(WRITTEN / "dev.txt"):
        found = {_bare(ent): ent._.fine_type for ent in nlp(text).ents if ent._.fine_type}
        n_found += len(found)
        pairs += [(m.paths[0], found.get((m.start, m.end), "")) for m in mentions]
    n_hits = sum(bool(predicted) for _, predicted in pairs)
    yield "Modern texts, span F1", 2 * n_hits / (n_found + len(pairs))
    coarse = [nearest(gold, FIRST_TYPES) == nearest(ours, FIRST_TYPES) for gold, ours in pairs]
    yield "Modern texts, found and right at the first model's 70 types", float(np.mean(coarse))
    yield "Modern texts, found and right at all types", float(np.mean([a == b for a, b in pairs]))
    new = [gold == ours for gold, ours in pairs if gold not in FIRST_TYPES]
    yield "Modern texts, mentions of a new type that get it", float(np.mean(new))


def on_given_spans(nlp: Language, fewnerd: list[Record], assets: Path) -> Figures:
    plain = evaluate_records(nlp, fewnerd).within(INVENTORY)
    for name, key in {"strict": "acc", "macro F1": "macro_f", "micro F1": "micro_f"}.items():
        yield f"Few-NERD, {name}", plain.scores()[key]
    variants = {
        "lower-cased": [replace(r, words=[w.lower() for w in r.words]) for r in fewnerd],
        "with a neighbouring `the` or `'s` in the mention": map(with_affixes, fewnerd),
    }
    for name, variant in variants.items():
        yield f"Strict, {name}", evaluate_records(nlp, variant).within(INVENTORY).scores()["acc"]
    yield "Calibration error, in points", calibration_error(plain.outcomes)
    news = evaluate_records(nlp, join_documents(read_records(assets / "bbn/test.json"))).outcomes
    yield "BBN: city, country or state", share_right(news, BBN_PLACES)
    yield "BBN: person, organization or place", share_right(news, BBN_TOP_LEVEL)


def _bare(ent: Span) -> tuple[int, int]:
    start, end = bare_name([token.text for token in ent], 0, len(ent))
    return ent[start:end].start_char, ent[start:end].end_char


def main(
    assets: Path, split: str = "test", ner: str = "en_core_web_sm", model: str | None = None
) -> None:
    """Write the model card's two tables. MODEL is a pipeline to measure in place of it."""
    path = assets / f"fewnerd/{split}.txt"
    fewnerd = [replace(record, complete=True) for record in read_fewnerd(path)]
    default, fast = load_pipeline(model), load_pipeline(model)
    find_typer(fast).fast = True
    behind_ner = spacy.load(ner, enable=["ner"])
    behind_ner.add_pipe(find_typer(default).name, source=load_pipeline(model))
    pipelines = {"Default": default, "`fast`": fast, "Behind `en_core_web_sm`": behind_ner}
    for name, header, figures, columns in [
        ("ready-from-text", "From the text alone", from_text, list(pipelines)),
        ("ready-given-spans", "On given spans", on_given_spans, list(pipelines)[:2]),
    ]:
        data = {column: dict(figures(pipelines[column], fewnerd, assets)) for column in columns}
        rows = [[row, *(f"{100 * data[c][row]:.1f}" for c in columns)] for row in data["Default"]]
        write_table(name, data, [header, *columns], rows)


if __name__ == "__main__":
    run(main)
