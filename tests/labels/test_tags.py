"""From the finder's logits to spans, and what gold mentions teach it."""

from itertools import pairwise, product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.lang.en import English
from tiny import marked

from spacy_fet.labels import tags
from spacy_fet.labels.tags import B_ENTITY, I_ENTITY, I_TERM, OUTSIDE, allowed_tags, decode_spans
from spacy_fet.text.windows import WindowPlanner

NLP = English()


def is_valid(tags):
    pairs = pairwise([OUTSIDE, *tags])
    return all(tag - before in (0, 1) for before, tag in pairs if tag in (I_ENTITY, I_TERM))


@given(st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(0, 10**6))
def test_each_sentence_gets_its_best_valid_tags(lengths, seed):
    breaks = np.cumsum([0, *lengths]).tolist()
    logits = np.random.default_rng(seed).normal(size=(breaks[-1], 5))
    best = []
    for start, end in pairwise(breaks):
        valid = filter(is_valid, product(range(5), repeat=end - start))
        best += max(valid, key=lambda tags, rows=range(start, end): logits[rows, tags].sum())
    decoded = [OUTSIDE] * breaks[-1]
    with patch.object(tags, "LEAST_SURE", 0):
        spans = list(decode_spans(logits, breaks))
    for start, end, is_term in spans:
        first = B_ENTITY + 2 * is_term
        decoded[start:end] = [first] + [first + 1] * (end - start - 1)
    assert decoded == best


@pytest.mark.parametrize(
    ("line", "complete", "outside"),
    [
        ("[Ada] left Bank of America.", True, "left Bank of America ."),
        ("[Ada] left the old Bank of America.", False, "left the old ."),
        ("Take [aspirin] or ibuprofen.", False, "."),
        ("[Ada] went to Wal-mart", False, "went to"),
        ("[Ada] and then she saw 3m", False, "and then she saw"),
    ],
)
def test_the_words_that_are_taught_as_no_entity(line, complete, outside):
    doc = marked(NLP, line)
    mentions = [[(ent.start, ent.end) for ent in doc.ents]]
    planner = WindowPlanner(measure=lambda words: [1] * len(words), limit=128)
    windows = list(planner.plan([doc], mentions, [complete]))
    allowed = allowed_tags([doc], mentions, [complete], windows, np.zeros((len(doc), 5)))
    assert [token.text for token in doc if not allowed[token.i, B_ENTITY]] == outside.split()
    assert allowed[doc.ents[0].start].nonzero()[0].tolist() == [B_ENTITY]
    assert not allowed[doc.ents[0].end, I_ENTITY]


def test_a_span_that_would_go_on_into_the_next_item_of_a_list_starts_anew():
    logits = np.array([[0, 5, 0, -9, -9], [1, 0, 5, -9, -9], [1, 0, 5, -9, -9]], dtype=float)
    assert list(decode_spans(logits, [0, 3])) == [(0, 3, False)]
    assert list(decode_spans(logits, [0, 3], [1])) == [(0, 1, False), (1, 3, False)]


def test_an_entity_whose_edges_are_in_doubt_is_left_out_but_a_term_is_not():
    sure, doubtful = [0.1, 0.9, 0, 0, 0], [[0.4, 0.6, 0, 0, 0], *[[0.4, 0, 0.6, 0, 0]] * 2]
    logits = np.log(np.array([sure, *doubtful]) + 1e-9)
    assert list(decode_spans(logits, [0, 4])) == [(0, 1, False)]
    assert list(decode_spans(logits[:, [0, 3, 4, 1, 2]], [0, 4])) == [(0, 1, True), (1, 4, True)]
