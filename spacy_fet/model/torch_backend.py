"""Float weights in torch modules: for training, and for prediction on a CPU or a GPU."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from math import isqrt
from typing import Any, Self

import numpy as np
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Optimizer, get_ops, use_ops, xp2torch
from thinc.types import Floats2d

from ..labels.label_data import LabelData
from ..labels.tags import PRIOR_LOGITS
from ..labels.warm_start import WarmStart
from ..nn.early_exit import EarlyExit
from ..nn.finder import Finder
from ..nn.head import TyperHead
from ..nn.hybrid_classifier import HybridClassifier, embed_types
from ..nn.network import Dropouts, Network, build_head
from ..runtime.backend import Files, Output, Request, TypeVectors, in_parts
from ..runtime.onnx_backend import NAMES_PER_CALL, OnnxBackend
from ..runtime.threads import torch_threads
from ..text.pieces import GAZETTEER_FILE, Pieces
from ..text.token_types import Gazetteer
from ..text.windows import Window, mention_bounds
from .encoders import Encoder, VectorCache, as_encoder, split
from .inheritance import inherit
from .transformer_encoder import TransformerEncoder
from .typer_model import FLOAT_FILE, Batch, Logits, TyperModel, listeners
from .wrapped_heads import FINDER_NAME, module_of, wrap_finder, wrap_head

# Bounds the memory of one call of the encoder, and of the head.
_WORDS_PER_CALL = {"cpu": 2**12, "gpu": 2**16}


class TorchBackend:
    """Its weights are in the sublayers of a `TyperModel`, where Thinc and spaCy look for them."""

    def __init__(self, model: TyperModel) -> None:
        _limit_kernel_caches()
        self._model = model
        self._dropouts = Dropouts(*model.options.dropouts)
        self._on_gpu = model.on_gpu
        self._ops: Any = model.ops if self._on_gpu else get_ops("cpu")
        self.early_exit: EarlyExit | None = None
        self._cache: VectorCache | None = None
        self._is_fixed: np.ndarray | None = None  # For each type, whether training leaves it alone.
        with self._own_device():
            # Before a saved model is read, an encoder must have all of its sublayers.
            if isinstance(encoder := self._encoder(), TransformerEncoder):
                encoder.layer.ops = self._ops

    @property
    def head(self) -> TyperHead:
        return module_of(self._model.layers[1])

    @property
    def finder(self) -> Finder | None:
        return module_of(self._model.layers[2]) if self.has_finder else None

    @property
    def n_types(self) -> int:
        head: Any = self.head if len(self._model.layers) > 1 else None
        return head.classifier.direct.out_features if head else 0

    @property
    def has_finder(self) -> bool:
        return len(self._model.layers) > 2

    @property
    def has_early_exit(self) -> bool:
        return self.early_exit is not None

    @property
    def has_name_classifier(self) -> bool:
        return self.head.name_classifier is not None

    def network(self) -> tuple[Network, Pieces]:
        """The modules and the tokenizer of a typer on a `WindowTransformer`."""
        encoder = self._transformer_encoder()
        modules = encoder.source.transformer, self.head, self.finder, self.early_exit
        return Network(*modules), encoder.pieces

    def measure(self, words: Sequence[str]) -> list[int]:
        return self._encoder().measure(words)

    def predict(
        self, docs: Sequence[Doc], windows: Iterable[Window], request: Request
    ) -> list[Output]:
        with torch_threads(request.n_threads), torch.no_grad():
            batches = (Batch(docs, chunk) for chunk in self._chunks(windows))
            return [output for batch in batches for output in self._predict(batch, request)]

    @contextmanager
    def caching(self) -> Iterator[None]:
        """Keep word vectors for the requests that allow it, while the weights stay as they are."""
        lasting = self._cache
        self._cache = lasting or VectorCache()
        try:
            yield
        finally:
            self._cache = lasting

    def encode_names(self, names: Sequence[Sequence[str]], n_threads: int | None) -> TypeVectors:
        encoder, classifier = self._transformer_encoder(), self.head.name_classifier
        assert classifier is not None
        parts = []
        with torch_threads(n_threads), torch.no_grad():
            for i in range(0, len(names), NAMES_PER_CALL):
                some = names[i : i + NAMES_PER_CALL]
                encodings = [encoder.pieces.encode(words, is_type_name=True) for words in some]
                vectors = encoder.word_vectors(encodings, False).split(list(map(len, some)))
                parts.append(classifier(torch.stack([words.mean(dim=0) for words in vectors])))
        return TypeVectors(*(torch.cat(field).cpu().numpy() for field in zip(*parts, strict=True)))

    def to_files(self) -> Files:
        gazetteer = getattr(self._model.encoder, "gazetteer", None)
        files = {} if gazetteer is None else {GAZETTEER_FILE: gazetteer.to_bytes()}
        return {FLOAT_FILE: self._model.to_bytes(), **files}

    def from_files(self, files: Files) -> Self:
        saved: Any = srsly.msgpack_loads(files[FLOAT_FILE])
        has_finder = any(node["name"] == FINDER_NAME for node in saved["nodes"])
        self._set_heads(torch.nn.Module(), torch.nn.Module() if has_finder else None)
        with self._own_device(), torch_threads(None):
            self._model.from_dict(saved)
        if GAZETTEER_FILE in files:
            table = Gazetteer.from_bytes(files[GAZETTEER_FILE])
            self._transformer_encoder().layer.gazetteer = table
        return self

    def adopt(self, int8: OnnxBackend, keep_early_exit: bool) -> None:
        """Take the float form of int8 weights."""
        from ..runtime.export import restore

        with self._own_device(), torch_threads(None):
            # `require_gpu` tells torch which GPU to use, but leaves `ops.device_id` at 0.
            network = restore(int8, self._dropouts).to("cuda" if self._on_gpu else "cpu")
            self._transformer_encoder().adopt(network.transformer, int8.pieces)
        self._set_heads(network.head, network.finder)
        self.early_exit = network.early_exit if keep_early_exit else None

    def start(
        self, docs: Sequence[Doc], labels: LabelData, bias: np.ndarray, warm: WarmStart | None
    ) -> None:
        """Build a head for these types. An encoder and a finder that have weights keep them.

        With `warm`, the attentions are kept too, and the classifier starts from the earlier one.
        """
        options, is_trained = self._model.options, len(self._model.layers) > 1
        with self._own_device():
            width = self._encoder().start(docs, options.window, is_trained)
        n_types = len(labels["types"])
        rank = isqrt(n_types) if options.latent_rank is None else options.latent_rank
        rank = min(rank, n_types - 1) if labels["pairs"] and not options.extend else 0
        head = build_head(
            HybridClassifier(width=2 * width, n_types=n_types, latent_rank=rank),
            width=width,
            dropouts=self._dropouts,
            mention_attention=options.mention_attention,
            context_attention=options.context_attention,
        )
        weights = {"classifier.direct.bias": torch.tensor(bias)}
        if rank:
            weights["classifier.type_embeddings"] = embed_types(
                labels["pairs"], n_types=n_types, n_mentions=labels["n_mentions"], rank=rank
            )
        head.load_state_dict(weights, strict=False)
        if warm is not None:
            self._is_fixed = inherit(head, self.head.cpu(), warm, extend=options.extend)
        finder = self.finder
        if finder is None and options.finder:
            finder = Finder(width=width)
            finder.output.bias.data = torch.tensor(PRIOR_LOGITS)
        self._set_heads(head, finder)
        fits = 4 * width * labels["n_words"] <= VectorCache.MAX_BYTES
        self._cache = VectorCache() if options.freeze_encoder and fits else None

    def shift_biases(self, shifts: np.ndarray) -> None:
        """Add these [types] to the logits from now on."""
        classifier: Any = self.head.classifier
        classifier.direct.bias.data += classifier.direct.bias.new_tensor(shifts)

    def forward(self, batch: Batch, is_train: bool) -> tuple[Logits, Callable]:
        vectors, backprop_encoder = self._encode(batch, is_train, cache=is_train)
        head, *finder = self._model.layers[1:]
        types, tags = self._ops.alloc2f(0, self.n_types), None
        backprop_head = backprop_finder = None
        if any(window.targets for window in batch.windows):
            types, backprop_head = head((vectors, batch.windows), is_train)
        if finder and batch.windows:
            tags, backprop_finder = finder[0]((vectors, batch.windows), is_train)

        def backprop(d_logits: Logits) -> Any:
            d_vectors = self._ops.alloc2f(*vectors.shape)
            if self._is_fixed is not None:
                d_types: Any = d_logits.types * ~self._is_fixed
                d_logits = d_logits._replace(types=d_types)
            for step, gradient in zip((backprop_head, backprop_finder), d_logits, strict=True):
                if step is not None:
                    d_vectors += step(self._ops.asarray(gradient))
            return backprop_encoder(d_vectors)

        return Logits(types, tags), backprop

    def finish_update(self, optimizer: Optimizer) -> None:
        options = self._model.options
        if not options.freeze_encoder:
            self._model.encoder.finish_update(optimizer)
        head_optimizer: Any = partial(optimizer, lr_scale=options.head_lr_scale)
        for layer in self._model.layers[1:]:
            layer.finish_update(head_optimizer)

    def _own_device(self) -> AbstractContextManager:
        """Thinc puts new torch modules on the device of its current ops."""
        return nullcontext() if self._on_gpu else use_ops("cpu")

    def _set_heads(self, head: torch.nn.Module, finder: torch.nn.Module | None) -> None:
        with self._own_device():
            finders = [] if finder is None else [wrap_finder(finder)]
            self._model.layers[1:] = [wrap_head(head, self._dropouts), *finders]

    def _encoder(self, fast: bool = False) -> Encoder:
        """Made anew each time, since `replace_listeners` swaps the layer."""
        early_exit = self.early_exit if fast else None
        return as_encoder(self._model.encoder, self._model.attrs["whole_docs"], early_exit)

    def _transformer_encoder(self) -> TransformerEncoder:
        encoder = self._encoder()
        assert isinstance(encoder, TransformerEncoder)
        return encoder

    def _encode(
        self, batch: Batch, is_train: bool, *, cache: bool, fast: bool = False
    ) -> tuple[Floats2d, Callable]:
        encoder, frozen, ops = self._encoder(fast), self._model.options.freeze_encoder, self._ops
        if encoder.reads_whole_docs:
            vectors, backprop = encoder.encode(batch, is_train)
            # The last listener's call is what sends the others' gradients upstream.
            return ops.asarray(vectors), lambda d: backprop(d * 0 if frozen else d)
        if not batch.windows:
            return ops.alloc2f(0, 0), _no_backprop
        if self._cache is not None and cache:
            parts = map(ops.asarray, self._cache.encode(encoder, batch))
            return ops.xp.concatenate(list(parts)), _no_backprop
        vectors, backprop = encoder.encode(batch, is_train and not frozen)
        return ops.asarray(vectors), _no_backprop if frozen else backprop

    def _predict(self, batch: Batch, request: Request) -> Iterator[Output]:
        vectors, _ = self._encode(batch, False, cache=request.cache, fast=request.fast)
        windows = batch.windows
        if request.add_found:
            tags = self._ops.to_numpy(self._model.layers[2].predict((vectors, windows)))
            pairs = zip(windows, split(tags, [len(w.words) for w in windows]), strict=True)
            windows = [request.add_found(w, rows) if w.search else w for w, rows in pairs]
        if not len(bounds := mention_bounds(windows)):
            return
        head: Any = self.head.eval()
        tensor = xp2torch(vectors, device=next(head.parameters()).device)

        def run_head(bounds: np.ndarray, length: int) -> list[np.ndarray]:
            first, last = bounds[:, 0].min(), bounds[:, 3].max()
            rows = torch.as_tensor(bounds - first, device=tensor.device)
            *outputs, features = head(tensor[first:last], rows, length)
            if request.mention_vectors:
                outputs.append(head.name_classifier.mention_vectors(features))
            return [output.cpu().numpy() for output in outputs]

        counts = [len(window.targets) for window in windows]
        arrays = in_parts(run_head, bounds, _WORDS_PER_CALL[self._ops.device_type])
        for window, *rows in zip(windows, *(split(a, counts) for a in arrays), strict=True):
            if window.targets:
                yield Output(window, *rows)

    def _chunks(self, windows: Iterable[Window]) -> Iterator[list[Window]]:
        """An encoder of whole Docs would repeat its work if a Doc were in two chunks."""
        by_doc = self._encoder().reads_whole_docs and not listeners(self._model.encoder)
        chunk: list[Window] = []
        size = 0
        for window in windows:
            is_full = size >= _WORDS_PER_CALL[self._ops.device_type]
            if is_full and not (by_doc and window.doc == chunk[-1].doc):
                yield chunk
                chunk, size = [], 0
            chunk.append(window)
            size += len(window.words)
        if chunk:
            yield chunk


def _limit_kernel_caches() -> None:
    """On a CPU, torch's oneDNN keeps a kernel and its buffers for each shape that it has met, up to
    1,024. Batches of text rarely repeat a shape, so training would creep by a gigabyte."""
    for name in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(name, "16")


def _no_backprop(_gradient: Floats2d) -> None:
    return None
