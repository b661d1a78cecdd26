"""Setting data aside to measure on."""

import random
from collections import Counter
from collections.abc import Iterable

from ..corpus import Record, count_mentions

# With fewer mentions, a score would be mostly chance.
MIN_MENTIONS = 30
MAX_MENTIONS = 2000
SHARE = 0.15


def count_types(records: Iterable[Record]) -> Counter[str]:
    return Counter(path for r in records for mention in r.mentions for path in mention.types)


def hold_out(records: list[Record], seed: int) -> tuple[list[Record], list[Record]]:
    """Split into training and dev records. Dev is empty if it would be too small to measure on.

    Copies of a sentence stay together, and every type keeps half of its mentions for training.
    """
    copies: dict[tuple[str, ...], list[Record]] = {}
    for record in records:
        copies.setdefault(tuple(record.words), []).append(record)
    wanted = min(SHARE * count_mentions(records), MAX_MENTIONS)
    spare = Counter({path: n // 2 for path, n in count_types(records).items()})
    train, dev, n_held = [], [], 0
    for group in random.Random(seed).sample(list(copies.values()), len(copies)):
        types = count_types(group)
        if n_held < wanted and all(spare[path] >= n for path, n in types.items()):
            dev += group
            n_held += count_mentions(group)
            spare.subtract(types)
        else:
            train += group
    return (train, dev) if n_held >= MIN_MENTIONS else (records, [])
