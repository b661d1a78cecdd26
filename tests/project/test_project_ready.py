"""The parts of the ready model's recipe that need neither corpora nor weights."""

import pytest
import torch

from project.ready.inventory import PATH_OF, TYPES, WRITTEN, exactly, read_lists
from project.ready.passages.bounds import trimmed
from project.ready.passages.markup import marked_passages, read_marked
from project.ready.passages.passage import ENTITY, TERM, Mention, Sentence
from project.ready.training.rounds import Stage, train, trained_weights
from spacy_fet.errors import FetError


def test_marked_text_becomes_sentences_with_their_mentions(tmp_path):
    path = tmp_path / "marked.txt"
    text = "[Yahoo! Japan|company|Portal; site]'s chef plays the {viola da gamba|instrument}. Yes."
    path.write_text(text, encoding="utf-8")
    [(first, second)] = marked_passages(path)
    assert [(" ".join(first.text_of(m)), m.paths, m.kinds, m.tag) for m in first.mentions] == [
        ("Yahoo ! Japan", ("/organization/company",), ("portal", "site"), ENTITY),
        ("viola da gamba", (), ("instrument",), TERM),
    ]
    assert (second.words, second.mentions) == (["Yes", "."], [])


def test_a_last_part_names_one_type_and_every_type_has_its_nouns():
    assert len(PATH_OF) == len(TYPES)
    assert sorted(PATH_OF[last] for [last], *_ in read_lists("nouns.txt")) == list(TYPES)


def test_no_line_of_the_dev_texts_is_trained_on():
    def long_lines(path):
        lines = (line for text, _ in read_marked(path) for line in text.splitlines())
        return {line for line in lines if len(line.split()) > 4}

    trained = set().union(*map(long_lines, (WRITTEN / "texts").glob("*.txt")))
    assert len(trained) > 4000
    assert not trained & long_lines(WRITTEN / "dev.txt")


@pytest.mark.parametrize(
    ("name", "kind", "bare"),
    [
        ("Mr. Okafor", "person", "Okafor"),
        ("Sen . Ada Okafor", "politician", "Ada Okafor"),
        ("Dr .", "person", "Dr ."),
        ("Dr. Dre", "musician", "Dr. Dre"),
        ("Dr. Pepper", "food", "Dr. Pepper"),
        ("New York - based", "city", "New York"),
        ("Baden - Baden", "city", "Baden - Baden"),
    ],
)
def test_honorifics_and_endings_are_no_part_of_a_name(name, kind, bare):
    words = ["See", *name.split(), "!"]
    sentence = trimmed(Sentence(words, [Mention(1, len(words) - 1, exactly(kind))]))
    assert [" ".join(sentence.text_of(mention)) for mention in sentence.mentions] == [bare]


def test_a_stopped_stage_resumes_to_the_same_weights(tmp_path):
    def stage(stop_in=None):
        torch.manual_seed(0)
        network = torch.nn.Linear(2, 1)

        def batches(number, chance):
            if number == stop_in:
                raise KeyboardInterrupt
            return 4, [torch.tensor([chance.random(), 1]) for _ in range(4)]

        return Stage(network, {"": 0.1}, 3, batches, lambda x, _: {"loss": network(x).sum() ** 2})

    train(stage(), tmp_path / "whole.pt")
    with pytest.raises(KeyboardInterrupt):
        train(stage(stop_in=2), tmp_path / "stopped.pt")
    with pytest.raises(FetError, match="after round 2"):
        trained_weights(tmp_path / "stopped.pt")
    train(stage(), tmp_path / "stopped.pt")
    whole, resumed = (trained_weights(tmp_path / f"{name}.pt") for name in ("whole", "stopped"))
    assert torch.equal(whole["weight"], resumed["weight"])
    assert not torch.equal(whole["weight"], stage().network.weight)
