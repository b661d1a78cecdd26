import random

import numpy as np
import pytest
import spacy
import tiny
from tiny import TYPER
from typer.testing import CliRunner

from spacy_fet import FetError, adapt
from spacy_fet.adaptation import run
from spacy_fet.adaptation.holdout import count_types, hold_out
from spacy_fet.cli import app
from spacy_fet.corpus import Record, count_mentions
from spacy_fet.labels.gold import Mention

SEVERAL = [
    "[Ada](/人/選手, /人/作家) scored and wrote.",
    "[Toni](/人/作家) wrote a novel.",
    "[Oslo](ville) sells fish.",
]


def write(folder, lines):
    path = folder / "data.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def unexported(monkeypatch):
    """An export takes seconds, and most of these tests are not about it."""
    monkeypatch.setattr(run, "quantize", lambda nlp, records: None)


def test_the_command_scores_on_data_that_it_sets_aside(tmp_path, tiny_bert):
    lines = [f"{line} {n}" for n in range(16) for line in tiny.SENTENCES]
    data = write(tmp_path, [*lines, "[Mars](/planet) is red."])
    output = tmp_path / "typer"
    arguments = ["adapt", str(data), str(output), "--encoder", str(tiny_bert), "--lang", "de"]
    result = CliRunner().invoke(app, arguments)
    assert result.exit_code == 0, result.output
    scores, advice = result.stdout.split("Needs more examples")
    assert "Macro F1" in scores and "/person/athlete" in scores
    assert "/planet" in advice

    nlp = spacy.load(output)
    assert nlp.lang == "de"
    assert nlp.get_pipe(TYPER).model.is_int8
    assert nlp.config["paths"]["train"] is None


def test_the_ready_model_learns_several_types_in_any_script(tmp_path):
    result = adapt(write(tmp_path, SEVERAL * 3), tmp_path / "typer")
    assert result.evaluation is None
    assert result.weak_types() == ["/ville", "/人", "/人/作家", "/人/選手"]

    nlp = spacy.blank("en")
    nlp.add_pipe(TYPER, source=spacy.load(tmp_path / "typer"))
    assert nlp.get_pipe(TYPER).model.is_int8
    assert [p.types for p in tiny.predict(nlp, SEVERAL)] == [
        ["/人", "/人/作家", "/人/選手"],
        ["/人", "/人/作家"],
        ["/ville"],
    ]


def test_the_seed_decides_the_model(tmp_path, labelled_file, tiny_bert, unexported):
    def weights(name, seed):
        nlp = adapt(labelled_file, tmp_path / name, encoder=str(tiny_bert), seed=seed).nlp
        return nlp.get_pipe(TYPER).model.backend.head.classifier.direct.weight.detach().numpy()

    first = weights("a", 1)
    assert np.array_equal(weights("b", 1), first)
    assert not np.array_equal(weights("c", 2), first)


def test_slips_in_the_data_are_pointed_out(tmp_path, tiny_bert, unexported):
    data = write(tmp_path, [*SEVERAL, "A [Boeing 747](/aircraft) left.", "Take [aspirin] (drug)."])
    result = adapt(data, tmp_path / "typer", dev=data, encoder=str(tiny_bert))
    assert "[aspirin] (drug)" in result.remarks[0]
    assert "also in the training data: 5" in result.remarks[1]
    assert tiny.predict(result.nlp, ["[Oslo]"])[0].types
    assert not result.nlp(tiny.marked(result.nlp, "[$4 million]", "MONEY")).ents[0]._.fine_types


def test_noisy_labels_give_one_path(tmp_path, tiny_bert, unexported):
    nlp = adapt(write(tmp_path, SEVERAL), tmp_path / "a", encoder=str(tiny_bert), noisy=True).nlp
    assert all(len(p.types) <= 2 for p in tiny.predict(nlp, SEVERAL))


