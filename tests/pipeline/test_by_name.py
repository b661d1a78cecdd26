"""The mechanics of types by name. The tiny typer's name classifier has random weights."""

import json
import pickle

import numpy as np
import pytest
import spacy
import tiny
from tiny import TYPER

from spacy_fet import FetError, evaluate
from spacy_fet.labels.tags import decode_spans
from spacy_fet.runtime.onnx_backend import OnnxBackend

NAMES = ["footballer", "/place/seaPort", 'fee: a sum in $, or 5% of "it"']
LABELS = ("/fee", "/footballer", "/place", "/place/seaPort")


def load(folder, **settings):
    """With this threshold, every mention gets a type."""
    return spacy.load(folder, config={"components": {TYPER: {"threshold": 0.0} | settings}})


@pytest.fixture(scope="module")
def named(full_folder):
    return load(full_folder, types=NAMES)


@pytest.fixture
def encoded(monkeypatch):
    """The names that have been encoded."""
    names, encode = [], OnnxBackend.encode_names

    def counting(self, some, n_threads):
        names.extend(map(" ".join, some))
        return encode(self, some, n_threads)

    monkeypatch.setattr(OnnxBackend, "encode_names", counting)
    return names


def test_names_take_the_place_of_the_models_types(named):
    assert named.get_pipe(TYPER).labels == LABELS
    doc = named(tiny.TEXTS[0])
    assert [ent.text for ent in doc.ents] == ["Lionel Messi", "Inter Miami"]
    for ent in doc.ents:
        assert ent.label_ == ent._.fine_type in LABELS
        assert ent._.is_a(ent.label_) and set(ent._.fine_type_scores) <= set(LABELS)
    with pytest.raises(FetError, match="no type 'person'"):
        doc.ents[0]._.is_a("person")
    assert [e.span for e in named.get_pipe(TYPER).explain(doc)] == list(doc.ents)


def test_what_fits_no_type_gets_none_or_is_not_found(full_folder):
    nlp = load(full_folder, types=NAMES, threshold=1.0)
    assert not nlp(tiny.TEXTS[0]).ents
    assert tiny.predict(nlp, tiny.SENTENCES[:1]) == [([], None, {})] * 2


def test_terms_are_kept_only_for_a_type_by_name(full_folder, named, monkeypatch):
    def as_terms(*arguments):
        return [(start, end, True) for start, end, _ in decode_spans(*arguments)]

    monkeypatch.setattr("spacy_fet.pipeline.prediction.decode_spans", as_terms)
    assert not load(full_folder)(tiny.TEXTS[0]).ents
    assert len(named(tiny.TEXTS[0]).ents) == 2
    doc = load(full_folder, extra_types=["sport"])(tiny.TEXTS[0])
    assert [ent._.fine_types for ent in doc.ents] == [["/sport"]] * 2


def test_repeats_of_a_name_get_one_answer(named):
    line = "[Ada Hegerberg] scored. Nokia sells phones to [Ada Hegerberg]."
    first, second = tiny.predict(named, [line])
    assert first == second


def test_extra_types_leave_the_other_answers_alone(full_folder):
    nlp = spacy.load(full_folder)
    before, typer = tiny.predict(nlp), nlp.get_pipe(TYPER)
    typer.extra_types = ["/person/chef"]
    assert (typer.add_label("/person/Chef"), typer.add_label("/person")) == (0, 0)
    assert typer.add_label("/organization/club") == 1
    assert set(typer.labels) == {*tiny.TYPES, "/person/chef", "/organization/club"}
    for old, new in zip(before, tiny.predict(nlp), strict=True):
        assert [path for path in new.types if path in tiny.TYPES] == old.types
        assert new.scores.items() >= old.scores.items()


def test_each_name_is_encoded_once(full_folder, encoded):
    nlp = load(full_folder, types=["sea_port", "exportspotash"])
    tiny.predict(nlp)
    nlp.get_pipe(TYPER).add_label("fee: a sum")
    tiny.predict(nlp)
    tiny.predict(pickle.loads(pickle.dumps(nlp)))
    assert encoded == ["sea port", "exports potash", "fee : a sum", "fee"]


def test_paths_that_end_alike_are_read_with_their_parents(full_folder, encoded):
    tiny.predict(load(full_folder, types=["/building/library", "/code/library", "/code/fork"]))
    assert encoded == ["library : building", "library : code", "fork", "library", "library"]


