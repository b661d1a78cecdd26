"""New sentences from old ones, so that context counts and more names are seen."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import spacy
from spacy.lang.en.stop_words import STOP_WORDS

from .gazetteer import AMBIGUOUS, well_known
from .sentences import CITY, COUNTRY, HIDDEN, STATE, Name, Sentence

FRAMES = Path(__file__).with_name("contexts.txt")
# Surnames that are also places, so that a frame alone must tell the person from the place.
PLACE_SURNAMES = "Washington Lincoln Jordan Houston Jackson Madison Austin Cleveland Hamilton York"


def replace_names(sentence: Sentence, choose: Callable[[Name], list[str]]) -> Sentence:
    """Put `choose`'s words in each name's place. Of overlapping names the first is kept."""
    words: list[str] = []
    names, done = [], 0
    for name in sorted(sentence.names):
        if name.start >= done:
            words += sentence.words[done : name.start]
            new = choose(name)
            names.append(Name(len(words), len(words) + len(new), name.allowed))
            words += new
            done = name.end
    return Sentence(words + sentence.words[done:], names)


class Variation:
    """Draws on the labelled names of `sentences`, by type, and on well-known places."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.names: defaultdict[str, list[list[str]]] = defaultdict(list)
        for sentence in sentences:
            for name in sentence.names:
                if len(name.allowed) == 1:
                    self.names[name.allowed[0]].append(sentence.text_of(name))
        self.places = {k: [name.split() for name in well_known(k)] for k in (CITY, COUNTRY, STATE)}
        self.surnames = [name[-1:] for name in self.names["/person"]] or [HIDDEN]

    def labelled(self, sentence: Sentence) -> Sentence:
        """A variant whose labels still hold."""

        def choose(name: Name) -> list[str]:
            kind, draw = name.allowed[0], random.random()
            if draw < 0.05:
                return HIDDEN
            if name.allowed in ((CITY,), (COUNTRY,), (STATE,)) and draw < 0.25:
                # Where nothing tells, Washington and New York are more often cities.
                return self._place(kind, ambiguous={CITY: 0.15, STATE: 0.06, COUNTRY: 0.01}[kind])
            return sentence.text_of(name)

        words, names = replace_names(sentence, choose)
        return Sentence([w.lower() for w in words] if random.random() < 0.1 else words, names)

    def frames(self, repeats: int) -> Iterator[Sentence]:
        """Each frame of contexts.txt, filled with names that its context overrules."""
        tokenizer = spacy.blank("en").tokenizer
        for line in FRAMES.read_text(encoding="utf-8").splitlines():
            kind, frame = line.split("\t")
            before, after = (
                [t.text for t in tokenizer(part.strip())] for part in frame.split("{}")
            )
            for _ in range(repeats):
                name = self._filler(kind)
                slot = Name(len(before), len(before) + len(name), (kind,))
                yield Sentence(before + name + after, [slot])

    def _place(self, kind: str, ambiguous: float) -> list[str]:
        if random.random() >= ambiguous:
            return random.choice(self.places[kind])
        return random.choice([name for name, kinds in AMBIGUOUS.items() if kind in kinds]).split()

    def _filler(self, kind: str) -> list[str]:
        draw = random.random()
        if draw < 0.1:
            return HIDDEN
        if kind in self.places:
            return self._place(kind, ambiguous=0.1 if kind == COUNTRY else 0.35)
        if kind.startswith("/person") and draw < 0.35:
            return [random.choice(PLACE_SURNAMES.split())]
        if kind.startswith(("/person", "/organization/company")) and draw < 0.65:
            return random.choice(self.surnames)
        return random.choice(self.names[kind] or [HIDDEN])


def scramble(sentence: Sentence, others: Callable[[Name], list[str]]) -> Sentence:
    """A variant for the teacher to label, with names swapped, shortened, hidden or alone."""

    def choose(name: Name) -> list[str]:
        own, draw = sentence.text_of(name), random.random()
        if draw < 0.05:
            return HIDDEN
        if draw < 0.13:
            return random.choice([own[:1], own[-1:]])
        return others(name) if draw < 0.75 else own

    words, names = replace_names(sentence, choose)
    if random.random() < 0.06:
        start, end, _ = random.choice(names)
        return Sentence(words[start:end], [Name(0, end - start)])
    return Sentence(words, names)


def with_concept(sentence: Sentence) -> Sentence:
    """Also mark a few common words. Users' own types are often for such mentions."""
    start = end = random.randrange(len(sentence.words))
    for word in sentence.words[start : start + 3]:
        if not (word.isalpha() and word.islower()) or word in STOP_WORDS:
            break
        end += 1
    return sentence._replace(names=[*sentence.names, Name(start, end)]) if end > start else sentence
