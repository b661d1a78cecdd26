"""Annotating chunks on Ray Data, with the results in order."""

import logging
import pickle
from collections.abc import Generator, Iterable, Iterator
from typing import Any

import ray
import ray.data
from ray.data.exceptions import ExecutionTimeoutError
from ray.exceptions import RayError
from spacy.util import minibatch

from ..errors import FetError
from .annotator import Annotator, Job
from .items import Item, Result
from .ray_session import LOCAL, ray_session

# Ray Data takes no stream from the caller, so it gets the input in rounds of bounded size.
# This way the nodes need no access to the files.
ROUND_CHUNKS_PER_WORKER = 200


class _Worker:
    def __init__(self, job: Job) -> None:
        self._annotator = Annotator(job)

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        outcome: Result | Exception
        try:
            outcome = self._annotator(pickle.loads(row["chunk"]))
        except (FetError, OSError) as error:  # Raised here, it would be wrapped in tracebacks.
            outcome = error
        return {"outcome": pickle.dumps(outcome)}


def run_on_ray(
    job: Job, chunks: Iterable[list[Item]], n_workers: int, address: str
) -> Generator[Result]:
    with ray_session(address, n_workers):
        if job.gpu_id >= 0 and address == LOCAL and not ray.cluster_resources().get("GPU"):
            raise FetError("Ray found no GPU on this machine. Leave out --gpu-id.")
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        rows = ({"chunk": pickle.dumps(chunk)} for chunk in chunks)
        try:
            for round_rows in minibatch(rows, ROUND_CHUNKS_PER_WORKER * n_workers):
                for row in _run_round(job, round_rows, n_workers):
                    if isinstance(outcome := pickle.loads(row["outcome"]), Exception):
                        raise outcome
                    yield outcome
        except (RayError, ExecutionTimeoutError) as error:
            cause = str(error).strip().splitlines()[-1]
            raise FetError(f"Ray gave up. Run again to resume. The cause: {cause}") from error


def _run_round(job: Job, rows: list[dict[str, bytes]], n_workers: int) -> Iterator[dict[str, Any]]:
    dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
    dataset.context.execution_options.preserve_order = True
    dataset.context.enable_progress_bars = False
    annotated = dataset.map(
        _Worker,
        # Ray shows each worker its own GPU as number 0.
        fn_constructor_args=[job._replace(gpu_id=min(job.gpu_id, 0))],
        compute=ray.data.ActorPoolStrategy(size=min(n_workers, len(rows))),
        num_cpus=1,
        num_gpus=int(job.gpu_id >= 0),
    )
    return iter(annotated.iter_rows())
