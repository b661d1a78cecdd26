"""Repeated names and an NER's labels, with the ready model."""

import pytest
import spacy
from tiny import TYPER, marked


def ents(nlp, line, label="NAME"):
    return nlp(marked(nlp, line, label)).ents


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("[Lionel Messi] scored. [Messi] declined to comment.", "athlete"),
        ("[Coco Gauff] won the US Open. [Coco Gauff] lives in Florida.", "athlete"),
        (
            "[Taylor Swift] released an album. [Swift] endorsed a senator in the election. "
            "[Swift's] boyfriend scored, and [Swift] cheered at the stadium.",
            "artist",
        ),
        ("[The Federal Trade Commission] sued the firm. [FTC] staff left.", "government"),
    ],
    ids=["short name", "repeat", "three trades", "acronym"],
)
def test_one_entity_has_one_type(ready_nlp, line, kind):
    first, *others = ents(ready_nlp, line)
    assert first._.is_a(kind)
    assert {(ent._.fine_type, ent._.full_name) for ent in others} == {
        (first._.fine_type, first.text.removeprefix("The "))
    }


@pytest.mark.parametrize(
    ("line", "kind", "other_kind"),
    [
        ("He plays for [Manchester United]. He likes [Manchester].", "sports_team", "city"),
        ("She was born in [South Africa]. She has never left [Africa].", "country", "location"),
        ("President [Washington] signed it. She flew to [Washington].", "person", "location"),
    ],
    ids=["Manchester", "Africa", "Washington"],
)
def test_a_sentence_that_says_otherwise_wins(ready_nlp, line, kind, other_kind):
    first, second = ents(ready_nlp, line)
    assert first._.is_a(kind) and not second._.is_a(kind)
    assert second._.is_a(other_kind) and second._.full_name == second.text


def test_without_pooling_a_mention_keeps_its_scores_and_its_full_name(ready_nlp, ready_folder):
    nlp = spacy.load(ready_folder, config={f"components.{TYPER}.pool_evidence": False})
    full, short = ents(nlp, "[Lionel Messi] scored. [Messi] declined to comment.")
    assert short._.fine_type_scores != full._.fine_type_scores
    assert short._.full_name == "Lionel Messi"


OUTWEIGHED = pytest.mark.xfail(reason="A stronger label would spread more of an NER's mistakes.")


@pytest.mark.parametrize(
    ("line", "label", "kind"),
    [
        ("[Ford] paused production.", "ORG", "company"),
        ("They talked about [Ford].", "PERSON", "person"),
        ("They talked about [Ford].", "PER", "person"),
        pytest.param("[Ford] paused production.", "PERSON", "person", marks=OUTWEIGHED),
        ("They talked about [Marlow].", "PERSON", "person"),
        ("They talked about [Marlow].", "GPE", "location"),
        ("[Lionel Messi] scored twice in the final.", "ORG", "athlete"),
        ("She flew from Paris to [Oslo].", "PERSON", "city"),
    ],
)
def test_a_label_decides_where_the_sentence_leaves_it_open(ready_nlp, line, label, kind):
    [ent] = ents(ready_nlp, line, label)
    assert ent._.is_a(kind)
