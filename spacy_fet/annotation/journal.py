"""The folder where results gather until the run is complete.

A chunk counts once the state that includes it is in place. A resumed run drops whatever was
written after that, so nothing is lost or doubled.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from ..errors import FetError
from ..io.outputs import LOCK_FILE, locked_folder
from .chunks import Entry, Result
from .destination import REJECTED, Destination, write_durably

_STATE, _NEXT_STATE = "spacy-fet.json", "spacy-fet.next"


@dataclass
class State:
    fingerprint: dict[str, str]
    n_docs: int = 0
    n_entities: int = 0
    n_rejected: int = 0
    n_shards: int = 0
    output_bytes: int = 0
    rejected_bytes: int = 0
    types: Sequence[str] = ()
    finished: bool = False

    @property
    def n_read(self) -> int:
        return self.n_docs + self.n_rejected


class Journal:
    def __init__(self, destination: Destination, fingerprint: dict[str, str]) -> None:
        self._destination = destination
        self._folder = destination.partial
        self._output, self._rejected = self._folder / "output", self._folder / REJECTED
        self.state = self._earlier_state(fingerprint) or State(fingerprint)
        if not self.state.finished:
            self._save_state()
            self._drop_uncounted()

    def add(self, result: Result) -> None:
        state = self.state
        if self._destination.form.line:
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
        state.types = result.types
        self._save_state()

    def publish(self) -> None:
        self.state.finished = True
        self._save_state()
        self._destination.publish(self._output, self._rejected, self.state.types)
        self.discard()

    def discard(self) -> None:
        """The state goes last, since it shows that the rest is ours."""
        for path in self._folder.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            elif path.name not in (_STATE, LOCK_FILE):
                path.unlink()
        (self._folder / _STATE).unlink()

    def _earlier_state(self, fingerprint: dict[str, str]) -> State | None:
        if not (self._folder / _STATE).exists():
            return None
        try:
            state = State(**json.loads((self._folder / _STATE).read_bytes()))
        except ValueError, TypeError:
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
        if self._destination.form.line:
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
    if _STATE not in names and names - {LOCK_FILE, _NEXT_STATE}:
        raise FetError(f"{folder} holds files that annotate did not write. Name another OUTPUT.")
    with locked_folder(folder, destination.output):
        journal = Journal(destination, fingerprint)
        try:
            if not journal.state.finished:
                destination.check_free()
            yield journal
        except BaseException:
            if not journal.state.n_read:
                journal.discard()
            raise
        journal.publish()


def _rejected_line(entry: Entry) -> bytes:
    record = {"record": entry.as_text} if entry.as_text else {}
    return json.dumps(entry.origin | {"cause": entry.problem} | record).encode() + b"\n"
