"""One convention for where a name starts and ends, on which the corpora disagree."""

from ..inventory import PEOPLE, exactly
from .passage import ENTITY, Mention, Sentence

HONORIFICS = frozenset({"Mr", "Ms", "Mrs", "Dr", "Prof", "Rev", "Sen", "Rep", "Gov", "Gen", "Sir"})
# As in `London-based`, which the corpora keep in one word.
ENDINGS = frozenset({"based", "backed", "born", "led", "made", "owned", "speaking", "style"})
_ADDRESSABLE = frozenset((path,) for path in PEOPLE if path not in exactly("character musician"))


def is_addressable(mention: Mention) -> bool:
    """Whether it is a person, and no `Mr. Bean` or `Dr. Dre`."""
    return mention.paths[:1] in _ADDRESSABLE


def trimmed(sentence: Sentence) -> Sentence:
    """With honorifics and endings left outside the mentions."""

    def bare(mention: Mention) -> Mention:
        words = sentence.text_of(mention)
        if is_addressable(mention) and words[0].rstrip(".") in HONORIFICS:
            start = mention.start + 1 + (words[1:2] == ["."])
            return mention._replace(start=start) if start < mention.end else mention
        if mention.tag == ENTITY and words[1:][-2:-1] == ["-"] and words[-1] in ENDINGS:
            return mention._replace(end=mention.end - 2)
        return mention

    return sentence._replace(mentions=list(map(bare, sentence.mentions)))
