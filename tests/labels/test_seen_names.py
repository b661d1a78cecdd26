"""The table of how the training data labelled each name."""

from dataclasses import replace

import numpy as np
import pytest
import spacy
import tiny
from hypothesis import given
from hypothesis import strategies as st

from spacy_fet.errors import FetError
from spacy_fet.labels.probabilities import SinglePath
from spacy_fet.labels.seen_names import SeenNames, keys_of, write_table
from spacy_fet.labels.taxonomy import Taxonomy

LABELS = ["/location", "/person", "/person/artist"]
# For each type, the label whose bonus it gets.
COUNTS_AS = {
    "/location": 0,
    "/other": None,
    "/person": 1,
    "/person/artist": 2,
    "/person/artist/writer": 2,
    "/person/chef": 1,
}
NAMES = st.lists(st.sampled_from(["Ada", "Lake", "x"]), min_size=1, max_size=2)
ROWS = st.tuples(NAMES, st.integers(0, 1), st.integers(0, 2), st.integers(1, 4))


@given(st.lists(ROWS, max_size=8), st.lists(NAMES, max_size=5))
def test_a_path_gains_the_bonuses_of_its_nearest_label(rows, names):
    table = [(keys_of(words)[which], label, bonus) for words, which, label, bonus in rows]
    taxonomy = Taxonomy(COUNTS_AS)
    logits = SeenNames(write_table(LABELS, table), taxonomy).logits(names)
    expected = [
        sum(bonus for key, label, bonus in table if key in keys_of(words) and label == nearest)
        for words in names
        for nearest in COUNTS_AS.values()
    ]
    assert np.array_equal(SinglePath(taxonomy).path_logits(logits).ravel(), expected)


def test_a_name_is_the_same_in_any_case_and_tokenization():
    assert keys_of(["Wal", "-", "Mart"])[0] == keys_of(["WAL-MART"])[0]


@pytest.fixture
def remembering(float_folder, tmp_path):
    nlp = spacy.load(float_folder)
    typer = nlp.get_pipe(tiny.TYPER)
    table = write_table(["/location"], [(keys_of(["Ada"])[0], 0, 50)])
    typer.settings = replace(typer.settings, seen_names=table)
    nlp.to_disk(tmp_path)
    return tmp_path


def is_place(nlp):
    return "/location" in nlp(tiny.marked(nlp, "[Ada] wrote a book.")).ents[0]._.fine_types


def test_the_table_is_saved_with_the_settings(remembering, float_folder):
    nlp = spacy.load(remembering)
    typer = nlp.get_pipe(tiny.TYPER)
    assert is_place(nlp) and not is_place(spacy.load(float_folder))
    for part in ("cfg", "model"):
        typer.from_bytes(typer.to_bytes(exclude=[part]), exclude=[part])
        assert is_place(nlp)


def test_training_on_new_types_drops_the_table_and_its_file(remembering):
    tiny.train(spacy.load(remembering), steps=0).to_disk(remembering)
    assert not (remembering / tiny.TYPER / "seen_names.npz").exists()
    assert spacy.load(remembering).get_pipe(tiny.TYPER).settings.seen_names is None


def test_a_damaged_table_is_named(remembering):
    (remembering / tiny.TYPER / "seen_names.npz").write_bytes(b"PK")
    with pytest.raises(FetError, match=r"seen_names\.npz is truncated"):
        spacy.load(remembering)
