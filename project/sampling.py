"""Seeded samples of a corpus that is too large to hold."""

import random

from spacy_fet.corpus import Record

SEED = 0


def is_drawn(record: Record, share: float) -> bool:
    """The draw depends on the words alone, so a sentence's repeats all fall on one side."""
    return random.Random(f"{SEED} {' '.join(record.words)}").random() < share
