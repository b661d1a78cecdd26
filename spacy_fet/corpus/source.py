"""An input file, and the place that reading has reached in it."""

import gzip
import io
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

from ..errors import FetError
from .summary import Summary

MAX_LINE_CHARS = 10_000_000
_GZIP_MAGIC = b"\x1f\x8b"
# Undecodable bytes arrive as surrogates, and UTF-16 is full of NULs.
_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")


class _LocatedError(FetError):
    """Its message already names a file, perhaps one beside the file being read."""


class Source:
    """Readers keep `path` and `number` current and raise bare causes. `locating` adds the place."""

    def __init__(self, path: Path, lang: str = "en", summary: Summary | None = None) -> None:
        if not path.exists():
            raise FetError(f"{path} does not exist.")
        if not (path.is_file() or path.is_dir()):
            raise FetError(f"{path} is a pipe or a device. Save the data to a file first.")
        self.path = path
        self.lang = lang
        self.summary = summary or Summary()
        self.unit = "line"
        self.number = 0
        self.share_read = 0.0

    @contextmanager
    def locating(self) -> Iterator[None]:
        try:
            yield
        except _LocatedError:
            raise
        except FetError as error:
            place = f"{self.path}, {self.unit} {self.number}" if self.number else self.path
            raise _LocatedError(f"{place}: {error}") from None

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader | gzip.GzipFile]:
        """The file's bytes, unpacked if it is gzipped."""
        with self.path.open("rb") as self._file:
            packed = self._file.peek(2).startswith(_GZIP_MAGIC)
            try:
                yield gzip.GzipFile(fileobj=self._file) if packed else self._file
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise FetError(f"the gzip data is damaged or cut short ({error}).") from None

    def lines(self, max_chars: int = MAX_LINE_CHARS) -> Generator[str, None, None]:
        """The lines without their ends."""
        size = self.path.stat().st_size
        with self.open() as file, io.TextIOWrapper(file, "utf-8-sig", "surrogateescape") as text:
            for self.number, line in enumerate(iter(partial(text.readline, max_chars + 1), ""), 1):
                if ("\x00" in line or not line.isascii()) and _NOT_TEXT.search(line):
                    raise FetError("this is not UTF-8 text. If it is text, save it as UTF-8.")
                line = line.removesuffix("\n")
                if len(line) > max_chars:
                    raise FetError(
                        f"the line is longer than the limit of {max_chars:,} characters."
                    )
                if self.number % 1000 == 0:
                    self.share_read = self._file.tell() / size
                # Files joined with `cat` have byte-order marks further down.
                yield line[1:] if line.startswith("\ufeff") and line[1:2] not in "\t " else line

    def head(self, n_lines: int = 500) -> list[str]:
        """The first lines that are not blank."""
        with closing(self.lines()) as lines:
            return list(islice(filter(str.strip, lines), n_lines))

    def first_bytes(self) -> bytes:
        with self.open() as file:
            return file.read(4096)


def visible_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )
