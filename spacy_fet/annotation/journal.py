"""The folder `OUTPUT.partial`, where results gather until the run is complete.

A chunk counts once the state that includes it is in place. A resumed run drops whatever was
written after that, so nothing is lost or doubled.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import FetError
from .destination import Destination, write_durably
from .items import Item, Result

_STATE, _NEXT_STATE, _LOCK = "spacy-fet.json", "spacy-fet.next", "spacy-fet.lock"


@dataclass
class State:
    fingerprint: dict[str, str]
    n_docs: int = 0
    n_entities: int = 0
    n_rejected: int = 0
    n_shards: int = 0
    output_bytes: int = 0
    rejected_bytes: int = 0
    finished: bool = False

    @property
    def n_read(self) -> int:
        return self.n_docs + self.n_rejected


class Journal:
    def __init__(self, destination: Destination, fingerprint: dict[str, str]) -> None:
        self._destination = destination
        self._folder = destination.partial
        self._output, self._rejected = self._folder / "output", self._folder / "rejected.jsonl"
        self.state = self._earlier_state(fingerprint) or State(fingerprint)
        if not self.state.finished:
            self._save_state()
            self._drop_uncounted()

    def add(self, result: Result) -> None:
        state = self.state
        if self._destination.is_json:
            write_durably(self._output, result.data, "ab")
            state.output_bytes += len(result.data)
        elif result.n_docs:
            write_durably(self._output / f"{state.n_shards:08}.spacy", result.data)
            state.n_shards += 1
        if rejected := b"".join(map(_rejected_line, result.rejected)):
            write_durably(self._rejected, rejected, "ab")
            state.rejected_bytes += len(rejected)
        state.n_docs += result.n_docs
        state.n_entities += result.n_entities
        state.n_rejected += len(result.rejected)
        self._save_state()

    def publish(self) -> None:
        self.state.finished = True
        self._save_state()
        self._destination.publish(self._output, self._rejected)

    def _earlier_state(self, fingerprint: dict[str, str]) -> State | None:
        if not (self._folder / _STATE).exists():
            return None
        try:
            state = State(**json.loads((self._folder / _STATE).read_bytes()))
        except (ValueError, TypeError):
            raise self._cannot_resume("its record of progress is damaged") from None
        if not state.n_read:
            return None
        if changed := [
            key for key in fingerprint if state.fingerprint.get(key) != fingerprint[key]
        ]:
            raise self._cannot_resume(f"{' and '.join(changed)} changed")
        return state

    def _drop_uncounted(self) -> None:
        self._truncate(self._rejected, self.state.rejected_bytes)
        if self._destination.is_json:
            self._truncate(self._output, self.state.output_bytes)
            return
        self._output.mkdir(exist_ok=True)
        (self._output / f"{self.state.n_shards:08}.spacy").unlink(missing_ok=True)
        if len(list(self._output.glob("*.spacy"))) != self.state.n_shards:
            raise self._cannot_resume("DocBins in it were added or removed")

    def _truncate(self, path: Path, size: int) -> None:
        path.touch()
        if path.stat().st_size < size:
            raise self._cannot_resume(f"its file {path.name} was cut short")
        os.truncate(path, size)

    def _save_state(self) -> None:
        write_durably(self._folder / _NEXT_STATE, json.dumps(asdict(self.state)).encode())
        (self._folder / _NEXT_STATE).replace(self._folder / _STATE)

    def _cannot_resume(self, cause: str) -> FetError:
        return FetError(
            f"The run in {self._folder} cannot resume: {cause}. To start again, delete that folder"
            " or name another OUTPUT."
        )


@contextmanager
def open_journal(destination: Destination, fingerprint: dict[str, str]) -> Iterator[Journal]:
    """The output is published if the block succeeds. Otherwise any progress is kept."""
    folder = destination.partial
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if _STATE not in names:
        destination.check_free()
        if names - {_LOCK, _NEXT_STATE}:
            raise FetError(
                f"{folder} holds files that annotate did not write. Name another OUTPUT."
            )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise FetError(f"Another run is writing {destination.output}.") from None
    disposable = False
    try:
        with lock:
            journal = Journal(destination, fingerprint)
            try:
                if not journal.state.finished:
                    destination.check_free()
                yield journal
            finally:
                disposable = not journal.state.n_read
            journal.publish()
            disposable = True
    finally:
        if disposable:
            shutil.rmtree(folder)


def _rejected_line(item: Item) -> bytes:
    record = {"record": item.content} if isinstance(item.content, str) and item.content else {}
    return json.dumps(item.origin | {"cause": item.problem} | record).encode() + b"\n"
