"""Types as users name them: `drug`, `/person/chef` or `landlord: one who lets a property`."""

import re
from typing import NamedTuple

from ..errors import FetError
from ..text.words import clean_words
from .taxonomy import lineage

# A colon inside a single word, as in `dbo:Person`, belongs to the name.
_DESCRIPTION = re.compile(r":(?=\S*\s|$)")
_CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+|[^\w\s-]")


class NamedType(NamedTuple):
    path: str
    description: str = ""

    @classmethod
    def parse(cls, text: str) -> NamedType:
        if not isinstance(text, str):
            raise FetError(f"A type is a name such as 'drug' or '/person/chef', not {text!r}.")
        # A config doubles each dollar sign whenever it is saved.
        name, *description = _DESCRIPTION.split(re.sub(r"\$+", "$", text), maxsplit=1)
        paths = lineage(name)
        if not paths or not any(map(str.isalnum, name_words(paths[-1]))):
            raise FetError(
                f"The type {text!r} has no name. Write a name such as 'drug' or a path such as "
                "'/person/chef', and put any description after a colon."
            )
        return cls(paths[-1], "".join(description).strip())

    @property
    def key(self) -> tuple[tuple[str, ...], ...]:
        """The same for all spellings of one path."""
        return tuple(map(name_words, lineage(self.path)))


def name_words(path: str) -> tuple[str, ...]:
    """`/work/LiteraryGenre` and `/work/literary_genre` both give `literary genre`."""
    name = path.rpartition("/")[2]
    # A name with spaces is written as it is meant: `YouTube channel`.
    return text_words(name if " " in name else _CAMEL_HUMP.sub(" ", name))


def text_words(text: str) -> tuple[str, ...]:
    return tuple(word for part in _WORD.findall(text.lower()) for word in clean_words(part))
