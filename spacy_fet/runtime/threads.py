"""The threads that prediction uses: Python's, ONNX Runtime's and torch's."""

import multiprocessing
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from math import ceil
from typing import Any

# More threads than this would mostly wait for the interpreter's lock.
MAX_DEFAULT_THREADS = 8

_torch_lock = threading.RLock()
_is_forked = False
_all_sessions: weakref.WeakSet[Sessions] = weakref.WeakSet()


def thread_count(setting: int | None) -> int:
    """By default `OMP_NUM_THREADS`, or else the usable cores. A worker process takes one."""
    if setting or multiprocessing.parent_process():
        return setting or 1
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(int(asked), 1)
    return min(os.process_cpu_count() or 1, MAX_DEFAULT_THREADS)


def map_threads[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> list[Result]:
    """`map` on this many threads, of which the caller's is one. None outlives the call.

    Whichever thread is free makes the next item, so making items overlaps with working on them.
    """
    numbered, lock = enumerate(items), threading.Lock()
    results: dict[int, Result] = {}
    errors: list[BaseException] = []

    def run() -> None:
        try:
            while not errors:
                with lock:
                    job = next(numbered, None)
                if job is None:
                    return
                results[job[0]] = work(job[1])
        except BaseException as error:
            errors.append(error)

    others = []
    # Some versions of Python start no thread once the main thread has returned.
    with suppress(RuntimeError):
        for _ in range(n_threads - 1):
            thread = threading.Thread(target=run)
            thread.start()
            others.append(thread)
    run()
    for thread in others:
        thread.join()
    if errors:
        raise errors[0]
    return [results[i] for i in range(len(results))]


def in_turns[Item](items: Iterator[Item], n_threads: int, size: int) -> Iterator[list[Item]]:
    """Runs of up to `size` items. The last ones are shorter, so that threads finish together."""
    n_turns, waiting = 2 * n_threads - 1, list[Item]()
    while waiting := [*waiting, *islice(items, n_turns * size - len(waiting))]:
        cut = ceil(len(waiting) / n_turns)
        yield waiting[:cut]
        waiting = waiting[cut:]


class Sessions:
    """ONNX Runtime sessions for some graphs, each opened when it is first needed."""

    def __init__(self, graphs: dict[str, bytes]) -> None:
        self._graphs = graphs
        self._open: dict[tuple[str, int], Any] = {}
        _all_sessions.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sessions, (self._graphs,)

    def get(self, name: str, n_threads: int = 1) -> Any:
        """A session that splits each call over this many threads. The result is the same."""
        session = self._open.get((name, n_threads))
        if session is None:
            session = self._open[name, n_threads] = _open_session(self._graphs[name], n_threads)
        return session

    def close_threaded(self) -> None:
        self._open = {key: session for key, session in self._open.items() if key[1] == 1}


@contextmanager
def torch_threads(setting: int | None) -> Iterator[None]:
    """Run torch for one caller at a time, since Thinc's shims switch modes as they predict."""
    import torch

    with _torch_lock:
        before = torch.get_num_threads()
        # OpenMP hangs after a fork if the parent has used its threads.
        is_worker = _is_forked or multiprocessing.parent_process()
        torch.set_num_threads(1 if is_worker else setting or before)
        try:
            yield
        finally:
            torch.set_num_threads(before)


def _open_session(graph: bytes, n_threads: int) -> Any:
    # Official builds report usage over the network unless this is set before the import.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = n_threads
    # A spinning thread would take a core from the rest of the program.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        # On a CPU this fused kernel is slower than the two that it replaces.
        disabled_optimizers=["SkipLayerNormFusion"],
    )


def _before_fork() -> None:
    """A child has none of a session's threads, and would wait for ever for them to end."""
    for sessions in list(_all_sessions):
        sessions.close_threaded()


def _after_fork() -> None:
    global _is_forked, _torch_lock
    # A thread that held the lock does not exist in the child.
    _is_forked, _torch_lock = True, threading.RLock()


if hasattr(os, "register_at_fork"):  # Windows does not fork.
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
