"""Windows as the tensors that the network and the losses take."""

import random
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spacy_fet.labels.taxonomy import Taxonomy, lineage
from spacy_fet.text.english import bare_name
from spacy_fet.text.pieces import Pieces, pad
from spacy_fet.text.token_types import case_of

from ..inventory import PATHS, TYPES, Paths
from ..passages.passage import ENTITY, TERM, Mention, Sentence
from .mixture import Mixture, Window

# [paths, types]. A path's logit is the sum of those of the types along it.
STEPS = torch.tensor(Taxonomy(TYPES).indicate(map(lineage, PATHS)))
# Which of O, B-entity, I-entity, B-term and I-term a word may have.
_ANY, _OUTSIDE, _NO_ENTITY = (1, 1, 1, 1, 1), (1, 0, 0, 0, 0), (1, 0, 0, 1, 1)
_FIRST = {ENTITY: (0, 1, 0, 0, 0), TERM: (0, 0, 0, 1, 0), None: _ANY}
_LATER = {ENTITY: (0, 0, 1, 0, 0), TERM: (0, 0, 0, 0, 1), None: _ANY}
# A word after an entity does not continue it.
_NO_CONTINUATION = (1, 1, 0, 1, 0)


class Batch(NamedTuple):
    encoded: Tensor  # [3, windows, length], from `pad`
    sentence_starts: Tensor  # [words]
    tags: Tensor  # [words, 5], true where a word may have a tag
    bounds: Tensor  # [mentions, 4], as the head takes them
    paths: Tensor  # [mentions, paths], true where a mention may have a path
    trust: Tensor  # [mentions], zero where the type is not known
    shifts: Tensor  # [mentions], the number of each one's source if that is skewed, or else 0
    mentions: list[Mention]


def round_batches(
    mixture: Mixture, n_rounds: int, size: int, number: int, chance: random.Random
) -> tuple[int, Iterator[Batch]]:
    """How many batches of about `size` pieces a round has, and those batches, shuffled."""
    windows = list(mixture.windows(number, n_rounds, chance))
    chance.shuffle(windows)
    groups = grouped(windows, mixture.pieces, size)
    chance.shuffle(groups)
    return len(groups), (collate(group, mixture.pieces, chance) for group in groups)


def grouped(windows: list[Window], pieces: Pieces, size: int) -> list[list[Window]]:
    """Windows of about one length, in groups of about `size` pieces."""
    lengths = (sum(sum(pieces.sizes(s.words)) for s in window.sentences) + 2 for window in windows)
    groups: list[list[Window]] = [[]]
    for length, window in sorted(zip(lengths, windows, strict=True), key=lambda pair: pair[0]):
        if length * len(groups[-1]) >= size:
            groups.append([])
        groups[-1].append(window)
    return groups


def collate(windows: list[Window], pieces: Pieces, chance: random.Random) -> Batch:
    texts = [
        [word for sentence in window.sentences for word in sentence.words] for window in windows
    ]
    _, types, owners = encoded = pad(list(map(pieces.encode, texts)))
    starts: list[bool] = []
    tags, bounds, trust, shifts, mentions = [], [], [], [], []
    for row, (sentences, source) in enumerate(windows):
        first_in_window = len(starts)
        for sentence in sentences:
            first, words = len(starts), sentence.words
            starts += [True] + [False] * (len(words) - 1)
            tags += _allowed_tags(sentence, all_terms=chance.random() < source.all_terms)
            for mention in sentence.mentions:
                start, end = bare_name(words, mention.start, mention.end)
                bounds.append((first, first + start, first + end, first + len(words)))
                trust.append(source.trust * bool(mention.paths))
                shifts.append(source.shift)
                mentions.append(mention)
                if chance.random() < source.unknown:
                    for i in range(mention.start, mention.end):
                        types[row, owners[row] == first - first_in_window + i] = case_of(words[i])
    paths = np.array([_mask(mention.paths) for mention in mentions]).reshape(-1, len(PATHS))
    arrays = (
        encoded,
        np.array(starts),
        np.array(tags, dtype=bool),
        np.array(bounds).reshape(-1, 4),
        paths,
    )
    return Batch(*map(torch.as_tensor, arrays), torch.tensor(trust), torch.tensor(shifts), mentions)


def word_means(encoded: Tensor, *layers: Tensor) -> list[Tensor]:
    """Each layer's vectors [windows, length, width] as the words' means [words, width]."""
    owners = encoded[2]
    n_words = owners.amax(dim=1, keepdim=True) + 1
    in_word = owners >= 0
    words = (owners + n_words.cumsum(dim=0) - n_words)[in_word]
    places = in_word.flatten().nonzero().squeeze(1)
    sizes = words.bincount().unsqueeze(1)
    return [
        layer.new_zeros(len(sizes), layer.shape[-1]).index_add(
            0, words, layer.flatten(0, 1).index_select(0, places)
        )
        / sizes
        for layer in layers
    ]


def _allowed_tags(sentence: Sentence, *, all_terms: bool) -> list[tuple[int, ...]]:
    tags = [_OUTSIDE if all_terms else _NO_ENTITY] * len(sentence.words)
    for i in sentence.doubts:
        tags[i] = _ANY
    for start, end, *_, tag, _ in sentence.mentions:
        tags[start:end] = [_FIRST[tag]] + [_LATER[tag]] * (end - start - 1)
        if tag == ENTITY and end < len(tags):
            tags[end] = tuple(map(min, tags[end], _NO_CONTINUATION, strict=True))
    return tags


@cache
def _mask(paths: Paths) -> np.ndarray:
    return np.isin(PATHS, paths or PATHS)
