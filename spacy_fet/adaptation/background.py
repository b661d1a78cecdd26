"""Examples of what the user's types are not.

Users mark what they want, and a typer that has seen nothing else gives those types to everything.
So `adapt` adds model-written sentences that hold all the ready types, and the entities that the
ready model finds among the user's unmarked words.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus import Record, count_mentions, read_records
from ..errors import FetError
from ..evaluation import asking_for, evaluate_records
from ..labels.decoding import Prediction
from ..labels.gold import NO_TYPE, Mention
from ..labels.taxonomy import lineage, most_specific
from ..labels.type_names import NamedType
from ..pipeline.loading import find_typer, load_pipeline
from ..text.windows import Offsets

SENTENCES = Path(__file__).with_name("background.txt")
TERM = "/term"  # Its label for a concept, which has no ready type.
# The ready model reads this many of the user's records.
MAX_READ = 500
# The probability by name from which a mention may be of one of the user's types: in the written
# sentences, in text that leaves some such mentions unmarked, and in text that marks them all.
FITS, DOUBT, OVERSIGHT = 0.65, 0.3, 0.94
# Text leaves some unmarked if its marked names stand unmarked this often for each mention.
UNMARKED_REPEATS = 0.04
# A name describes its type if it fits this share of the type's examples.
DESCRIBES = 0.7
# A type may cover any ready type that this share of its examples have, unless one child of that
# type takes most of them. Where the name describes the type it takes more, since a few odd ready
# types are then mistakes, as when a poem is taken for the person that it is named after.
COVERS, COVERS_IF_DESCRIBED, MOST = 0.1, 0.3, 0.8


def add_background(
    records: list[Record], types: Collection[str], *, extend: bool
) -> tuple[list[Record], list[Record]]:
    """The user's records with more mentions, and further records.

    With `extend` the added mentions have their ready types, and otherwise no type. One that may
    well be of the user's types is not added, so that nothing is taught about it.
    """
    nlp = load_pipeline(None)
    typer = find_typer(nlp)
    if not (typer.can_find and typer.can_take_names):
        return records, []
    rows = random.Random(0).sample(range(len(records)), min(len(records), MAX_READ))
    read = [records[row] for row in rows]
    judge = _Judge(nlp, set(types) - set(typer.labels if extend else ()), extend)
    covered, covered_by_vague_names = judge.covered(read)
    found = judge.unmarked(read)
    if _marks_every_repeat(read):
        found = judge.others(found, OVERSIGHT, set())
    else:
        found = judge.others(found, DOUBT, covered)
    records = list(records)
    for row, more in zip(rows, found, strict=True):
        records[row] = replace(records[row], mentions=sorted(records[row].mentions + more.mentions))
    written = list(read_records(SENTENCES, format="brackets", complete=True))
    written = judge.others(written, FITS, set() if extend else covered_by_vague_names)
    return records, [record for record in written if record.mentions]


class _Judge:
    """Asks the ready model which mentions may be of the user's types."""

    def __init__(self, nlp: Language, types: set[str], extend: bool) -> None:
        self._nlp, self._types, self._extend = nlp, types, extend

    def covered(self, records: list[Record]) -> tuple[set[str], set[str]]:
        """The ready types that the user's may cover, and those of them that names do not tell."""
        mentions = [(record.words, mention) for record in records for mention in record.mentions]
        ready, named = self._predict(records), self._by_name(records, DOUBT)
        examples, n_fitting = defaultdict(list), Counter[str]()
        for (words, (start, end, types)), own, fitting in zip(mentions, ready, named, strict=True):
            is_lower = "".join(words[start:end]).islower()
            for path in self._types.intersection(most_specific(types)):
                examples[path].append((*lineage(own.best or ""), *[TERM] * is_lower))
                n_fitting[path] += not fitting.isdisjoint(lineage(path))
        vague = {p for p, found in examples.items() if n_fitting[p] < DESCRIBES * len(found)}
        covered = {
            path: _common(found, COVERS if path in vague else COVERS_IF_DESCRIBED)
            for path, found in examples.items()
        }
        return set().union(*covered.values()), set().union(*map(covered.__getitem__, vague))

    def unmarked(self, records: list[Record]) -> list[Record]:
        """Each record with the entities and terms that it does not mark, in place of its own."""
        entities = self._find(records)
        with self._asking(threshold=0):
            with_terms = self._find(records)
        unmarked = []
        for record, typed, spans in zip(records, entities, with_terms, strict=True):
            marked = {i for start, end, _ in record.mentions for i in range(start, end)}
            mentions = [
                Mention(*span, lineage(typed.get(span, TERM)))
                for span in spans | typed
                if marked.isdisjoint(range(*span))
            ]
            unmarked.append(replace(record, mentions=mentions))
        return unmarked

    def others(self, records: list[Record], threshold: float, covered: set[str]) -> list[Record]:
        """The records with only those mentions that are not of the user's types."""
        fitting, others = iter(self._by_name(records, threshold)), []
        for record in records:
            kept = [
                m if self._extend and TERM not in m.types else m._replace(types=(NO_TYPE,))
                for m in record.mentions
                if not next(fitting) and covered.isdisjoint(m.types)
            ]
            complete = record.complete and len(kept) == len(record.mentions)
            others.append(replace(record, mentions=kept, complete=complete))
        return others

    def _find(self, records: list[Record]) -> list[dict[Offsets, str]]:
        docs = self._nlp.pipe(Doc(self._nlp.vocab, [] if r.complete else r.words) for r in records)
        return [{(ent.start, ent.end): ent.label_ for ent in doc.ents} for doc in docs]

    def _by_name(self, records: list[Record], threshold: float) -> list[set[str]]:
        with self._asking(threshold):
            return [self._types.intersection(p.types) for p in self._predict(records)]

    def _predict(self, records: list[Record]) -> list[Prediction]:
        if not count_mentions(records):
            return []
        return [outcome.prediction for outcome in evaluate_records(self._nlp, records).outcomes]

    @contextmanager
    def _asking(self, threshold: float) -> Iterator[None]:
        """For all of the user's types that are above the threshold."""
        typer = find_typer(self._nlp)
        with asking_for(self._nlp, _as_names(self._types) or None):
            typer.decoder, typer.threshold = "paper", threshold
            yield
        typer.decoder, typer.threshold = "hierarchy", None


def _marks_every_repeat(records: list[Record]) -> bool:
    names = {tuple(r.words[start:end]) for r in records for start, end, _ in r.mentions}
    lengths, n_unmarked = set(map(len, names)), 0
    for words, mentions, _ in records:
        marked = {i for start, end, _ in mentions for i in range(start, end)}
        starts = (i for i in range(len(words)) if i not in marked)
        n_unmarked += sum(any(tuple(words[i : i + n]) in names for n in lengths) for i in starts)
    return n_unmarked <= UNMARKED_REPEATS * count_mentions(records)


def _as_names(types: Iterable[str]) -> list[str]:
    """Labelled data may have types that cannot be asked for, such as `?`, or two spellings."""
    names = {}
    for path in sorted(types):
        with suppress(FetError):
            names[NamedType.parse(path).key] = path
    return list(names.values())


def _common(examples: Sequence[Sequence[str]], share: float) -> set[str]:
    counts = Counter(path for paths in examples for path in paths)
    narrowed = {
        parent
        for path, n in counts.items()
        for parent in lineage(path)[-2:-1]
        if n >= MOST * counts[parent]
    }
    return {path for path, n in counts.items() if n >= share * len(examples)} - narrowed
