"""How the sources are mixed, and how their sentences are varied and joined."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from spacy_fet.text.pieces import Pieces
from spacy_fet.text.words import clean_words

from ..inventory import PEOPLE
from ..knowledge.entries import Entry
from ..passages.bounds import is_addressable, trimmed
from ..passages.passage import ENTITY, TERM, Mention, Passage, Sentence
from ..prepare import Material
from ..texts import english

MAX_PIECES = 128
# What stands for a name that must be typed from its context alone.
HIDDEN_NAME = "_"
# News and mail are full of these, but the corpora have few.
COMMON_HONORIFICS = ("Mr.", "Mr.", "Mr", "Ms.", "Ms", "Mrs.")
HONORIFIC_SHARE = 0.03


class Source(NamedTuple):
    epochs: float
    # The share of its mentions that the gazetteer is silent on. It is high where the gazetteer
    # gave the labels, or the model would only learn to copy it.
    unknown: float = 0.1
    # The share of its sentences in which unmarked words are taught as no terms either.
    all_terms: float = 0.0
    swapped: float = 0.0  # The share of its mentions that give way to others of their type.
    trust: float = 1.0  # The weight of its types.
    # Sources whose types have unnatural shares learn a shift of the logits, which is not shipped.
    shift: int = 0
    # Below 1 it is read more towards the end of training, and above 1 towards the start.
    haste: float = 1.0


N_SHIFTS = 4


class Window(NamedTuple):
    sentences: list[Sentence]
    source: Source


class Mixture:
    """Training is cut into rounds, each with its own seed, so that a stopped run resumes."""

    def __init__(
        self, material: Material, sources: Mapping[str, Source], pieces: Pieces, scale: float
    ) -> None:
        self._sources, self.pieces = sources, pieces
        self._streams = {}
        for name, source in sources.items():
            passages, chance = material.passages[name], random.Random(name)
            n_wanted = int(scale * source.epochs * len(passages))
            stream: list[Passage] = []
            while len(stream) < n_wanted:
                stream += chance.sample(passages, len(passages))
            self._streams[name] = stream[:n_wanted]
        self._spare: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in material.spare_names:
            if entry.paths == PEOPLE:
                self._spare["/person"].append(entry)
            elif entry.paths[:1] != ("/person",):
                for group in entry.paths[:1] or entry.kinds:
                    self._spare[group].append(entry)

    def windows(self, number: int, n_rounds: int, chance: random.Random) -> Iterator[Window]:
        for name, stream in self._streams.items():
            source = self._sources[name]
            shares = (1 - (1 - n / n_rounds) ** source.haste for n in (number, number + 1))
            first, last = (int(share * len(stream)) for share in shares)
            joined: list[Sentence] = []
            size = limit = 0
            for passage in stream[first:last]:
                for i, sentence in enumerate(self._varied(passage, source, chance)):
                    length = sum(self.pieces.sizes(sentence.words))
                    # Some windows join sentences that have nothing to do with each other.
                    if joined and (size + length > limit or (i == 0 and chance.random() < 0.5)):
                        yield Window(joined, source)
                        joined, size = [], 0
                    if not joined:
                        limit = chance.choice([0, 64, 64, 96, MAX_PIECES])
                    if length <= MAX_PIECES:
                        joined.append(sentence)
                        size += length
            if joined:
                yield Window(joined, source)

    def _varied(self, passage: Passage, source: Source, chance: random.Random) -> Passage:
        uses = Counter(word for s in passage for m in s.mentions for word in s.text_of(m))
        case = chance.choices([str, str.lower, str.upper], [0.93, 0.06, 0.01])[0]
        spell = _tokens if chance.random() < 0.7 else clean_words

        def varied(sentence: Sentence) -> Sentence:
            def rename(mention: Mention) -> tuple[list[str], Mention]:
                words, draw = sentence.text_of(mention), chance.random()
                if draw > 0.99 and mention.tag == ENTITY and mention.paths[:1] != ("/person",):
                    return [HIDDEN_NAME], mention._replace(tag=None, row=None)
                # A name that the passage repeats keeps its place.
                if draw < source.swapped and all(uses[word] == 1 for word in words):
                    return self._other_name(words, mention._replace(row=None), chance)
                if draw > 1 - HONORIFIC_SHARE and is_addressable(mention) and words[0].istitle():
                    return [chance.choice(COMMON_HONORIFICS), *words], mention
                return words, mention

            sentence = sentence.renamed(rename)
            sentence = trimmed(sentence.respelt(list(map(spell, sentence.words))))
            return sentence._replace(words=list(map(case, sentence.words)))

        return [sentence for sentence in map(varied, passage) if sentence.words]

    def _other_name(
        self, words: list[str], mention: Mention, chance: random.Random
    ) -> tuple[list[str], Mention]:
        groups = mention.kinds if mention.tag == TERM else mention.paths
        group = chance.choice(groups) if groups else None
        if group not in self._spare:
            return words, mention
        entry = chance.choice(self._spare[group])
        new = entry.name.split()
        if group == "/person":
            # A made-up person, of whom nothing can be known.
            new = [new[0], chance.choice(self._spare[group]).name.split()[-1]][: len(words)]
        else:
            mention = mention._replace(paths=entry.paths, kinds=entry.kinds)
        is_lower = words[0].islower() and group in PEOPLE
        return [t.lower() if is_lower else t for word in new for t in _tokens(word)], mention


@cache
def _tokens(word: str) -> tuple[str, ...]:
    """Corpora keep `New York-based` in two words, where spaCy makes four."""
    if word.isalpha() or len(cleaned := clean_words(word)) != 1:
        return clean_words(word)
    return tuple(token.text for token in english().tokenizer(cleaned[0]))
