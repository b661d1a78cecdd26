"""Model-written sentences with gaps, whose context overrules the names that fill them."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator

from ..inventory import PATH_OF, PEOPLE, WRITTEN, exactly, types_by_noun, under
from ..knowledge.entries import Entry
from ..knowledge.lexicon import Lexicon
from ..knowledge.places import AMBIGUOUS
from ..texts import split
from .markup import as_passage
from .passage import Mention, Passage

REPEATS_PER_GAP = 12
# Surnames that are also places, so that a frame alone must tell the person from the place.
PLACE_SURNAMES = "Washington Lincoln Jordan Houston Jackson Madison Austin Cleveland Hamilton York"
COMPANY_ENDINGS = ("Inc.", "Corp.", "Co.", "& Co.", "Ltd.", "PLC", "Group", "Holdings Inc.")
_GAP = re.compile(r"\{(\w+)\}")


class _Fillers:
    def __init__(self, lexicon: Lexicon) -> None:
        self.chance = random.Random(0)
        self._entries: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in lexicon.entries.values():
            if entry.paths and (entry.well_known or entry.paths[0] in PEOPLE):
                self._entries[entry.paths[0]].append(entry)
        people = [entry for path in PEOPLE for entry in self._entries[path] if " " in entry.name]
        self._famous = [entry for entry in people if entry.well_known]
        self._full_names = [entry.name.split() for entry in people]
        self._trades = defaultdict(list)
        for noun, path in types_by_noun().items():
            if path in PEOPLE and noun not in ("person", "human", "individual", "people"):
                self._trades[path].append(noun)

    def trade(self) -> str:
        # `/person` has the trades with no type of their own, which are asked for by name.
        return self.chance.choice(self._trades[self.chance.choice([*PEOPLE, *["/person"] * 4])])

    def holder(self, trade: str) -> Entry:
        return Entry(self._made_up_name(), (types_by_noun()[trade],), (trade,))

    def named(self, gap: str) -> Entry:
        draw = self.chance.random()
        if gap == "someone":
            unknown = Entry(self._made_up_name(), exactly("person"), ("person",))
            return self.chance.choice(self._famous) if draw < 0.4 else unknown
        if gap == "name":
            return self.named(self.chance.choice(["person", "person", "company", "city"]))
        paths = under(gap) if gap in ("artist", "education", "software") else exactly(gap)
        return Entry(self._name(PATH_OF[gap], draw), paths, ())

    def _name(self, path: str, draw: float) -> str:
        ambiguous = [name for name, paths in AMBIGUOUS.items() if path in paths]
        if ambiguous and draw < 0.3:
            return self.chance.choice(ambiguous)
        if path in PEOPLE and draw < 0.2:
            return self.chance.choice(PLACE_SURNAMES.split())
        if path in PEOPLE:
            return self._made_up_name() if draw > 0.75 else self._surname()
        if path == PATH_OF["company"] and draw < 0.6:
            ending = f" {self.chance.choice(COMPANY_ENDINGS)}"
            return self._surname() + ending * (draw > 0.45)
        return self.chance.choice(self._entries[path]).name

    def _surname(self) -> str:
        return self.chance.choice(self._full_names)[-1]

    def _made_up_name(self) -> str:
        return f"{self.chance.choice(self._full_names)[0]} {self._surname()}"


def filled_frames(lexicon: Lexicon) -> Iterator[Passage]:
    """A gap names a type, or `someone` of any trade, or a `name` of any type, or a `trade` and
    its `holder`."""
    fillers = _Fillers(lexicon)
    for frame in (WRITTEN / "frames.txt").read_text("utf-8").splitlines():
        for _ in range(REPEATS_PER_GAP * frame.count("{")):
            yield _filled(frame, fillers)


def _filled(frame: str, fillers: _Fillers) -> Passage:
    text, *rest = _GAP.split(frame)
    trades = [fillers.trade() for _ in range(frame.count("{trade}"))]
    nouns, holders, mentions = iter(trades), map(fillers.holder, trades), []
    for gap, after in zip(rest[::2], rest[1::2], strict=True):
        if gap == "trade":
            text += next(nouns) + after
            continue
        entry = next(holders) if gap == "holder" else fillers.named(gap)
        mentions.append(Mention(len(text), len(text) + len(entry.name), entry.paths, entry.kinds))
        text += entry.name + after.removeprefix("." * entry.name.endswith("."))
    return as_passage(split(text), mentions)
