from dataclasses import replace

import numpy as np
import pytest

from spacy_fet.labels import name_matching
from spacy_fet.labels.decoding import Prediction
from spacy_fet.labels.name_matching import Calibration, Evidence, NameMatcher, add_extra
from spacy_fet.labels.taxonomy import lineage
from spacy_fet.labels.type_names import NamedType, name_words
from spacy_fet.runtime.backend import TypeVectors

PLAIN = Calibration(offset=0, concept=0, breadth=0, twin=0)


def matcher(priors, twins=None, calibration=PLAIN):
    """A mention's vector holds its logits for these types."""
    n = len(priors)
    types = TypeVectors(np.eye(n, dtype="f"), np.zeros(n, "f"), np.log([*priors.values()]))
    return NameMatcher(
        paths=list(priors), types=types, twins=twins or {}, is_extra=False, calibration=calibration
    )


def evidence(*logits, known=0.5):
    no = np.zeros(len(logits), dtype=bool)
    return Evidence(np.array(logits, dtype="f"), np.full((len(logits), 1), known), no, no, no)


@pytest.mark.parametrize(
    ("text", "path", "words", "description"),
    [
        ("musicalArtist", "/musicalArtist", "musical artist", ""),
        (" /person/musical_artist/ ", "/person/musical_artist", "musical artist", ""),
        ("XMLParser:", "/XMLParser", "xml parser", ""),
        ("YouTube channel", "/YouTube channel", "youtube channel", ""),
        ("NGOs", "/NGOs", "ngos", ""),
        ("C++: a language: compiled", "/C++", "c + +", "a language: compiled"),
        ("tenant:one who rents a house/flat", "/tenant", "tenant", "one who rents a house/flat"),
        ("dbo:Person", "/dbo:Person", "dbo : person", ""),
    ],
)
def test_names_are_read_as_words(text, path, words, description):
    assert NamedType.parse(text) == (path, description)
    assert " ".join(name_words(path)) == words


def test_the_most_specific_type_that_fits_wins():
    types = matcher({"/person": 0.2, "/writer": 0.01})
    found = types.predict(evidence([6, 1], [6, -1], [-1, -3]), None)
    assert [p.types for p in found] == [["/writer"], ["/person"], []]
    assert found[0].scores == {"/writer": 0.7311, "/person": 0.9975}


def test_a_path_brings_its_parents_and_beats_them():
    types = matcher({"/a/drug": 0.001, "/a/drug/antibiotic": 0.2})
    both, parent = types.predict(evidence([1, 2], [1, -2]), None)
    assert both.scores == dict.fromkeys(lineage("/a/drug/antibiotic"), 0.8808)
    assert both.best == "/a/drug/antibiotic"
    assert parent.types == ["/a", "/a/drug"]


def test_the_models_own_type_of_that_name_has_a_say():
    types = matcher({"/drug": 0.01}, twins={0: 0})
    assert types.predict(evidence([1], known=0.9), None)[0].types
    assert not types.predict(evidence([1], known=0.001), None)[0].types


def test_a_broad_list_gives_a_doubtful_span_a_type_but_no_doubtful_subtype():
    priors = {"/person": 0.4, "/place": 0.4, "/person/monk": 0.001}
    types = matcher(priors, calibration=Calibration(offset=0, breadth=5))
    found = types.predict(evidence([-1, -9, -9], [5, -9, -1], [5, -9, 1]), None)
    assert [p.best for p in found] == ["/person", "/person", "/person/monk"]


def test_a_described_type_wins_a_near_tie_and_no_more():
    types = replace(matcher({"/area": 0.01, "/field": 0.01}), described=[1])
    found = types.predict(evidence([3, 2], [3, 0.1]), None)
    assert [p.best for p in found] == ["/field", "/area"]


def test_one_telling_mention_outweighs_several_that_show_nothing():
    types = matcher({"/person": 0.2, "/chef": 0.002})
    alone = evidence([6, 3], [6, -3], [6, -3], [6, -3], [6, -3])
    pooled = types.pool(alone, np.array([0, 0, 0, 0, 4]))
    assert [p.best for p in types.predict(pooled, None)] == ["/chef"] * 4 + ["/person"]


@pytest.mark.parametrize("seed", range(10))
def test_predictions_follow_the_threshold_in_parts_of_any_size(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    paths = {"/" + "/".join(rng.choice([*"abcd"], rng.integers(1, 4))) for _ in range(60)}
    types = matcher({path: rng.uniform(0.001, 0.3) for path in sorted(paths)})
    mentions, threshold = evidence(*rng.normal(-5, 3, (30, len(paths)))), rng.uniform(0.2, 0.9)
    found = types.predict(mentions, threshold)
    fitting = 1 / (1 + np.exp(-mentions.vectors)) > threshold
    for prediction, fits in zip(found, fitting, strict=True):
        assert bool(prediction.types) == fits.any()
        assert prediction.types == list(lineage(prediction.best or ""))
        assert all(threshold < prediction.scores[path] <= 1 for path in prediction.types)
    for prediction, fits in zip(types.predict(mentions, threshold, several=True), fitting):  # noqa: B905
        assert {*prediction.types} == {t for p in np.array(types.paths)[fits] for t in lineage(p)}
    monkeypatch.setattr(name_matching, "MAX_LOGITS", 100)
    assert types.predict(mentions, threshold) == found


@pytest.mark.parametrize(
    ("extra", "score", "types", "best"),
    [
        ("/person/chef", 0.9, ["/person", "/person/actor", "/person/chef"], "/person/chef"),
        ("/person/chef", 0.6, ["/person", "/person/actor", "/person/chef"], "/person/actor"),
        ("/host", 0.6, ["/host", "/person", "/person/actor"], "/host"),
        ("/place/kitchen", 0.9, ["/person", "/person/actor"], "/person/actor"),
    ],
)
def test_an_extra_type_only_ever_adds(extra, score, types, best):
    scores = {"/person": 0.99, "/person/actor": 0.7, "/place": 0.01}
    own = Prediction(["/person", "/person/actor"], "/person/actor", scores)
    named = Prediction(list(lineage(extra)), extra, dict.fromkeys(lineage(extra), score))
    joined = add_extra(own, named, scores.keys())
    assert joined[:2] == (types, best)
    assert joined.scores.items() >= scores.items()
