"""What the shipped weights make of types that are not theirs."""

import re
import zipfile

import pytest
import spacy
from test_docs import blocks, shell
from tiny import TYPER, found, predict

from spacy_fet import adapt
from spacy_fet.adaptation.background import add_background
from spacy_fet.corpus import read_records
from spacy_fet.labels.gold import NO_TYPE

GUIDE = "docs/own-types.md"
MERCK = "[Merck] makes [erythromycin] to treat [bronchitis]."
SHARED_TRADE = pytest.mark.xfail(reason="One person's trade spreads to another in the sentence.")
CHEFS = [
    "[Julia Child](/person/chef) cooked a duck on television.",
    "The chef [Marta Ruiz](/person/chef) opened a second restaurant.",
    "[Jamie Oliver](/person/chef) shared a recipe for soup.",
    "Head cook [Ken Watanabe](/person/chef) changed the menu.",
    "[Auguste Escoffier](/person/chef) ran the kitchen of the Savoy.",
]


def asking(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe(TYPER, config=config)
    return nlp


def best(nlp, line):
    return [prediction.best for prediction in predict(nlp, [line])]


def test_a_maker_of_drugs_is_no_drug():
    nlp = asking(types=["drug", "disease", "company"])
    assert best(nlp, MERCK) == ["/company", "/drug", "/disease"]
    exec(blocks(GUIDE, "python")[0], {})


def test_a_mention_that_fits_no_name_gets_none():
    nlp = asking(types=["cryptocurrency"])
    assert best(nlp, "She bought [Bitcoin] in [Dubai].") == ["/cryptocurrency", None]
    assert found(nlp("She bought Bitcoin in Dubai.")) == [("Bitcoin", "/cryptocurrency")]


@pytest.mark.parametrize(
    ("number", "path"),
    [(0, "/musicalArtist"), pytest.param(1, "/person", marks=SHARED_TRADE), (2, "/river")],
)
def test_the_most_specific_name_wins(number, path):
    nlp = asking(types=["person", "musicalArtist", "place", "river"])
    assert best(nlp, "The singer [Adele] met [Tom Price] on the [Thames].")[number] == path


@pytest.mark.parametrize("types", [["person", "people"], ["people", "person"]])
def test_a_ready_types_own_name_beats_its_synonym(types):
    assert best(asking(types=types), "We met [Ada Okafor] and [Mr Lind].") == ["/person"] * 2


def test_a_synonym_of_a_ready_type_fits_the_same_mentions():
    line = "[Siemens] sued the [Red Cross] in [Geneva]."
    assert best(asking(types=["firm"]), line) == ["/firm", None, None]


@pytest.mark.parametrize("other", [1, 2])
def test_an_extra_type_leaves_the_other_answers_alone(ready_nlp, other):
    line = "The chef [Marta Ruiz] cooked for [Lionel Messi] in [Oslo]."
    types = best(asking(extra_types=["/person/chef"]), line)
    assert (types[0], types[other]) == ("/person/chef", best(ready_nlp, line)[other])


def test_extend_adds_one_type_and_keeps_the_rest(ready_nlp, tmp_path):
    (tmp_path / "chefs.txt").write_text("\n".join(CHEFS), encoding="utf-8")
    adapt(tmp_path / "chefs.txt", tmp_path / "typer", extend=True)
    text = "The chef Luis Ortega cooked a stew. Lionel Messi flew to Oslo with Lufthansa."
    extended = spacy.load(tmp_path / "typer")
    chef, *others = found(extended(text))
    assert (chef, others) == (("Luis Ortega", "/person/chef"), found(ready_nlp(text))[1:])
    # Names that the model knows from its table alone keep their types too.
    kept, table = (nlp.get_pipe(TYPER).settings.seen_names for nlp in (extended, ready_nlp))
    assert table and kept == table


def test_the_guide_goes_from_typed_lines_to_a_wheel(tmp_path, monkeypatch):
    output = shell("\n".join(blocks(GUIDE, "sh")), tmp_path)
    assert "too little data to measure" in output
    assert len(re.findall(r"Merck +/company", output)) == 2
    [wheel] = tmp_path.glob("packages/en_drugs-1.0.0/dist/*.whl")
    assert any(name.endswith(".onnx") for name in zipfile.ZipFile(wheel).namelist())
    assert (tmp_path / "retrained/model-last/fine_grained_typer/model").is_file()
    monkeypatch.chdir(tmp_path)
    exec(blocks(GUIDE, "python")[1], {})
    assert best(spacy.load("drug-typer"), MERCK) == [
        "/company",
        "/drug/antibiotic",
        "/condition/infection",
    ]


def test_a_book_named_after_a_person_does_not_make_people_books(tmp_path):
    titles = ["Moby Dick", "Dune", "The Hobbit", "Middlemarch", "Bleak House", "Ulysses"]
    lines = [f"Ada Okafor reviewed the novel [{title}](/book)." for title in titles]
    lines += ["Then came [Tom Jones](/book).", "Nobody has read Dune twice."]
    (tmp_path / "books.txt").write_text("\n".join(lines), encoding="utf-8")
    own, _ = add_background(list(read_records(tmp_path / "books.txt")), ["/book"], extend=False)
    assert own[0].mentions[0] == (0, 2, (NO_TYPE,))
