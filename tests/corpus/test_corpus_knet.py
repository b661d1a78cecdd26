import gzip
from pathlib import Path

import numpy as np
import pytest
from labelled_samples import named

from spacy_fet.corpus import Summary, read_records
from spacy_fet.errors import FetError

MENTIONS = [("Ada Lovelace", ("/person",)), ("Zürich", ("/misc", "/misc/town"))]
LABELS = np.array([[1.0, 0], [0, 1], [0, 0]])


def save(folder, part, array):
    with gzip.open(folder / f"test_{part}.npy.gz", "wb") as file:
        np.save(file, array)


@pytest.fixture
def entities(tmp_path):
    names = [[b"Ada", b"Lovelace"], ["Zürich".encode()], [b"it"]]
    save(tmp_path, "entity", np.array(names, dtype=object))
    contexts = [b"met in We unk unk June", b"unk sleeps unk unk unk unk", b"a b c d e f"]
    save(tmp_path, "context", np.array([context.split() for context in contexts]))
    save(tmp_path, "label", LABELS)
    (tmp_path / "types").write_text("/misc/town\t1\n/person\t0\n")
    return tmp_path / "test_entity.npy.gz"


@pytest.mark.parametrize("order", "CF")
def test_context_is_unfolded_and_unpadded(entities, order):
    save(entities.parent, "label", np.asarray(LABELS, order=order))
    summary = Summary()
    records = list(read_records(entities, summary=summary))
    assert named(records) == MENTIONS
    assert [" ".join(record.words) for record in records] == [
        "We met Ada Lovelace in unk June",
        "Zürich sleeps",
    ]
    assert summary.remarks() == ["Left out, no type: 1"]


def test_absent_context_is_reported(entities):
    entities.with_name("test_context.npy.gz").unlink()
    summary = Summary()
    records = list(read_records(entities, summary=summary))
    assert [record.words for record in records] == [["Ada", "Lovelace"], ["Zürich"]]
    assert "test_context.npy.gz is absent" in summary.notes[0]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(LABELS[:2], "numbers of rows"), (np.ones((3, 5)), "row 1: expected a 0 or a 1")],
)
def test_arrays_that_do_not_fit(entities, labels, cause):
    save(entities.parent, "label", labels)
    with pytest.raises(FetError, match=cause):
        list(read_records(entities))


@pytest.mark.parametrize("name", ["types", "test_label.npy.gz"])
def test_missing_sibling_is_named(entities, name):
    entities.with_name(name).unlink()
    with pytest.raises(FetError, match=f"{name} does not exist"):
        list(read_records(entities))


@pytest.mark.parametrize("part", ["entity", "label"])
def test_array_cut_short(entities, part):
    path = entities.with_name(f"test_{part}.npy.gz")
    path.write_bytes(gzip.decompress(path.read_bytes())[:-20])
    with pytest.raises(FetError, match=f"^[^:]*{path.name}: .*(damaged|cut short)"):
        list(read_records(entities))


def test_pickle_that_names_other_code_is_refused(entities, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    save(tmp_path, "entity", np.array([Touch()] * 3, dtype=object))
    with pytest.raises(FetError, match="refused: its pickle names"):
        list(read_records(entities))
    assert not (tmp_path / "ran").exists()
