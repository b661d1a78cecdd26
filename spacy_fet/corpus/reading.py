"""Any labelled file as a stream of clean records."""

from collections.abc import Generator, Iterator
from pathlib import Path

from ..errors import FetError
from ..terminal import progress_bar
from .formats import FORMATS, detect_format
from .merging import merge_sentences
from .offsets import placed
from .record import Record
from .relabelling import Relabeller
from .source import Source
from .summary import NO_TEXT, Summary
from .treebank import undo_escapes


def read_records(
    path: str | Path,
    *,
    format: str | None = None,
    type_map: str | Path | None = None,
    types: str | Path | None = None,
    lang: str = "en",
    summary: Summary | None = None,
    progress: bool = False,
) -> Generator[Record, None, None]:
    """Stream the sentences that have a usable mention, adding the counts to `summary`.

    `type_map` names a file of old and new types, and `types` one with a fixed inventory. `lang`
    chooses the tokenizer for formats that hold plain text. A file with no usable mention is an
    error.
    """
    if format is not None and format not in FORMATS:
        raise FetError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    summary = summary or Summary()
    source = Source(Path(path), lang, summary)
    relabel = Relabeller(type_map, types, summary)
    n_before, left_out_before = summary.n_sentences, summary.left_out.copy()
    with progress_bar(progress) as bar:
        task = bar.add_task("Reading", total=1)
        for record in merge_sentences(_clean_records(source, format, relabel)):
            summary.n_sentences += 1
            summary.n_mentions += len(record.mentions)
            for mention in record.mentions:
                summary.types.update(mention.types)
            if summary.n_sentences % 1000 == 0:
                bar.update(task, completed=source.share_read)
            yield record
        if summary.n_sentences == n_before:
            causes = Summary(left_out=summary.left_out - left_out_before).remarks()
            raise FetError(". ".join([f"{path} holds no usable mention", *causes]) + ".")
        bar.update(task, completed=1)
    if type_map and not relabel.used_map:
        summary.notes.append(f"{type_map} renames none of the types in {path}.")


def _clean_records(source: Source, format: str | None, relabel: Relabeller) -> Iterator[Record]:
    summary = source.summary
    with source.locating():
        if format and format != "docbin" and source.path.is_dir():
            raise FetError(f"this is a folder, and the format {format} is read from a file.")
        read, escaped = FORMATS[format or detect_format(source)]
        for words, mentions, spaces in read(source):
            mentions = placed(mentions, len(words), "tokens", summary)
            if escaped:
                words, mentions, spaces = undo_escapes(Record(words, mentions))
            with_text = [m for m in mentions if any(map(str.strip, words[m.start : m.end]))]
            if len(with_text) < len(mentions):
                summary.left_out[NO_TEXT] += len(mentions) - len(with_text)
            if mentions := relabel(with_text):
                yield Record(words, mentions, spaces)
