"""The first ready model's scores, which are taught beside Few-NERD's labels."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab
from torch import Tensor

from spacy_fet.labels.probabilities import SinglePath
from spacy_fet.labels.taxonomy import Taxonomy
from spacy_fet.pipeline.storage import read_folder
from spacy_fet.runtime.backend import Request
from spacy_fet.runtime.onnx_backend import OnnxBackend
from spacy_fet.text.windows import WindowPlanner

from ..inventory import FIRST_TYPES, NO_TYPE, PATHS, nearest
from ..passages.passage import Sentence
from ..prepare import Material
from ..training.mixture import MAX_PIECES

_COLUMNS = [*sorted(FIRST_TYPES), NO_TYPE]
# For each of our paths, the column of the scores that it counts as.
GROUPS = torch.tensor([_COLUMNS.index(nearest(path, FIRST_TYPES)) for path in PATHS])
# It learnt from a far larger teacher on these sentences, and knows little of other genres.
TAUGHT_SOURCES = ("fewnerd", "fewnerd_partial")


def first_scores(material: Material, folder: Path) -> Tensor:
    """Its scores for Few-NERD's mentions, each of which is given its row. The folder keeps them."""
    sentences = [sentence for name in TAUGHT_SOURCES for [sentence] in material.passages[name]]
    n_rows = 0
    for sentence in sentences:
        numbered = enumerate(sentence.mentions, n_rows)
        sentence.mentions[:] = [mention._replace(row=row) for row, mention in numbered]
        n_rows += len(sentence.mentions)
    if not (path := folder / "first.safetensors").exists():
        save_file({"scores": _score(sentences, n_rows, folder / "first")}, path)
    return load_file(path)["scores"]


def _score(sentences: list[Sentence], n_rows: int, typer: Path) -> Tensor:
    """The probability of each of its paths, and then of no type."""
    settings, weights = read_folder(typer)
    assert settings is not None and weights is not None
    assert settings.types == _COLUMNS[:-1]
    backend, vocab = OnnxBackend(weights), Vocab()
    paths = SinglePath(Taxonomy(settings.types), may_abstain=True)
    planner = WindowPlanner(measure=backend.measure, limit=MAX_PIECES, around_mentions=True)
    scores = torch.zeros(n_rows, len(settings.types) + 1, dtype=torch.float16)
    for batch in minibatch(map(Sentence.cleaned, sentences), 1000):
        docs = [Doc(vocab, s.words, sent_starts=[1] + [-1] * len(s.words[1:])) for s in batch]
        offsets = [[mention[:2] for mention in sentence.mentions] for sentence in batch]
        windows = planner.plan(docs, offsets, [False] * len(docs))
        for window, logits, *_ in backend.predict(docs, windows, Request()):
            rows = [batch[window.doc].mentions[target.number].row for target in window.targets]
            scores[rows] = torch.tensor(paths.path_logits(logits)).softmax(dim=-1).half()
    return scores
