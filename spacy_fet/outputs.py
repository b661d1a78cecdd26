"""Output folders that appear whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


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
