"""How many threads prediction may use."""

import multiprocessing
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_TORCH_LOCK = threading.RLock()


def thread_count(setting: int | None) -> int:
    """By default torch's count, which follows `OMP_NUM_THREADS`, or one in a worker process."""
    return setting or (1 if multiprocessing.parent_process() else torch.get_num_threads())


@contextmanager
def torch_threads(setting: int | None) -> Iterator[None]:
    """Run torch for one caller at a time, since Thinc's shims switch modes as they predict."""
    with _TORCH_LOCK:
        before = torch.get_num_threads()
        # OpenMP hangs in a forked worker if the parent has used its threads.
        torch.set_num_threads(1 if multiprocessing.parent_process() else setting or before)
        try:
            yield
        finally:
            torch.set_num_threads(before)
