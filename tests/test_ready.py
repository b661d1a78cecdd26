"""What the shipped weights know."""

import pytest
import spacy
import tiny
from tiny import TYPER

from spacy_fet import FetError, evaluate
from spacy_fet.ready import READY_FOLDER
from spacy_fet.ready.inventory import ready_types

CITY, COUNTRY, STATE = (f"/location/gpe/{kind}" for kind in ("city", "country", "state"))


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe(TYPER)
    return nlp


def best(nlp, line, label="NAME"):
    return [ent._.fine_type for ent in nlp(tiny.marked(nlp, line, label)).ents]


def test_it_is_small_and_its_card_lists_its_types(nlp):
    assert sum(file.stat().st_size for file in READY_FOLDER.glob("*.*")) < 45e6
    types = nlp.get_pipe(TYPER).labels
    assert len(types) == 109
    assert types == tuple(sorted(ready_types()))
    card = (READY_FOLDER / "MODEL_CARD.md").read_text(encoding="utf-8")
    assert all(path.rpartition("/")[2] in card for path in types)


@pytest.mark.parametrize(
    ("line", "types"),
    [
        ("General [Washington] led the army across the river.", ["/person/soldier"]),
        ("The prime minister flew to [Washington] for talks.", [CITY]),
        ("Apple growers in eastern [Washington] asked the governor for aid.", [STATE]),
        ("[Oslo]", [CITY]),
        ("[Kenya] exports tea to [Ontario].", [COUNTRY, STATE]),
        ("[Nokia's] shares fell in [the United States].", ["/organization/company", COUNTRY]),
        ("[Lionel Messi] scored. [Messi] declined to comment.", ["/person/athlete"] * 2),
        ("It opened on [Tuesday] and cost [$4 million].", [None, None]),
    ],
)
def test_context_decides(nlp, line, types):
    assert best(nlp, line) == types
    assert best(nlp, line.upper()) == types


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ("[Sundar Pichai] spoke on Tuesday.", "/person/executive"),
        ("[Jensen Huang] spoke on Tuesday.", "/person/executive"),
        ("[Eli Lilly] said so on Tuesday.", "/organization/company"),
        ("Thanks for the update.\n\nBest,\n[Dana Whitfield]", "/person"),
        ("I had lunch with [Tomas Okafor] yesterday.", "/person"),
        ("Her surgeon, [Dana Whitfield], operated at noon.", "/person/doctor"),
    ],
)
def test_a_trade_needs_fame_or_evidence(nlp, line, path):
    assert best(nlp, line) == [path]
    assert [ent.label_ for ent in nlp(line.replace("[", "").replace("]", "")).ents] == [path]


def test_a_short_name_keeps_a_sense_that_its_sentence_shows(nlp):
    line = "General [George Washington] led the army. The mayor of [Washington] opened a park."
    assert best(nlp, line) == ["/person/soldier", CITY]


def test_a_group_is_a_party_a_faith_a_nationality_or_nothing(nlp):
    line = "[Democrats] and [Parisians] met [Brazilian] and [Catholic] voters."
    party, *others = best(nlp, line, "NORP")
    assert party == "/organization/political_party"
    assert set(others) <= {None, "/organization/religion", "/location/gpe/nationality"}


def test_it_refuses_another_language():
    nlp = spacy.blank("de")
    nlp.add_pipe(TYPER)
    with pytest.raises(FetError, match="--lang de"):
        nlp("Oslo liegt in Norwegen.")


def test_evaluation_counts_only_the_levels_that_the_data_has(nlp, tmp_path):
    data = tmp_path / "two_levels.txt"
    data.write_text("The mayor of [Oslo](/location/gpe) resigned.", encoding="utf-8")
    result = evaluate(data, nlp)
    assert result.scores()["acc"] == 1
    assert "depth 2" in result.remarks[-1]
