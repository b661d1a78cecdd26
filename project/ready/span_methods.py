"""How found spans are scored on corpora whose conventions are not ours.

A span counts by its bare name, without `the` or `'s`. Found spans of a kind that the corpus does
not mark are left out: by our type for our finder, and by its label for an NER.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span

from spacy_fet.corpus import Record, join_documents, read_records
from spacy_fet.text.english import bare_name

from .inventory import TYPES, Paths, exactly, under

_NAMES = "PERSON ORG GPE LOC FAC PRODUCT WORK_OF_ART"


class Method(NamedTuple):
    file: str
    unmarked_types: Paths
    marked_labels: str
    # BBN also marks common nouns, such as `oil` and `cattle`, which are no names.
    needs_capital: bool = False


def _all_but(paths: Paths) -> Paths:
    return tuple(path for path in TYPES if path not in paths)


METHODS = {
    "BBN news": Method(
        "bbn/test.json",
        exactly("nationality currency degree"),
        f"{_NAMES} EVENT LAW LANGUAGE",
        needs_capital=True,
    ),
    "WNUT-17 dev": Method("domains/wnut17/dev.txt.gz", under("nationality event other"), _NAMES),
    "BC5CDR dev": Method(
        "domains/bc5cdr/dev.txt.gz",
        _all_but(exactly("chemical drug disease")),
        f"{_NAMES} EVENT LAW LANGUAGE NORP",
    ),
}


def span_scores(nlp: Language, method: Method, assets: Path) -> Iterator[PRFScore]:
    """Each document's. Sentences are joined where the file says which belong together."""
    records: list[Record] = list(join_documents(read_records(assets / method.file)))
    labels = method.marked_labels.split()

    def is_marked(span: Span) -> bool:
        label = span.label_
        return label not in method.unmarked_types if label in TYPES else label in labels

    def counted(words: list[str], spans: Iterable[tuple[int, int]]) -> set[tuple[int, int]]:
        names = {bare_name(words, start, end) for start, end in spans}
        return {
            (s, e) for s, e in names if not (method.needs_capital and "".join(words[s:e]).islower())
        }

    docs = nlp.pipe(Doc(nlp.vocab, record.words) for record in records)
    for record, doc in zip(records, docs, strict=True):
        found = ((ent.start, ent.end) for ent in doc.ents if is_marked(ent))
        gold = (mention[:2] for mention in record.mentions)
        score = PRFScore()
        score.score_set(counted(record.words, found), counted(record.words, gold))
        yield score
