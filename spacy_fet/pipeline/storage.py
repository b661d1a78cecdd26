"""A saved typer is a `cfg.json` and the weight files that it lists with their checksums."""

import json
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import FetError
from ..labels.label_data import LabelData
from ..model.typer_model import FLOAT_FILE
from ..runtime.backend import Files
from ..runtime.onnx_backend import GRAPHS, SHAPES_FILE, TOKENIZER_FILE
from ..text.pieces import GAZETTEER_FILE

FORMAT_VERSION = 2
CFG_FILE, SEEN_NAMES_FILE = "cfg.json", "seen_names.npz"
WEIGHT_FILES = (FLOAT_FILE, *GRAPHS, SHAPES_FILE, TOKENIZER_FILE, GAZETTEER_FILE)


@dataclass(frozen=True, kw_only=True)
class SavedSettings:
    """What belongs to a typer's weights, and is saved with them. The rest is in the config."""

    label_data: LabelData | None = None  # None until it has types.
    single_path: bool = False  # A softmax over paths, in place of a sigmoid for each type.
    may_abstain: bool = False  # A mention may get no type.
    lang: str | None = None
    shared_window: int = 0  # Sentences share a window up to this many pieces.
    # For an NER's label: the types that it suggests, and the only ones that it may get.
    label_hints: dict[str, list[str]] = field(default_factory=dict)
    types_by_label: dict[str, list[str]] = field(default_factory=dict)
    synonyms: dict[str, list[str]] = field(default_factory=dict)  # Other names of its types.
    added_types: list[str] = field(default_factory=list)  # By `add_label`, as they were written.
    # Weights from format 1 keep its windows and its rule for short names, and so their answers.
    reads_as_format_1: bool = False
    # The table of `labels.seen_names`, which has a file of its own.
    seen_names: bytes | None = field(default=None, repr=False)

    @property
    def types(self) -> list[str]:
        return self.label_data["types"] if self.label_data else []


class Saved(NamedTuple):
    """A part is None if it is excluded, as `cfg` or as `model`."""

    settings: SavedSettings | None
    weights: Files | None


def pack(settings: SavedSettings | None, weights: Files) -> Files:
    if settings is None:
        return weights
    fields = asdict(settings)
    table = fields.pop("seen_names")
    files = weights | ({SEEN_NAMES_FILE: table} if table else {})
    checksums = {name: zlib.crc32(data) for name, data in files.items()}
    header = {"format_version": FORMAT_VERSION, "files": checksums, **fields}
    return {**files, CFG_FILE: json.dumps(header, indent=1).encode()}


def unpack(read: Callable[[str], bytes], origin: Path, exclude: Collection[str] = ()) -> Saved:
    """The inverse of `pack`. `origin` is the folder that errors name."""
    if "cfg" in exclude:
        return Saved(None, None if "model" in exclude else _unlisted_weights(read))
    settings, checksums = _read_cfg(read, origin / CFG_FILE)

    def checked(name: str) -> bytes:
        if zlib.crc32(data := read(name)) != checksums.pop(name):
            raise FetError(f"{origin / name} is truncated or damaged. Copy or save it again.")
        return data

    if SEEN_NAMES_FILE in checksums:
        settings = replace(settings, seen_names=checked(SEEN_NAMES_FILE))
    if "model" in exclude:
        return Saved(settings, None)
    # Format 1 saved a file even for a typer that had no weights.
    return Saved(settings, {name: checked(name) for name in list(checksums) if settings.types})


def read_folder(folder: Path, exclude: Collection[str] = ()) -> Saved:
    return unpack(lambda name: (folder / Path(name).name).read_bytes(), folder, exclude)


def write_folder(folder: Path, files: Files) -> None:
    """Write the files of `pack`, and remove the weights of any earlier typer."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    if files.keys() & WEIGHT_FILES:
        for name in WEIGHT_FILES - files.keys():
            (folder / name).unlink(missing_ok=True)
    if CFG_FILE in files and SEEN_NAMES_FILE not in files:
        (folder / SEEN_NAMES_FILE).unlink(missing_ok=True)


def _read_cfg(read: Callable[[str], bytes], path: Path) -> tuple[SavedSettings, dict[str, int]]:
    try:
        cfg: dict[str, Any] = json.loads(read(CFG_FILE))
        version = cfg.pop("format_version")
        if version <= FORMAT_VERSION:
            checksums = cfg.pop("files")
            return SavedSettings(**{"reads_as_format_1": version == 1} | cfg), checksums
    except (ValueError, KeyError, AttributeError, TypeError) as error:
        raise FetError(f"{path} is truncated or damaged: {error}") from error
    raise FetError(
        f"{path} has format version {version}, and this spacy-fet reads up to version "
        f"{FORMAT_VERSION}. Upgrade spacy-fet."
    )


def _unlisted_weights(read: Callable[[str], bytes]) -> Files:
    weights = {}
    for name in WEIGHT_FILES:
        with suppress(FileNotFoundError, KeyError):
            weights[name] = read(name)
    return weights
