"""Taking a few files out of a downloaded archive."""

import tarfile
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from spacy_fet.errors import FetError


def is_archive(name: str) -> bool:
    return name.endswith((".zip", ".tar.gz"))


def unpack(archive: Path, names: Collection[str], folder: Path) -> None:
    """Extract the regular files that have these base names. Nothing lands outside `folder`."""
    try:
        if archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                wanted = [path for path in zipped.namelist() if PurePosixPath(path).name in names]
                zipped.extractall(folder, wanted)
        else:
            with tarfile.open(archive) as tar:
                files = (m for m in tar if m.isfile() and PurePosixPath(m.name).name in names)
                tar.extractall(folder, files, filter="data")
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise FetError(f"Cannot unpack {archive} ({cause}). Delete it and try again.") from None
