"""Output folders that are written apart, and put in place when they are complete."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from spacy.language import Language

from ..errors import FetError

LOCK_FILE = "spacy-fet.lock"
_SCRATCH = ".spacy-fet-staging"
# A new disk comes with this folder, which is the file system's own.
_DISK_FOLDER = "lost+found"
_NEW, _OLD, _DISCARDED = "new", "old", "discarded"


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder whose content replaces that of `folder` if the block succeeds.

    The caller first makes sure that the `contents` of `folder` may be lost.
    """
    folder = folder.resolve()
    _clear_killed_runs(folder)
    # A folder that exists may be a mount point, which cannot be renamed or be moved into from
    # outside, and whose parent may be read-only.
    in_place = folder.is_dir()
    scratch = folder / _SCRATCH if in_place else _scratch_beside(folder)
    with _settled_after(scratch, folder):
        (scratch / _NEW).mkdir()
        yield scratch / _NEW
        if in_place:
            (scratch / _OLD).mkdir()
            move_all(contents(folder), scratch / _OLD)
            (scratch / _OLD).rename(scratch / _DISCARDED)  # `_settle` moves the new content in.
        else:
            (scratch / _NEW).rename(folder)


def contents(folder: Path) -> list[Path]:
    """What an output folder holds, once any killed run has been cleared away."""
    _clear_killed_runs(folder.resolve())
    entries = folder.iterdir() if folder.is_dir() else ()
    return sorted(entry for entry in entries if entry.name not in (_SCRATCH, _DISK_FOLDER))


def move_all(entries: list[Path], folder: Path) -> None:
    for entry in entries:
        entry.rename(folder / entry.name)


@contextmanager
def locked_folder(folder: Path, output: Path) -> Iterator[None]:
    """Hold the folder in which `output` is made, and remove it if the block leaves it empty."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK_FILE).acquire(blocking=False)
    except Timeout:
        raise FetError(f"Another run is writing {output}.") from None
    try:
        with held:
            yield
    finally:
        with suppress(OSError):
            if {entry.name for entry in folder.iterdir()} <= {LOCK_FILE}:
                (folder / LOCK_FILE).unlink(missing_ok=True)
                folder.rmdir()


@contextmanager
def _settled_after(scratch: Path, folder: Path) -> Iterator[None]:
    with locked_folder(scratch, folder):
        try:
            yield
        finally:
            _settle(scratch)


def _settle(scratch: Path) -> None:
    """Finish an exchange that got as far as emptying the folder, and undo one that did not."""
    wanted = scratch / (_NEW if (scratch / _DISCARDED).exists() else _OLD)
    move_all(list(wanted.glob("*")), scratch.parent)
    for name in (_OLD, _NEW, _DISCARDED):
        if (scratch / name).exists():
            shutil.rmtree(scratch / name)


def _clear_killed_runs(folder: Path) -> None:
    # A run makes its new folder only when it holds the lock, so one that is starting is spared.
    neighbours = [new.parent for new in folder.parent.glob(f".?*{_SCRATCH}/{_NEW}")]
    for scratch in [folder / _SCRATCH, _scratch_beside(folder), *neighbours]:
        if scratch.is_dir():
            # One that is locked belongs to a run that is still alive.
            with suppress(FetError, PermissionError), locked_folder(scratch, folder):
                _settle(scratch)


def _scratch_beside(folder: Path) -> Path:
    return folder.parent / f".{folder.name}{_SCRATCH}"


def check_pipeline_folder(folder: Path, overwrite: bool) -> None:
    """Refuse a folder for a new pipeline if anything in it would be lost unasked."""
    names = {entry.name for entry in contents(folder)}
    if not names and not folder.is_file():
        return
    if not overwrite:
        raise FetError(f"{folder} exists. Choose another folder, or pass --overwrite.")
    try:
        components = json.loads((folder / "meta.json").read_bytes())["components"]
    except OSError, ValueError, KeyError, TypeError:
        raise FetError(f"{folder} holds something other than a pipeline, so it stays.") from None
    known = {"config.cfg", "meta.json", "tokenizer", "vocab", *components}
    if strays := sorted(names - known):
        raise FetError(f"{folder} also holds {strays[0]}, which would be lost. Move it out first.")


def save_pipeline(nlp: Language, folder: Path, overwrite: bool) -> None:
    with staged_folder(folder) as staged:
        nlp.to_disk(staged)
        # Files may have been put there while the pipeline was being made.
        check_pipeline_folder(folder, overwrite)