def test_names_survive_saving_pickling_and_processes(full_folder, tmp_path):
    nlp = load(full_folder)
    nlp.get_pipe(TYPER).types = NAMES
    nlp.get_pipe(TYPER).add_label("novelist")
    expected = [tiny.predictions(doc) for doc in nlp.pipe(tiny.TEXTS)]
    for copy in (
        tiny.reloaded(nlp, tmp_path),
        pickle.loads(pickle.dumps(nlp)),
        load(full_folder, types=NAMES).from_bytes(nlp.to_bytes()),
    ):
        assert set(copy.get_pipe(TYPER).labels) == {*LABELS, "/novelist"}
        assert [tiny.predictions(doc) for doc in copy.pipe(tiny.TEXTS)] == expected
    assert [tiny.predictions(doc) for doc in nlp.pipe(tiny.TEXTS, n_process=2)] == expected
    assert load(tmp_path, types=["fish"]).get_pipe(TYPER).labels == ("/fish", "/novelist")


def test_a_name_means_the_same_among_ten_thousand(full_folder):
    def matcher(names):
        nlp = load(full_folder, types=names)
        assert all(len(p.scores) <= 4 for p in tiny.predict(nlp))
        return nlp.get_pipe(TYPER)._predictor().by_name

    alone, among = matcher(["fish"]), matcher(["fish", *(f"kind {n}" for n in range(9999))])
    assert np.allclose(alone.types.vectors[0], among.types.vectors[0], atol=1e-5)


def test_a_long_description_is_cut(full_folder):
    assert tiny.predict(load(full_folder, types=["fee: " + "zebra " * 5000]))[0].best == "/fee"


def test_a_type_for_dates_brings_them_back(full_folder):
    for name, types in {"fish": [], "due date": ["/due date"]}.items():
        nlp = load(full_folder, types=[name])
        assert nlp(tiny.marked(nlp, "Pay by [July].", "DATE")).ents[0]._.fine_types == types


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"types": []}, "empty list"),
        ({"extra_types": []}, "extra_types is an empty list"),
        ({"types": "drug"}, "must be a list"),
        ({"types": ["drug", " "]}, "has no name"),
        ({"types": [": a medicine"]}, "has no name"),
        ({"types": [3]}, "not 3"),
        ({"types": ["drug", "/drug: a medicine"]}, "repeated"),
        ({"types": ["musicalArtist", "musical_artist"]}, "repeated"),
        ({"extra_types": ["/person/athlete"]}, "already"),
    ],
)
def test_mistakes_are_named_and_change_nothing(full_folder, named, settings, message):
    with pytest.raises(FetError, match=message):
        load(full_folder, **settings)
    typer = spacy.load(full_folder).get_pipe(TYPER)
    with pytest.raises(FetError, match=message):
        setattr(typer, *next(iter(settings.items())))
    assert typer.labels == tiny.TYPES and typer.types is typer.extra_types is None


def test_a_typer_that_cannot_take_names_says_what_to_do(trained_folder):
    with pytest.raises(FetError, match=r"cannot take types by name.*adapt"):
        load(trained_folder, types=["drug"])
    with pytest.raises(FetError, match="cannot take types by name"):
        spacy.load(trained_folder).get_pipe(TYPER).add_label("drug")


def test_the_commands_take_names(full_folder, tmp_path, command):
    nlp = load(full_folder)
    nlp.to_disk(model := tmp_path / "model")
    (listed := tmp_path / "types.txt").write_text("\r\n".join(NAMES[1:]), encoding="utf-8-sig")
    options = ["--model", model, "--type", NAMES[0], "--types", listed]
    status, output, errors = command("type", tiny.TEXTS[0], *options, "--json")
    assert not status, errors
    entities = json.loads(output)["entities"]
    assert len(entities) == 2 and all(entity["type"] in LABELS for entity in entities)

    (texts := tmp_path / "texts.txt").write_text(tiny.TEXTS[0])
    status, _, errors = command("annotate", texts, tmp_path / "typed.jsonl", *options)
    assert not status, errors
    assert json.loads((tmp_path / "typed.jsonl").read_text())["entities"] == entities

    _, output, _ = command("type", "[Messi] scored.", "--model", model, "--extra-type", "star")
    assert "/star" in output


def test_evaluate_asks_for_the_datas_own_types(full_folder, tmp_path, command):
    (data := tmp_path / "data.txt").write_text("[Messi](star) scored in [Oslo](port).")
    nlp = load(full_folder, extra_types=["fish"])
    evaluation = evaluate(data, nlp, by_name=True)
    assert evaluation.known_types == {"/star", "/port"}
    assert all(o.prediction.best in evaluation.known_types for o in evaluation.outcomes)
    assert set(nlp.get_pipe(TYPER).labels) == {*tiny.TYPES, "/fish"}
    status, output, _ = command("evaluate", data, "--model", full_folder, "--by-name", "--find")
    assert not status and "Unknown to the model" not in output
