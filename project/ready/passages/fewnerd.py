"""Few-NERD's sentences, with its types refined to ours and its missing names filled in."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from spacy_fet.corpus import Record, read_records

from ..inventory import (
    FEWNERD_MAP,
    FEWNERD_TYPES,
    PEOPLE,
    THINGS,
    TYPES,
    Paths,
    exactly,
    nearest,
    types_by_noun,
    under,
)
from ..knowledge.lexicon import TITLES, Lexicon
from ..knowledge.places import GPE, place_types
from ..teacher.ner import Guess
from . import doubts
from .passage import Mention, Passage, Sentence

SURE = 0.9
# Below these, a finer type needs evidence in the sentence. Elsewhere it is left open.
_NEED_EVIDENCE = exactly("person politician company government")
_CUE_DISTANCE = 6
_BY_CONLL_TAG = {"PER": PEOPLE, "LOC": THINGS, "ORG": THINGS}


@cache
def finer(path: str) -> Paths:
    """Our types that count as this one of Few-NERD's."""
    return tuple(ours for ours in TYPES if nearest(ours, FEWNERD_TYPES) == path)


def read_fewnerd(path: Path) -> Iterator[Record]:
    return read_records(path, type_map=FEWNERD_MAP)


def complete(assets: Path, lexicon: Lexicon) -> Iterator[Passage]:
    for record in read_fewnerd(assets / "fewnerd/train_complete.txt"):
        yield [_refined(record, lexicon)]


def partial(
    assets: Path, lexicon: Lexicon, guesses: dict[tuple[str, ...], Guess]
) -> Iterator[Passage]:
    for record in read_fewnerd(assets / "fewnerd/train_partial.txt"):
        sentence = _refined(record, lexicon)
        sentence = with_guesses(sentence, guesses.get(tuple(record.words)), lexicon)
        yield [doubts.doubting(sentence, doubts.known(sentence.words, lexicon))]


def with_guesses(sentence: Sentence, guess: Guess | None, lexicon: Lexicon) -> Sentence:
    """Add the names that the NER is sure of. Other words with capitals stay in doubt."""
    words = sentence.words
    unsure = doubts.capitalised(words, lexicon)
    if guess is not None:
        spans: list[list[int]] = []
        for i, tag in enumerate(guess.tags):
            if tag != "O" and spans and spans[-1][1] == i and tag[0] == "I":
                spans[-1][1] += 1
            elif tag != "O":
                spans.append([i, i + 1])
        # Titles and other common words that the NER rules out. A rare word may be a name still.
        unsure -= {
            i
            for i in unsure
            if (guess.tags[i], guess.confidence[i]) == ("O", 1)
            and (lexicon.is_common(words[i]) or _is_title(words[i]))
        }
        names = []
        for start, end in spans:
            paths = _BY_CONLL_TAG.get(guess.tags[start][2:], ())
            entry = lexicon.entries.get(lexicon.key(words[start:end]))
            if entry and entry.well_known and entry.paths == exactly("nationality"):
                paths = exactly("nationality language")
            elif entry and entry.well_known and entry.paths and paths == PEOPLE:
                paths = entry.paths if entry.paths[0] in PEOPLE else paths
            edges = {start - 1, end} & (unsure - sentence.marked())
            if paths and min(guess.confidence[start:end]) >= SURE and not edges:
                names.append(Mention(start, end, paths))
            unsure.update(range(start, end))
        sentence = sentence.adding(names)
    return doubts.doubting(sentence, unsure)


def _is_title(word: str) -> bool:
    return word.rstrip(".") in TITLES or types_by_noun().get(word.lower()) in PEOPLE


def _refined(record: Record, lexicon: Lexicon) -> Sentence:
    words = record.words
    mentions = []
    for start, end, types in record.mentions:
        entry = lexicon.entries.get(lexicon.key(words[start:end]))
        paths = finer(types[-1])
        agreed = tuple(path for path in entry.paths if path in paths) if entry else ()
        kinds = entry.kinds if entry and agreed and len(entry.paths) < 5 else ()
        if types[-1] == GPE:
            is_people = agreed == exactly("nationality")
            paths = agreed if is_people else place_types(" ".join(words[start:end]))
            kinds = kinds if set(agreed) & set(paths) else ()
            if len(paths) > 2 and words[end - 1].endswith(("an", "ans", "ish", "ese", "ic", "i")):
                paths += exactly("nationality")
        elif kinds:
            paths = agreed
        elif (
            inside := _cued(words[start:end], paths) if types[-1] not in under("person art") else ()
        ):
            paths = inside
        elif types[-1] in _NEED_EVIDENCE:
            around = words[max(0, start - _CUE_DISTANCE) : end + _CUE_DISTANCE]
            paths = (types[-1], *_cued(around, paths))
        mentions.append(Mention(start, end, paths, kinds))
    return Sentence(words, mentions)


def _cued(words: list[str], paths: Paths) -> Paths:
    """Those of the finer paths that one of the words is a noun for."""
    nouns = types_by_noun()
    named = {nouns.get(form) for w in words for form in (w.lower(), w.lower().removesuffix("s"))}
    return tuple(path for path in paths[1:] if path in named)
