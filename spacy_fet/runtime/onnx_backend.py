"""Prediction with int8 weights, on a CPU. It needs neither torch nor transformers."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..text.pieces import GAZETTEER_FILE, Encoding, Pieces
from ..text.token_types import Gazetteer
from ..text.windows import Window, first_words, mention_bounds
from .backend import Files, Output, Request, TypeVectors, in_parts
from .threads import Sessions, in_turns, map_threads, thread_count

TOKENIZER_FILE, SHAPES_FILE = "tokenizer.json", "shapes.json"
# The graphs, with their inputs and outputs. Only the first three are always there.
LOWER = "encoder_lower.onnx"  # pieces, token_types → hidden
UPPER = "encoder_upper.onnx"  # hidden, edges → vectors
HEAD = "head.onnx"  # vectors, bounds, positions → logits, attention, features
EARLY_EXIT = "early_exit.onnx"  # hidden, edges → vectors
FINDER = "finder.onnx"  # vectors, sentence_starts → logits
MENTION_VECTORS = "mention_vectors.onnx"  # features → mention_vectors
TYPE_VECTORS = "type_vectors.onnx"  # names → type_vectors, biases, log_priors
# Format 1 has this one in place of them all.
SINGLE_GRAPH = "model.onnx"  # pieces, owners, bounds → logits, attention
GRAPHS = (LOWER, UPPER, HEAD, EARLY_EXIT, FINDER, MENTION_VECTORS, TYPE_VECTORS, SINGLE_GRAPH)

# One window's matrices are too small to share out much further.
MAX_THREADS_PER_WINDOW = 4
WINDOWS_PER_TURN = 16
NAMES_PER_CALL = 256

Work = Callable[[Sequence[Window]], list[Output]]


class OnnxBackend:
    """Exported graphs. The files are parsed when they are first needed.

    Activations are quantized on the scale of a whole call, so every window gets calls of its own.
    Otherwise a Doc's result would depend on its batch.
    """

    def __init__(self, files: Files) -> None:
        self._files = files
        self._sessions = Sessions(files)
        self.shapes: dict[str, Any] = json.loads(files[SHAPES_FILE])
        self.n_types: int = self.shapes["head"]["n_types"]
        self.has_finder = FINDER in files
        self.has_early_exit = EARLY_EXIT in files
        self.has_name_classifier = TYPE_VECTORS in files

    def __reduce__(self) -> tuple[Any, ...]:
        return OnnxBackend, (self._files,)

    @cached_property
    def pieces(self) -> Pieces:
        table = self._files.get(GAZETTEER_FILE)
        gazetteer = Gazetteer.from_bytes(table) if table else None
        return Pieces(self._files[TOKENIZER_FILE].decode(), gazetteer)

    def measure(self, words: Sequence[str]) -> list[int]:
        return self.pieces.sizes(words)

    def predict(
        self, docs: Sequence[Doc], windows: Iterable[Window], request: Request
    ) -> list[Output]:
        n_threads = thread_count(request.n_threads)
        windows = iter(windows)
        first = list(islice(windows, n_threads))
        if not first:
            return []
        # Threads take whole windows, unless there is only one for them to share.
        per_window = min(n_threads, MAX_THREADS_PER_WINDOW) if len(first) == 1 else 1
        make = self._single_graph if SINGLE_GRAPH in self._files else self._stages
        turns = in_turns(chain(first, windows), len(first), WINDOWS_PER_TURN)
        return list(chain(*map_threads(make(request, per_window), turns, len(first))))

    def encode_names(self, names: Sequence[Sequence[str]], n_threads: int | None) -> TypeVectors:
        encoder, pieces = self._encoder(fast=False, n_threads=1), self.pieces

        def encode(words: Sequence[str]) -> np.ndarray:
            return encoder([pieces.encode(words, is_type_name=True)])[0].mean(axis=0)

        means = np.stack(map_threads(encode, names, min(thread_count(n_threads), len(names))))
        session = self._sessions.get(TYPE_VECTORS)
        parts = [
            session.run(None, {"names": means[i : i + NAMES_PER_CALL]})
            for i in range(0, len(means), NAMES_PER_CALL)
        ]
        return TypeVectors(*map(np.concatenate, zip(*parts, strict=True)))

    def to_files(self) -> Files:
        return self._files

    def _encoder(self, *, fast: bool, n_threads: int) -> Callable[..., list[np.ndarray]]:
        """A function from some windows' pieces to their word vectors [words, width]."""
        lower = self._sessions.get(LOWER, n_threads)
        upper = self._sessions.get(EARLY_EXIT) if fast else self._sessions.get(UPPER, n_threads)

        def encode(encodings: Sequence[Encoding]) -> list[np.ndarray]:
            hidden = [
                lower.run(None, {"pieces": e.pieces[None], "token_types": e.token_types[None]})[0]
                for e in encodings
            ]
            return [
                upper.run(None, {"hidden": states, "edges": encoding.edges})[0]
                for states, encoding in zip(hidden, encodings, strict=True)
            ]

        return encode

    def _stages(self, request: Request, n_threads: int) -> Work:
        """The work for some windows. Sessions are opened here, before threads would each do so.

        Each stage takes all the windows in turn, while its code and weights are in the CPU's cache.
        """
        pieces, encoder = self.pieces, self._encoder(fast=request.fast, n_threads=n_threads)
        head = self._sessions.get(HEAD)
        finder: Any = request.add_found and self._sessions.get(FINDER)
        by_name: Any = request.mention_vectors and self._sessions.get(MENTION_VECTORS)

        def find(window: Window, vectors: np.ndarray) -> Window:
            if not (request.add_found and window.search):
                return window
            inputs = {"vectors": vectors, "sentence_starts": first_words([window])}
            return request.add_found(window, finder.run(None, inputs)[0])

        def run_head(vectors: np.ndarray, bounds: np.ndarray, length: int) -> list[np.ndarray]:
            positions = np.arange(length, dtype=np.int64)
            inputs = {"vectors": vectors, "bounds": bounds, "positions": positions}
            *outputs, features = head.run(None, inputs)
            return outputs + by_name.run(None, {"features": features}) if by_name else outputs

        def run(windows: Sequence[Window]) -> list[Output]:
            encoded = encoder([pieces.encode(window.words) for window in windows])
            windows = list(map(find, windows, encoded, strict=True))
            return [
                Output(window, *in_parts(partial(run_head, vectors), mention_bounds([window])))
                for window, vectors in zip(windows, encoded, strict=True)
                if window.targets
            ]

        return run

    def _single_graph(self, _request: Request, n_threads: int) -> Work:
        pieces, session = self.pieces, self._sessions.get(SINGLE_GRAPH, n_threads)

        def run(window: Window) -> Output:
            encoding = pieces.encode(window.words)
            inputs = {"pieces": encoding.pieces[None], "owners": encoding.owners[None]}

            def run_graph(bounds: np.ndarray, _length: int) -> list[np.ndarray]:
                return session.run(None, inputs | {"bounds": bounds})

            return Output(window, *in_parts(run_graph, mention_bounds([window])))

        return lambda windows: list(map(run, windows))
