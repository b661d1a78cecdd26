"""Output folders that appear whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import FetError


@contextmanager
def staged_folder(folder: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `folder` if the block succeeds.

    The caller first makes sure that whatever `folder` holds may be lost.
    """
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}.") as scratch:
        staged, replaced = Path(scratch, "new"), Path(scratch, "old")
        staged.mkdir()
        yield staged
        try:
            if folder.exists():
                folder.rename(replaced)
            staged.rename(folder)
        finally:
            if replaced.exists() and not folder.exists():
                replaced.rename(folder)


def check_pipeline_folder(folder: Path, overwrite: bool) -> None:
    """Refuse a folder for a new pipeline if anything in it would be lost unasked."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not overwrite:
        raise FetError(f"{folder} exists. Choose another folder, or pass --overwrite.")
    if not ((folder / "config.cfg").is_file() and (folder / "meta.json").is_file()):
        raise FetError(f"{folder} holds something other than a pipeline, so it is not replaced.")
