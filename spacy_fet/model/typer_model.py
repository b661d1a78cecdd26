"""The Thinc model of a typer. It holds one set of weights, in one of the two backends."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from spacy.tokens import Doc
from thinc.api import Model, Optimizer
from thinc.types import Floats2d

from ..errors import FetError, has_torch, require_torch
from ..runtime.backend import Backend, Files
from ..runtime.onnx_backend import OnnxBackend
from ..text.windows import Window, WindowPlanner
from .window_transformer import WindowTransformer

if TYPE_CHECKING:
    from .torch_backend import TorchBackend

FLOAT_FILE = "model"
NO_UPSTREAM = (
    "The typer's encoder is a listener, but no component has encoded the text for it. Put the "
    "tok2vec or transformer that it was trained with before it, or give it its own copy with "
    "nlp.replace_listeners."
)


class Batch(NamedTuple):
    docs: Sequence[Doc]
    windows: Sequence[Window]


class Logits(NamedTuple):
    types: Floats2d  # A row for each target of the batch's windows.
    tags: Floats2d | None  # The finder's, with a row for each word.


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """The arguments of `spacy_fet.HybridTyper.v1`. They live in the config, not in the weights."""

    window: int
    shared_window: int | None
    finder: bool
    mention_attention: bool
    context_attention: bool
    latent_rank: int | None
    single_path: bool | None
    dropouts: tuple[float, float, float]  # Of words, positions and features.
    head_lr_scale: float
    freeze_encoder: bool
    extend: bool = False  # New types join the earlier ones, whose weights stay as they are.


class TyperModel(Model[Batch | Sequence[Doc], Logits]):
    """Its sublayers are the encoder and, with float weights, the head and any finder."""

    def __init__(self, encoder: Model, options: ModelOptions) -> None:
        super().__init__(
            "hybrid_typer",
            _forward,
            layers=[encoder],
            refs={"tok2vec": encoder},
            # Saved, so that a model reads text in the same way after `replace_listeners`.
            attrs={"whole_docs": bool(listeners(encoder))},
        )
        self.options = options
        self.start_from: Path | None = None  # A saved typer for the component to load.
        self.backend: Backend | None = None
        self._gpu_copy: Backend | None = None

    @property
    def encoder(self) -> Model:
        return self.layers[0]

    @property
    def is_int8(self) -> bool:
        return isinstance(self.backend, OnnxBackend)

    @property
    def on_gpu(self) -> bool:
        """CuPy may have a GPU that torch cannot use, and then the typer stays on the CPU."""
        if self.ops.device_type != "gpu" or not has_torch():
            return False
        import torch

        return torch.cuda.is_available()

    def for_prediction(self) -> Backend:
        """The backend, or a float copy of it where int8 weights meet a GPU."""
        assert self.backend is not None
        if not (self.is_int8 and self.on_gpu):
            return self.backend
        if self._gpu_copy is None:
            assert isinstance(self.encoder, WindowTransformer)
            copy = TyperModel(WindowTransformer(self.encoder.options), self.options)
            copy.ops, copy.backend = self.ops, self.backend
            self._gpu_copy = copy.to_torch(keep_early_exit=True)
        return self._gpu_copy

    def caching(self) -> AbstractContextManager:
        """Within it, float weights encode a window only once."""
        return nullcontext() if self.backend is None or self.is_int8 else self.to_torch().caching()

    def to_torch(self, *, keep_early_exit: bool = False) -> TorchBackend:
        """Go over to float weights, from the int8 ones if there are any, and return the backend.

        The early exit is dropped unless it is asked for, since training would not keep it right.
        """
        if self.backend is None or isinstance(self.backend, OnnxBackend):
            require_torch("Training")
            from .torch_backend import TorchBackend

            backend = TorchBackend(self)
            if self.backend is not None:
                backend.adopt(self.backend, keep_early_exit)
            self.backend, self._gpu_copy = backend, None
        return self.backend  # type: ignore[return-value]

    def from_files(self, files: Files) -> None:
        """Replace the weights. If these are none or fail to load, the model is left with none."""
        self.backend = self._gpu_copy = None
        del self.layers[1:]
        if isinstance(self.encoder, WindowTransformer):
            self.encoder.layers.clear()
            self.encoder.gazetteer = None
        elif files and FLOAT_FILE not in files:
            raise FetError("int8 weights need spacy_fet.WindowTransformer.v1 as the tok2vec.")
        if FLOAT_FILE in files:
            require_torch("A typer with float weights")
            from .torch_backend import TorchBackend

            self.backend = TorchBackend(self).from_files(files)
        elif files:
            self.backend = OnnxBackend(files)

    def finish_update(self, optimizer: Optimizer) -> None:
        if self.backend is not None and not self.is_int8:
            self.to_torch().finish_update(optimizer)


def listeners(encoder: Model) -> list[Model]:
    return [node for node in encoder.walk() if hasattr(node, "upstream_name")]


def _forward(model: TyperModel, batch: Any, is_train: bool) -> tuple[Logits, Callable]:
    """Docs in place of a batch, as `spacy debug model` passes them, stand for their entities."""
    backend = model.to_torch()
    if not isinstance(batch, Batch):
        planner = WindowPlanner(measure=backend.measure, limit=model.options.window)
        entities = [[(ent.start, ent.end) for ent in doc.ents] for doc in batch]
        batch = Batch(batch, list(planner.plan(batch, entities, [True] * len(batch))))
    return backend.forward(batch, is_train)
