"""Every kind of encoder under the same head."""

import math
import re

import numpy as np
import pytest
import spacy
import tiny
from tiny import ENCODERS, LISTENERS, TYPER, assert_same, predict

from spacy_fet.errors import FetError

pytest.importorskip("torch")

from spacy_fet.model.transformer_encoder import find_transformer


def encoder_weights(nlp):
    """Those of the typer's own encoder, or of the component that it listens to."""
    model = nlp.pipeline[0][1].model
    model = getattr(model, "encoder", model)
    if source := find_transformer(model):
        return np.concatenate([p.detach().numpy().ravel() for p in source.transformer.parameters()])
    return np.concatenate(
        [node.get_param(name).ravel() for node in model.walk() for name in node.param_names]
    )


def largest_change(nlp, steps=2):
    """`nlp.update` applies a listener's gradient one step late."""
    before = encoder_weights(nlp)
    return abs(encoder_weights(tiny.update(nlp, steps=steps)) - before).max()


@pytest.fixture(scope="module", params=ENCODERS)
def nlp(request, tiny_bert):
    return tiny.train(tiny.with_encoder(request.param, tiny_bert))


def test_it_learns(nlp):
    assert tiny.accuracy(nlp) == 1


def test_disk_and_bytes(nlp, tmp_path):
    assert_same(predict(tiny.reloaded(nlp, tmp_path)), predict(nlp))
    restored = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert_same(predict(restored), predict(nlp))


def test_a_loaded_pipeline_trains_on(nlp, tmp_path):
    assert largest_change(tiny.reloaded(nlp, tmp_path)) > 1e-3


def test_blank_and_long_texts(nlp, tmp_path):
    line = tiny.SENTENCES[4]
    lines = ["", line, " \n", "qzxjqzxjqz " * 200 + line, "None here."]
    loaded, losses = tiny.reloaded(nlp, tmp_path), {}
    for batch in (lines, [""], [" \n"], ["None here."]):
        tiny.update(loaded, batch, losses=losses)
    assert math.isfinite(losses[TYPER])
    assert [bool(p.types) for p in predict(loaded, lines)] == [True] * 2
    assert predict(loaded, [""]) == []


@pytest.mark.parametrize("kind", ENCODERS)
def test_a_frozen_encoder_stays_as_it_is(kind, tiny_bert, tmp_path):
    nlp = tiny.train(tiny.with_encoder(kind, tiny_bert, freeze_encoder=True), steps=0)
    # Weight decay still reaches a shared encoder, which belongs to another component.
    assert largest_change(nlp) <= (1e-4 if kind in LISTENERS else 0)
    assert tiny.accuracy(tiny.update(nlp, steps=30)) > 0.9
    assert_same(predict(tiny.reloaded(nlp, tmp_path)), predict(nlp))


@pytest.mark.parametrize("kind", ["windows", "transformer"])
def test_a_frozen_encoder_reads_each_sentence_once(kind, tiny_bert):
    nlp = tiny.train(tiny.with_encoder(kind, tiny_bert, freeze_encoder=True), steps=0)
    rows = []
    find_transformer(nlp.get_pipe(TYPER).model).transformer.register_forward_hook(
        lambda _module, _inputs, output: rows.extend(output.last_hidden_state)
    )
    tiny.accuracy(tiny.update(nlp, steps=3))
    assert len(rows) == len(tiny.SENTENCES)


def test_scoring_types_and_spans_reads_each_sentence_once(tiny_bert):
    nlp = tiny.train(tiny.with_encoder("windows", tiny_bert, finder=True), steps=0)
    typer, rows = nlp.get_pipe(TYPER), []
    find_transformer(typer.model).transformer.register_forward_hook(
        lambda _module, _inputs, output: rows.extend(output.last_hidden_state)
    )
    before = typer.score(tiny.examples(nlp))
    assert len(rows) == len(tiny.SENTENCES) and "fine_types_span_f" in before
    assert tiny.update(nlp, steps=20).get_pipe(TYPER).score(tiny.examples(nlp)) != before


@pytest.mark.parametrize("kind", ["windows", "transformer", "cnn"])
def test_the_head_has_its_own_learning_rate(kind, tiny_bert):
    nlp = tiny.train(tiny.with_encoder(kind, tiny_bert, head_lr_scale=7.0), steps=0)
    weight = nlp.get_pipe(TYPER).model.backend.head.classifier.direct.weight
    before = weight.detach().clone()
    # Adam's first step is as long as its learning rate.
    assert largest_change(nlp, steps=1) == pytest.approx(0.002, rel=0.05)
    assert (weight - before).abs().max().item() == pytest.approx(0.014, rel=0.05)


@pytest.mark.parametrize("kind", ["windows", "transformer", "cnn"])
def test_new_types_start_from_the_encoder_already_held(kind, tiny_bert):
    nlp = tiny.train(tiny.with_encoder(kind, tiny_bert), steps=2)
    before = encoder_weights(nlp)
    tiny.train(nlp, ["[Oslo](/place)"], steps=0)
    assert nlp.get_pipe(TYPER).labels == ("/place",)
    assert np.array_equal(encoder_weights(nlp), before)


@pytest.mark.parametrize("kind", ["windows", "transformer"])
def test_a_checkpoint_stored_in_bfloat16(kind, tmp_path):
    checkpoint = tiny.save_encoder(tmp_path / "bert", dtype="bfloat16")
    nlp = tiny.train(tiny.with_encoder(kind, checkpoint), steps=2)
    assert_same(predict(tiny.reloaded(nlp, tmp_path / "saved")), predict(nlp))


def test_mixed_precision_learns(tiny_bert, monkeypatch):
    monkeypatch.setattr("spacy_fet.model.transformer_encoder.has_fast_bfloat16", lambda _: True)
    nlp = tiny.blank_typer(tiny.window_transformer(tiny_bert, mixed_precision=True))
    assert tiny.accuracy(tiny.train(nlp)) == 1


def test_a_window_longer_than_the_encoder_is_refused(tiny_bert):
    nlp = tiny.with_encoder("windows", tiny_bert, window=500)
    with pytest.raises(FetError, match="window of 500"):
        tiny.train(nlp)
    with pytest.raises(FetError, match="no weights"):
        predict(nlp)


@pytest.mark.parametrize("model_type", ["bert", "modernbert"])
@pytest.mark.parametrize(("share", "trained"), [(0, "0123"), (0.5, "23"), (1, "")])
def test_only_the_layers_above_the_frozen_share_learn(model_type, share, trained, tmp_path):
    checkpoint = tiny.save_encoder(tmp_path, model_type, num_hidden_layers=4)
    nlp = tiny.blank_typer(tiny.window_transformer(checkpoint, frozen_share=share))
    transformer = find_transformer(tiny.train(nlp, steps=0).get_pipe(TYPER).model).transformer
    before = {name: weight.clone() for name, weight in transformer.state_dict().items()}
    tiny.update(nlp)
    changed = [name for name, w in transformer.state_dict().items() if not w.equal(before[name])]
    assert set(re.findall(r"layers?\.(\d)", " ".join(changed))) == set(trained)
    assert any("embeddings" in name for name in changed) == (share == 0)


@pytest.mark.parametrize("dropout", [False, True])
def test_the_encoders_dropout_can_be_switched_off(tiny_bert, dropout):
    nlp = tiny.train(tiny.blank_typer(tiny.window_transformer(tiny_bert, dropout=dropout)), steps=0)
    first, second = (nlp.get_pipe(TYPER).update(tiny.examples(nlp)) for _ in range(2))
    assert (first != second) == dropout
