"""Labelled files to a folder of DocBin shards and label counts."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Unpack

import srsly

from ..errors import FetError
from ..io.outputs import contents, staged_folder
from ..labels.label_data import LABELS_FILE, LabelCounter, LabelData
from .reading import ReadOptions, read_records
from .record import Record, check_record
from .relabelling import Relabeller
from .shards import SHARD_NAME, write_shards
from .summary import Summary


def convert(
    input: str | Path | Sequence[str | Path],
    output_dir: str | Path,
    *,
    lang: str = "en",
    progress: bool = False,
    **options: Unpack[ReadOptions],
) -> Summary:
    """Write one file or several as one corpus. The options are those of `read_records`."""
    paths = [Path(path) for path in ([input] if isinstance(input, str | Path) else input)]
    for path in paths:
        _check_input(path, Path(output_dir))
    summary = Summary()
    inventory = Relabeller(options.get("type_map"), options.get("types"), summary).inventory or ()

    def records() -> Generator[Record]:
        for path in paths:
            stream = read_records(path, lang=lang, summary=summary, progress=progress, **options)
            for record in stream:
                # Two files may well number their documents alike.
                if len(paths) > 1 and record.document is not None:
                    record.document = f"{path}:{record.document}"
                yield record

    with closing(records()) as stream:
        write_corpus(stream, output_dir, types=inventory)
    return summary


def write_corpus(
    records: Iterable[Record], output_dir: str | Path, *, types: Iterable[str] = ()
) -> LabelData:
    """Write shards and `labels.json`, whole or not at all, in place of any earlier conversion.

    `labels.json` also lists `types`, whether or not a mention has them.
    """
    output_dir = Path(output_dir)
    _check_replaceable(output_dir)
    counter = LabelCounter(types)
    coverage = {"complete": True, "n_empty": 0}

    def counted() -> Iterator[Record]:
        for record in records:
            if record.words:
                check_record(record)
                coverage["complete"] &= record.complete
                coverage["n_empty"] += not record.mentions
                counter.add(record.words, record.mentions)
                yield record

    with staged_folder(output_dir) as folder:
        write_shards(counted(), folder)
        if not counter.n_mentions:
            raise FetError(f"There are no mentions to write to {output_dir}.")
        label_data = counter.label_data()
        srsly.write_json(folder / LABELS_FILE, {**label_data, **coverage}, indent=0)
        # A long conversion leaves time for other files to arrive.
        _check_replaceable(output_dir)
    return label_data


def _check_input(path: Path, output_dir: Path) -> None:
    if not path.exists():
        raise FetError(f"{path} does not exist.")
    source, target = path.resolve(), output_dir.resolve()
    if source.is_relative_to(target) or target.is_relative_to(source):
        raise FetError(f"The output {output_dir} overlaps the input {path}. Choose another folder.")


def _check_replaceable(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise FetError(f"{folder} is a file. The last argument names the folder to write to.")
    if folder.samefile(Path.cwd()):
        raise FetError(f"{folder} is the current folder and cannot be replaced. Name a new one.")
    entries = contents(folder)
    for entry in entries:
        named_as_ours = entry.name == LABELS_FILE or SHARD_NAME.fullmatch(entry.name)
        if not (named_as_ours and entry.is_file()):
            raise FetError(f"{folder} holds {entry.name}, which would be lost. Name a new folder.")
    if entries and not _is_conversion(folder):
        raise FetError(f"{folder} holds files that convert did not write. Name a new folder.")


def _is_conversion(folder: Path) -> bool:
    with suppress(FetError):
        return bool(read_labels(folder)) and any(folder.glob("*.spacy"))
    return False


def read_labels(path: Path | str) -> dict[str, Any]:
    """The `labels.json` that is at this path, or in the folder there."""
    file = Path(path, LABELS_FILE) if Path(path).is_dir() else Path(path)
    with suppress(ValueError, OSError):
        labels = srsly.read_json(file)
        if isinstance(labels, dict) and {"types", "pairs", "n_mentions"} <= set(labels):
            return labels
    raise FetError(f"{file} is missing, or is not a labels.json that `spacy-fet convert` wrote.")
