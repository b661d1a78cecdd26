"""An input file as bytes or lines, and the place that reading has reached in it."""

import gzip
import io
import re
import zlib
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from ..errors import FetError

MAX_LINE_CHARS = 10_000_000
NOT_UTF8 = "this is not UTF-8 text. If it is text, save it as UTF-8."
_GZIP_MAGIC = b"\x1f\x8b"
# Undecodable bytes arrive as surrogates, and UTF-16 is full of NULs.
_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")
_NEEDS_A_LOOK = re.compile("[\x00\udc80-\udcff\ufeff]")
_BLOCK_CHARS = 8192


class _LocatedError(FetError):
    """Its message already names a file, perhaps one beside the file being read."""


class Source:
    """Readers keep `path` and `number` current and raise bare causes. `locating` adds the place."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise FetError(f"{path} does not exist.")
        if not (path.is_file() or path.is_dir()):
            raise FetError(f"{path} is a pipe or a device. Save the data to a file first.")
        self.path = path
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

    def numbered_lines(
        self, max_chars: int = MAX_LINE_CHARS, keep_ends: bool = False
    ) -> Generator[tuple[str, str | None]]:
        """Each line, and what is wrong with it if anything is. `number` counts the lines."""
        for first, lines, problem in self._blocks(max_chars, keep_ends):
            for self.number, line in enumerate(lines, first):
                yield line, problem

    def lines(self, max_chars: int = MAX_LINE_CHARS, keep_ends: bool = False) -> Generator[str]:
        """The lines, up to the first bad one, which is an error."""
        for first, lines, problem in self._blocks(max_chars, keep_ends):
            for self.number, line in enumerate(lines, first):
                if problem:
                    raise FetError(problem)
                yield line

    def _blocks(
        self, max_chars: int, keep_ends: bool
    ) -> Iterator[tuple[int, list[str], str | None]]:
        """Runs of lines with their first number and their problem. Most are checked in bulk."""
        size, first = self.path.stat().st_size, 1
        ends = "" if keep_ends else None
        with self.open() as file, io.TextIOWrapper(file, "utf-8", "surrogateescape", ends) as text:
            position = self._file.tell
            while block := text.read(_BLOCK_CHARS):
                block += (rest := text.readline(max_chars + 1))
                while len(rest) > max_chars and rest[-1] not in "\r\n":
                    rest = text.readline(max_chars + 1)
                self.share_read = position() / size
                if keep_ends:
                    lines = io.StringIO(block, newline="").readlines()
                else:
                    lines = block.removesuffix("\n").split("\n")
                if len(block) <= max_chars and not _NEEDS_A_LOOK.search(block):
                    yield first, lines, None
                else:
                    for number, line in enumerate(lines, first):
                        yield number, *_checked_line(line, number, max_chars)
                first += len(lines)

    def head(self, n_lines: int = 500) -> list[str]:
        """The first lines that are not blank. Bad ones are left for the reader to meet."""
        with closing(self.numbered_lines()) as numbered:
            lines = list(islice(((s, bad) for s, bad in numbered if bad or s.strip()), n_lines))
        if lines and (problem := lines[0][1]):
            self.number = 1
            raise FetError(problem)
        return [line for line, problem in lines if not problem]

    def first_bytes(self) -> bytes:
        with self.open() as file:
            return file.read(4096)


def _checked_line(line: str, number: int, max_chars: int) -> tuple[list[str], str | None]:
    if len(line.rstrip("\r\n")) > max_chars:
        return [""], f"the line is longer than the limit of {max_chars:,} characters."
    # Files joined with `cat` have byte-order marks further down.
    if line.startswith("\ufeff") and (number == 1 or line[1:2] not in ("\t", " ")):
        line = line[1:]
    return [line], NOT_UTF8 if _NOT_TEXT.search(line) else None


def visible_files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    )
