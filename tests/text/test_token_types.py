import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_fet.text.token_types import (
    FIRST_KNOWN,
    LOWER,
    MAX_NAME_WORDS,
    MIXED,
    N_CASES,
    TITLE,
    UPPER,
    Gazetteer,
    KnownName,
    token_types,
)

PIECES = st.lists(st.integers(0, 2), min_size=1, max_size=3).map(tuple)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(PIECES, min_size=1, max_size=20), st.dictionaries(PIECES, st.integers(0, 255)))
def test_hashes_find_what_a_plain_search_finds(words, names):
    expected, start = [], 0
    while start < len(words):
        ends = range(min(start + MAX_NAME_WORDS, len(words)), start, -1)
        end = next((end for end in ends if sum(words[start:end], ()) in names), None)
        if end:
            expected.append((start, end, names[sum(words[start:end], ())]))
        start = end or start + 1

    saved = Gazetteer.of(KnownName(*entry) for entry in names.items()).to_bytes()
    edges = np.cumsum([0, *map(len, words)])
    cases = np.zeros(len(words), dtype=np.int64)
    assert Gazetteer.from_bytes(saved).find(np.array(sum(words, ())), edges, cases) == expected


def test_a_name_that_is_also_a_common_word_needs_its_capitals():
    known = Gazetteer.of([KnownName([7], category=0, least_case=UPPER)])
    pieces, edges = np.array([1, 7, 7, 7, 8, 9, 2]), np.array([1, 2, 3, 4, 6])
    types = token_types(["who", "Who", "WHO", "iPod"], pieces, edges, known)
    assert types == [LOWER, TITLE, FIRST_KNOWN + UPPER, MIXED]


def test_the_first_word_of_a_known_name_differs_from_the_rest():
    known = Gazetteer.of([KnownName([7, 8], category=3)])
    types = token_types(["new", "york"], np.array([7, 8]), np.array([0, 1, 2]), known)
    assert types == [FIRST_KNOWN + 6 * N_CASES, FIRST_KNOWN + 7 * N_CASES]
