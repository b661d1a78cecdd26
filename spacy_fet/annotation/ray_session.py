"""Joining a Ray cluster, or starting one that talks to nothing beyond this machine."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import ray

from ..errors import FetError

LOCAL = "local"
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


@contextmanager
def ray_session(address: str, n_local_cpus: int) -> Iterator[None]:
    """A caller that has called `ray.init` itself passes "auto" to use that connection."""
    if ray.is_initialized():
        if address != "auto":
            raise FetError('This process is already connected to Ray. To use that: ray="auto".')
        yield
        return
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
        # Ray Data would otherwise print an alarming remark on its own workers at each start.
        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
        stack.callback(ray.shutdown)
        if address == LOCAL:
            stack.enter_context(_kept_to_this_machine())
            # Counting TPUs would lead Ray to ask Google's metadata server about them.
            resources = {"TPU": 0.0}
            ray.init(
                LOCAL, num_cpus=n_local_cpus, resources=resources, include_dashboard=False, **_QUIET
            )
        else:
            try:
                ray.init(address, **_QUIET)
            except (ConnectionError, ValueError, ImportError) as error:
                raise FetError(f"Cannot join the Ray cluster at '{address}': {error}") from None
        yield


@contextmanager
def _kept_to_this_machine() -> Iterator[None]:
    """Ray has no public settings for these. If it renames one, `patch` raises before it starts."""
    with (
        # Its single-machine mode listens on loopback, and needs no route to 8.8.8.8 to find its
        # address. Ray's processes read the variable, but this one has read it already.
        patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard and usage statistics off, the dashboard's process would start
        # and ask three clouds' metadata addresses where it runs.
        patch("ray._private.node.Node.start_api_server"),
    ):
        os.environ.pop("RAY_ADDRESS", None)
        yield
