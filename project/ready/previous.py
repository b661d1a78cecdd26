"""The earlier ready models: the previous one gives the starting weights, and the first teaches."""

import subprocess
from pathlib import Path

from ..script import run

COMMITS = {"first": "e4026f0", "previous": "4303050"}


def main(folder: Path) -> None:
    """Copy them from the clone's history to FOLDER/first and FOLDER/previous."""
    for model, commit in COMMITS.items():
        tree = f"{commit}:spacy_fet/ready"
        (folder / model).mkdir(parents=True, exist_ok=True)
        for name in _git("ls-tree", "--name-only", tree).decode().split():
            (folder / model / name).write_bytes(_git("show", f"{tree}/{name}"))


def _git(*arguments: str) -> bytes:
    return subprocess.check_output(["git", *arguments])


if __name__ == "__main__":
    run(main)