def test_balance_moves_the_odds_towards_rare_types(tmp_path, tiny_bert, unexported):
    data = write(tmp_path, ["[Oslo](/city) sells fish."] * 18 + ["[Ada](/poet) wrote."] * 3)

    def odds(balance):
        options = {"encoder": str(tiny_bert), "lang": "de", "noisy": True, "balance": balance}
        nlp = adapt(data, tmp_path / str(balance), **options).nlp
        city, poet = nlp.get_pipe(TYPER).model.backend.head.classifier.direct.bias.exp().tolist()
        return poet / city

    # With two more mentions of each type, there are 20 cities for 5 poets.
    assert odds(0.5) / odds(0) == pytest.approx(4**0.5, rel=1e-3)


@pytest.mark.parametrize(
    "options", [{"balance": 0.5}, {"balance": 2, "noisy": True}, {"balance": 1, "extend": True}]
)
def test_a_balance_that_cannot_work_is_refused(options, labelled_file, tmp_path):
    with pytest.raises(FetError, match="--balance"):
        adapt(labelled_file, tmp_path / "typer", **options)


def test_an_encoder_that_int8_would_spoil_stays_in_float(
    tmp_path, labelled_file, tiny_bert, monkeypatch
):
    quantize = run.quantize

    def spoil(nlp, records):
        nlp.get_pipe(TYPER).model.backend.head.classifier.direct.bias.data[0] = -100
        nlp.get_pipe(TYPER).model.backend.head.classifier.direct.weight.data *= -1
        quantize(nlp, records)

    monkeypatch.setattr(run, "quantize", spoil)
    result = adapt(labelled_file, tmp_path / "typer", encoder=str(tiny_bert))
    assert any("stays in float" in remark for remark in result.remarks)
    head = spacy.load(tmp_path / "typer").get_pipe(TYPER).model.backend.head
    assert head.classifier.direct.bias[0] > -50


def test_a_folder_is_replaced_only_when_asked(tmp_path, labelled_file, tiny_bert, unexported):
    output, options = tmp_path / "typer", {"encoder": str(tiny_bert)}
    spacy.blank("en").to_disk(output)
    with pytest.raises(FetError, match="--overwrite"):
        adapt(labelled_file, output, **options)
    adapt(labelled_file, output, overwrite=True, **options)
    assert spacy.load(output).pipe_names == [TYPER]
    with pytest.raises(FetError, match=r"data\.txt, which would be lost"):
        adapt(write(output, SEVERAL), output, overwrite=True, **options)
    with pytest.raises(FetError, match="other than a pipeline"):
        adapt(labelled_file, tmp_path, overwrite=True, **options)


def test_an_interrupted_run_leaves_nothing(
    tmp_path, labelled_file, tiny_bert, unexported, monkeypatch
):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    monkeypatch.setattr("spacy_fet.pipeline.component.FineGrainedTyper.to_disk", interrupt)
    with pytest.raises(KeyboardInterrupt):
        adapt(labelled_file, tmp_path / "typer", encoder=str(tiny_bert))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (SEVERAL, {"lang": "de"}, "--encoder"),
        (["[Oslo](/a/b) and [Lagos](/a/b)"], {"lang": "de", "encoder": "any"}, "at least two"),
        (SEVERAL, {"extend": True, "encoder": "any"}, "takes no --encoder"),
        (SEVERAL, {"lang": "german", "encoder": "any"}, "german"),
        (SEVERAL, {"encoder": "no/such-encoder"}, "no/such-encoder"),
    ],
)
def test_mistakes_are_named(tmp_path, lines, options, message):
    with pytest.raises(FetError, match=message):
        adapt(write(tmp_path, lines), tmp_path / "typer", **options)


@pytest.mark.parametrize("seed", range(10))
def test_held_out_data_is_unseen_and_starves_no_type(seed):
    rng = random.Random(seed)
    records = [
        Record([str(rng.randrange(300))], [Mention(0, 1, (f"/{int(rng.expovariate(0.3))}",))])
        for _ in range(rng.randrange(20, 600))
    ]
    train, dev = hold_out(records, seed)
    assert sorted(train + dev, key=id) == sorted(records, key=id)
    assert not {r.words[0] for r in train} & {r.words[0] for r in dev}
    assert not dev or count_mentions(dev) >= 30
    assert all(2 * count_types(train)[path] >= n for path, n in count_types(records).items())
