"""The ready model's types, and the nouns that stand for them."""

from collections import Counter
from functools import cache
from pathlib import Path

from spacy_fet.labels.taxonomy import lineage, with_parents
from spacy_fet.ready.inventory import ready_types

WRITTEN = Path(__file__).with_name("written")

DESCRIPTIONS = {path: entry.description for path, entry in sorted(ready_types().items())}
TYPES = tuple(DESCRIPTIONS)
NO_TYPE = ""  # The empty path, which dates and amounts get.
PATHS = (*TYPES, NO_TYPE)
PATH_OF = {path.rpartition("/")[2]: path for path in TYPES}

Paths = tuple[str, ...]


@cache
def exactly(names: str) -> Paths:
    """The types with these last parts, which are separated by spaces."""
    return tuple(PATH_OF[name] for name in names.split())


@cache
def under(names: str) -> Paths:
    """The same, with all the types below them."""
    return tuple(path for top in exactly(names) for path in TYPES if top in lineage(path))


# Entities even in lower case. Any other lower-case mention is a term.
LOWER_CASE_TYPES = under("disease chemical biology medical language currency degree")
PEOPLE = under("person")
THINGS = under("other art building event location organization product")

FEWNERD_MAP = Path(__file__).parents[1] / "fewnerd_types.tsv"
FEWNERD_TYPES = frozenset(FEWNERD_MAP.read_text("utf-8").split()[1::2])
# The inventory of the first ready model, which this one starts from.
FIRST_TYPES = frozenset(with_parents([*FEWNERD_TYPES, *exactly("city country state")]))


def nearest(path: str, coarser: frozenset[str]) -> str:
    """The path itself or its nearest parent, in a coarser inventory."""
    return next((step for step in reversed(lineage(path)) if step in coarser), NO_TYPE)


def contradicts(noun: str, paths: Paths) -> bool:
    """Whether the noun stands for a type that is neither above nor below any of these."""
    own = types_by_noun().get(noun)
    return bool(own and paths) and not any(own in lineage(p) or p in lineage(own) for p in paths)


def read_lists(pattern: str) -> list[list[list[str]]]:
    """The lines of the written lists, whose fields are split by `|` and their items by `;`."""
    return [
        [[item.strip() for item in field.split(";") if item.strip()] for field in line.split("|")]
        for path in sorted(WRITTEN.glob(pattern))
        for line in path.read_text("utf-8").splitlines()
    ]


@cache
def synonyms(path: str) -> tuple[str, ...]:
    """The names that are true of everything of this type."""
    steps = (path,) if path == PATH_OF["nationality"] else lineage(path)
    rows = (row for row in read_lists("nouns.txt") if PATH_OF[row[0][0]] in steps and row[1])
    return tuple(name for [last], names, _ in rows for name in (last.replace("_", " "), *names))


def own_synonyms() -> dict[str, list[str]]:
    """Each type's synonyms that are no other type's."""
    rows = {PATH_OF[last]: names for [last], names, _ in read_lists("nouns.txt")}
    uses = Counter(name for names in rows.values() for name in names)
    return {path: [name for name in names if uses[name] == 1] for path, names in rows.items()}


@cache
def types_by_noun() -> dict[str, str]:
    """`footballer` gives `/person/athlete`."""
    rows = read_lists("nouns.txt")
    general = {noun: PATH_OF[last] for [last], nouns, _ in reversed(rows) for noun in nouns}
    return general | {noun: PATH_OF[last] for [last], _, nouns in rows for noun in nouns}
