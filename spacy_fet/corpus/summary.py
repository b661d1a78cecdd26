"""What reading kept, and what it left out."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from ..labels.taxonomy import most_specific
from .record import Record

NO_OFFSETS = "offsets of -1"
NO_TEXT = "no text"
NO_TYPE = "no type"
NOT_IN_INVENTORY = "no type in the inventory"
NOT_ACCEPTED = "rejected or ignored in annotation"
IN_PIECES = "in pieces with words between them"

N_EXAMPLES = 4
_CONTEXT_WORDS = 4
_NOT_IN_SPELLING = re.compile(r"[\s._-]")


@dataclass
class Summary:
    """Counts that are complete once the last record has been read."""

    n_sentences: int = 0
    n_mentions: int = 0
    # The sentences in which every entity is marked.
    n_complete: int = 0
    # The mentions' types with their parents, or the inventory if there is one.
    types: set[str] = field(default_factory=set)
    # Mentions, by cause.
    left_out: Counter[str] = field(default_factory=Counter)
    # How many mentions lost each type that the inventory lacks.
    unlisted_types: Counter[str] = field(default_factory=Counter)
    # Many of these suggest that a file's character offsets are shifted.
    n_split_sentences: int = 0
    notes: list[str] = field(default_factory=list)
    # The first mention of a few types, in its context, so that a misreading shows at once.
    examples: dict[tuple[str, ...], str] = field(default_factory=dict)

    def count(self, record: Record) -> None:
        self.n_sentences += 1
        self.n_complete += record.complete
        self.n_mentions += len(record.mentions)
        for start, end, types in record.mentions:
            self.types.update(types)
            if len(self.examples) < N_EXAMPLES and types not in self.examples:
                self.examples[types] = _in_context(record.words, start, end, types)

    def coverage(self) -> str:
        if not self.n_complete:
            return "Taken to mark only some entities. If it marks them all, pass --complete."
        return (
            f"Taken to mark every entity in {self.n_complete:,} of the sentences. If it marks only"
            " some, pass --partial."
        )

    def why_no_mention(self, before: Summary) -> str:
        """The reason that nothing has been added to the mentions since `before`."""
        if left_out := self.left_out - before.left_out:
            causes = Summary(left_out=left_out, unlisted_types=self.unlisted_types).remarks()
            return ". ".join(causes) + "."
        if self.n_sentences > before.n_sentences:
            return (
                "It has text, but no span or tag that marks any of it. Export it with its labels,"
                " or let `spacy-fet annotate` label it."
            )
        return "It has no text."

    def remarks(self) -> list[str]:
        """What a user should hear besides the totals, one line each."""
        lines = [f"Left out, {cause}: {n:,}" for cause, n in self.left_out.most_common()]
        if self.unlisted_types:
            commonest = ", ".join(
                f"{path} ({n:,})" for path, n in self.unlisted_types.most_common(5)
            )
            lines.append(
                f"Types dropped as not in the inventory: {len(self.unlisted_types):,},"
                f" most often {commonest}"
            )
        if self.n_split_sentences:
            lines.append(f"Sentences where a mention splits a token: {self.n_split_sentences:,}")
        if twins := self._spelled_alike():
            lines.append(f"Types that differ only in spelling: {twins}. --type-map joins them.")
        return lines + self.notes

    def _spelled_alike(self) -> str:
        spellings: dict[str, list[str]] = {}
        for path in sorted(self.types):
            key = _NOT_IN_SPELLING.sub("", unicodedata.normalize("NFKC", path)).casefold()
            spellings.setdefault(key, []).append(path)
        return ", ".join([" and ".join(group) for group in spellings.values() if group[1:]][:3])


def _in_context(words: list[str], start: int, end: int, types: tuple[str, ...]) -> str:
    marked = f"[{' '.join(words[start:end])[:80]}]({', '.join(most_specific(types)[:3])})"
    left, right = words[max(0, start - _CONTEXT_WORDS) : start], words[end : end + _CONTEXT_WORDS]
    return " ".join(f"{' '.join(left)[-60:]} {marked} {' '.join(right)[:60]}".split())
