"""Timing in alternating rounds, so that a change in the machine's speed hits all sides alike."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter, sleep
from typing import NamedTuple

from spacy_fet.errors import FetError

# Idle threads of torch and ONNX Runtime spin for a while, on the cores that the next side needs.
PAUSE_SECONDS = 0.1
# A process's peak memory starts from that of its parent, so a small one stands in between.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print([time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss])
sys.exit(status)
"""


class Usage(NamedTuple):
    seconds: float
    peak_mb: float


def alternate[Result](
    sides: Mapping[str, Callable[[int], Result]], rounds: int
) -> dict[str, list[Result]]:
    """Each side's result in each round. Round 0 warms up, and is left out."""
    results: dict[str, list[Result]] = {name: [] for name in sides}
    for number in range(rounds + 1):
        for name in sorted(sides, reverse=number % 2 == 1):
            sleep(PAUSE_SECONDS)
            results[name].append(sides[name](number))
    return {name: values[1:] for name, values in results.items()}


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = perf_counter()
    work(*arguments)
    return perf_counter() - started


def run_process(command: Sequence[object], folder: Path) -> Usage:
    """The time and the peak memory of a new process. Windows does not report the latter."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launch, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise FetError(f"{' '.join(launch[4:])} failed: {done.stderr[-500:]}")
    elapsed, peak = json.loads(done.stdout)
    return Usage(elapsed, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def ratios(these: Sequence[float], those: Sequence[float]) -> list[float]:
    """Round by round."""
    return [this / that for this, that in zip(these, those, strict=True)]


def median_and_range(values: Sequence[float], form: str) -> list[str]:
    return [
        form.format(median(values)),
        f"{form.format(min(values))} to {form.format(max(values))}",
    ]


def hardware(gpu_id: int = -1) -> str:
    """For a caption. VNNI multiplies int8 matrices, and decides much of the typer's speed."""
    if gpu_id >= 0:
        import torch

        return f"one {torch.cuda.get_device_name(gpu_id)}"
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    if not (model := re.search(r"model name\s*: (.*)", text)):
        return f"{os.process_cpu_count()} cores of a processor that does not report its model"
    vnni = "with" if re.search(r"\bavx(512)?_vnni\b", text) else "without"
    return f"{os.process_cpu_count()} cores ({model[1]}, {vnni} VNNI)"
