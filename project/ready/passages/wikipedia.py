"""Wikipedia's leads and news, labelled by the names that the lexicon finds in them."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy.lang.en.stop_words import STOP_WORDS

from spacy_fet.text.words import clean_words

from ..inventory import LOWER_CASE_TYPES, PEOPLE
from ..knowledge.entries import Entry
from ..knowledge.lexicon import Lexicon
from ..teacher.ner import NEWS, Guess
from ..texts import rows, split
from . import doubts
from .fewnerd import with_guesses
from .passage import ENTITY, TERM, Mention, Passage, Sentence

MAX_LEAD_WORDS = 80
LEADS_PER_KIND = 20
MENTIONS_PER_NAME = 3
MENTIONS_PER_KIND = 500
WORDS_PER_MENTION = 28  # A sentence with fewer new mentions than this is not worth its length.
FREQUENT = 40


def leads(lexicon: Lexicon) -> Iterator[Passage]:
    """The opening sentences of all vital articles, and of a few leads of each kind."""
    taken: Counter[str] = Counter()
    for row, subject in zip(lexicon.leads, lexicon.subjects, strict=True):
        kind = subject.kinds[-1] if subject and subject.kinds else None
        if "description" in row or (kind and taken[kind] < LEADS_PER_KIND):
            taken[kind or ""] += 1
            passage, n_words = [], 0
            for words in _sentences(row):
                if n_words < MAX_LEAD_WORDS:
                    passage.append(labelled(words, lexicon, subject))
                    n_words += len(words)
            yield passage


def mentions(lexicon: Lexicon) -> Iterator[Passage]:
    """Sentences that mention another article's subject, favouring rare names and kinds."""
    names: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    order = random.Random(0).sample(range(len(lexicon.leads)), len(lexicon.leads))
    for row, subject in ((lexicon.leads[i], lexicon.subjects[i]) for i in order):
        for words in list(_sentences(row))[1:]:
            fresh = [
                entry
                for _, _, entry in _matches(words, lexicon)
                if entry.kinds
                and not (subject and entry.name == subject.name)
                and names[entry.name] < (MENTIONS_PER_NAME if entry.well_known else 1)
                and kinds[entry.kinds[-1]] < MENTIONS_PER_KIND
            ]
            if WORDS_PER_MENTION * len(fresh) >= len(words) >= 6:
                names.update(entry.name for entry in fresh)
                kinds.update(entry.kinds[-1] for entry in fresh)
                yield [labelled(words, lexicon, subject)]


def news(
    assets: Path, lexicon: Lexicon, guesses: dict[tuple[str, ...], Guess]
) -> Iterator[Passage]:
    for name in NEWS:
        for row in rows(assets, name):
            yield [
                with_guesses(
                    labelled(words, lexicon)._replace(doubts=frozenset()),
                    guesses.get(tuple(words)),
                    lexicon,
                )
                for _, words in split(row["text"]).sentences()
            ]


def labelled(words: list[str], lexicon: Lexicon, subject: Entry | None = None) -> Sentence:
    """In its own lead, a name means the subject, whatever else it may mean elsewhere."""
    found = [*(_own_mentions(words, subject) if subject else ()), *_matches(words, lexicon)]
    sentence = Sentence(words, []).adding(
        Mention(start, end, entry.paths, entry.kinds, _tag(entry)) for start, end, entry in found
    )
    unsure = doubts.capitalised(words, lexicon) | doubts.rare(words, lexicon)
    return doubts.doubting(sentence, unsure | doubts.known(words, lexicon))


def _tag(entry: Entry) -> str | None:
    if not entry.paths:
        return TERM if entry.well_known or " " in entry.name else None
    # WordNet calls `fat` and `gas` chemicals, which few readers would mark.
    return None if entry.paths[0] in LOWER_CASE_TYPES and not entry.well_known else ENTITY


def _sentences(row: dict[str, str]) -> Iterator[list[str]]:
    if "description" in row:
        yield from (words for _, words in split(row["text"]).sentences())
        return
    for sentence in row["text"].replace(" . ", " .\n").splitlines():
        if words := [word for token in sentence.split() for word in clean_words(token)]:
            yield words


def _matches(words: list[str], lexicon: Lexicon) -> Iterator[tuple[int, int, Entry]]:
    for start, end, entry in lexicon.find(words):
        is_exact = _is_spelt_as(words[start:end], entry.name, start)
        # A frequent word that names something little known more often means something else.
        is_sure = entry.well_known or end - start > 1 or lexicon.counts[entry.name] < FREQUENT
        is_plain_opening = end == 1 and entry.path and lexicon.is_common(words[0])
        if is_exact and is_sure and not is_plain_opening and _is_whole(words, start, end, entry):
            yield start, end, entry


def _own_mentions(words: list[str], subject: Entry) -> Iterator[tuple[int, int, Entry]]:
    name = subject.name.split()
    is_person = subject.path in PEOPLE
    for form in [name, name[-1:]] if is_person else [name]:
        for start in range(len(words)):
            end = start + len(form)
            if _is_spelt_as(words[start:end], " ".join(form), start):
                # A lead opens with a person's full name.
                opens = is_person and all(word[0].isupper() for word in words[:start])
                first = 0 if opens and words[0].lower() not in STOP_WORDS else start
                if _is_whole(words, first, end, subject):
                    yield first, end, subject


def _is_spelt_as(words: list[str], name: str, start: int) -> bool:
    text, name = "".join(words), name.replace(" ", "")
    return text == name or (start == 0 and text == name[0].upper() + name[1:])


def _is_whole(words: list[str], start: int, end: int, entry: Entry) -> bool:
    """Whether these words are no mere part of a longer name or compound."""
    before, after = ["."] * 2 + words[:start], words[end:] + ["."] * 2
    if "-" in (before[-1], after[0]):
        return False
    if not words[end - 1][0].isupper() and entry.name.islower():
        return True
    joins_before = before[-1][0].isupper() and not (start == 1 and before[-1].lower() in STOP_WORDS)
    # A title may stand before a person's full name.
    if entry.path in PEOPLE and end - start > 1:
        joins_before = False
    joins_before |= before[-1] == "of" and before[-2][0].isupper()
    joins_before |= before[-1].isdigit() and entry.path.startswith("/event")
    joins_after = after[0][0].isupper() or after[0].isdigit()
    joins_after |= after[0] == "of" and after[1][0].isupper() and entry.path not in PEOPLE
    return not (joins_before or joins_after)
