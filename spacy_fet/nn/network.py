"""All of a typer's torch modules, and how each is rebuilt from its saved weights."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from torch import Tensor, nn

from .attention import ContextAttention, MentionAttention
from .early_exit import EarlyExit
from .finder import Finder
from .head import TyperHead
from .hybrid_classifier import HybridClassifier
from .name_classifier import NameClassifier

Weights = Mapping[str, Tensor]


class Dropouts(NamedTuple):
    word: float = 0.0
    position: float = 0.0
    feature: float = 0.0


class Network(nn.Module):
    """The parts under the names that their weights have in an int8 typer's graphs."""

    def __init__(
        self,
        transformer: Any,
        head: TyperHead,
        finder: Finder | None = None,
        early_exit: EarlyExit | None = None,
    ) -> None:
        super().__init__()
        self.transformer = transformer
        self.head = head
        self.finder = finder
        self.early_exit = early_exit


def build_head(
    classifier: nn.Module,
    *,
    width: int,
    dropouts: Dropouts,
    mention_attention: bool = True,
    context_attention: bool = True,
    name_classifier: NameClassifier | None = None,
) -> TyperHead:
    return TyperHead(
        mention_attention=MentionAttention(width=width) if mention_attention else None,
        context_attention=(
            ContextAttention(width=width, position_dropout=dropouts.position)
            if context_attention
            else None
        ),
        classifier=classifier,
        name_classifier=name_classifier,
        word_dropout=dropouts.word,
        feature_dropout=dropouts.feature,
    )


def load_head(weights: Weights, dropouts: Dropouts) -> TyperHead:
    n_types, n_features = weights["classifier.direct.weight"].shape
    rank = len(weights.get("classifier.latent.weight", ()))
    by_name = None
    if names := part(weights, "name_classifier"):
        by_name = NameClassifier(
            width=n_features // 2,
            hidden_width=len(names["type_network.expand.weight"]),
            n_typical=len(names["typical_mentions"]),
        )
    head = build_head(
        HybridClassifier(width=n_features, n_types=n_types, latent_rank=rank),
        width=n_features // 2,
        dropouts=dropouts,
        mention_attention=bool(part(weights, "mention_attention")),
        context_attention=bool(part(weights, "context_attention")),
        name_classifier=by_name,
    )
    return _loaded(head, weights)


def load_finder(weights: Weights) -> Finder:
    hidden_width, width = weights["projection.weight"].shape
    return _loaded(Finder(width=width, hidden_width=hidden_width), weights)


def load_early_exit(weights: Weights) -> EarlyExit:
    hidden_width, width = weights["expand.weight"].shape
    return _loaded(EarlyExit(width=width, hidden_width=hidden_width), weights)


def part(weights: Weights, name: str) -> dict[str, Tensor]:
    """The weights of the submodule `name`, which are none if there is no such module."""
    prefix = f"{name}."
    return {key.removeprefix(prefix): w for key, w in weights.items() if key.startswith(prefix)}


def _loaded[M: nn.Module](module: M, weights: Weights) -> M:
    module.load_state_dict(weights)
    return module
