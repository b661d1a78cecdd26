import spacy
import tiny

from project.rebalance import rebalance
from spacy_fet import convert


def test_a_type_that_is_commoner_in_dev_gains(tmp_path, tiny_bert):
    nlp = tiny.blank_typer(tiny.window_transformer(tiny_bert), single_path=True)
    tiny.train(nlp, steps=1).to_disk(tmp_path / "typer")
    dev = tmp_path / "dev.txt"
    dev.write_text("\n".join(f"[Oslo](/location/city) {n}" for n in range(2000)))
    convert(dev, tmp_path / "dev")

    rebalance(tmp_path / "typer", tmp_path / "dev")

    assert {p.best for p in tiny.predict(nlp)} != {"/location/city"}
    assert {p.best for p in tiny.predict(spacy.load(tmp_path / "typer"))} == {"/location/city"}
