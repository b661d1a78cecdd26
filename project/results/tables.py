"""A result as JSON and as a Markdown table."""

from pathlib import Path
from statistics import mean, stdev
from typing import Any

import srsly
from wasabi import MarkdownRenderer

from spacy_fet.terminal import stdout


def spread(shares: list[float]) -> str:
    return f"{100 * mean(shares):.1f} ± {100 * stdev(shares):.1f}"


def write_table(name: str, data: dict[str, Any], header: list[str], rows: list[list[str]]) -> None:
    folder = Path("metrics")
    folder.mkdir(exist_ok=True)
    srsly.write_json(folder / f"{name}.json", data)
    table = MarkdownRenderer().table(rows, header, aligns=["l"] + ["r"] * (len(header) - 1))
    (folder / f"{name}.md").write_text(table + "\n", encoding="utf-8")
    stdout.print(table, soft_wrap=True)
