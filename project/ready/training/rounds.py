"""The loop that every stage of training shares. A stopped run resumes from its last round."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import torch
from torch import Tensor, nn

from spacy_fet.errors import FetError

WARMUP_SHARE = 0.03
MAX_GRADIENT_NORM = 5.0


class Stage[B](NamedTuple):
    network: nn.Module
    rates: Mapping[str, float]  # By the start of a weight's name. Other weights stay as they are.
    n_rounds: int
    # For a round's number: how many steps it has, and their batches.
    batches: Callable[[int, random.Random], tuple[int, Iterable[B]]]
    losses: Callable[[B, random.Random], dict[str, Tensor]]


def train[B](stage: Stage[B], checkpoint: Path) -> None:
    """The rates rise for a short while, and then fall in a straight line to zero."""
    network, rates, n_rounds = stage.network, stage.rates, stage.n_rounds
    trained = [(name, p) for name, p in network.named_parameters() if p.requires_grad]
    groups = [{"params": [p for name, p in trained if name.startswith(part)]} for part in rates]
    weights = [p for group in groups for p in group["params"]]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["rounds"]

    for number in range(done, n_rounds):
        started, chance, totals = perf_counter(), random.Random(number), Counter[str]()
        torch.manual_seed(number)
        n_steps, batches = stage.batches(number, chance)
        for step, batch in enumerate(batches, 1):
            progress = (number + step / n_steps) / n_rounds
            share = min(progress / WARMUP_SHARE, (1 - progress) / (1 - WARMUP_SHARE))
            for group, rate in zip(optimizer.param_groups, rates.values(), strict=True):
                group["lr"] = rate * share
            if not (losses := stage.losses(batch, chance)):
                continue
            values = torch.stack(list(losses.values()))
            values.sum().backward()
            nn.utils.clip_grad_norm_(weights, MAX_GRADIENT_NORM, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            totals.update(dict(zip(losses, (values / n_steps).tolist(), strict=True)))
        state = {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
        torch.save(
            state | {"rounds": number + 1, "is_finished": number + 1 == n_rounds},
            checkpoint.with_suffix(".tmp"),
        )
        checkpoint.with_suffix(".tmp").replace(checkpoint)
        report = ", ".join(f"{name} {loss:.3f}" for name, loss in totals.items())
        seconds = perf_counter() - started
        print(f"Round {number + 1} of {n_rounds} in {seconds:.0f} s: {report}", flush=True)


def trained_weights(checkpoint: Path) -> dict[str, Tensor]:
    saved = torch.load(checkpoint, mmap=True)
    if not saved["is_finished"]:
        raise FetError(f"{checkpoint} stopped after round {saved['rounds']}. Resume its training.")
    return saved["network"]
