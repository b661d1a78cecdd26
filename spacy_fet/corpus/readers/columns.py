"""One token a line, with blank lines or ids between sentences, as in CoNLL or a spreadsheet."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from itertools import chain, filterfalse, islice, takewhile

from ...errors import FetError
from ...io.lines import Source
from ...io.tables import DELIMITERS, split_line
from ..items import Item, ReaderSettings
from ..record import Record
from ..relabelling import name_numbered_tags
from ..tags import OUTSIDE, find_scheme, is_marked, is_tag, tagged_mentions
from .column_layout import NUMBERED, ColumnLayout, Sentence, given_layout, infer_layout
from .roles import given_roles, has_roles

MAX_SENTENCE_TOKENS = 1_000_000
_SAMPLE_ROWS = 2000
_MAX_TITLE_LINES = 20
# A column with more values than this holds no tags, and needs no more counting.
_MAX_VALUES = 100_000
_SEPARATORS = DELIMITERS + " "
_DOCUMENT_START = "-DOCSTART-"
_NEW_DOCUMENT = re.compile(r"#\s*(?:newdoc(?:\s+id)?|doc_?id|document_id)\s*(?:=\s*(.*\S))?\s*")
_NEARLY_A_TAG = re.compile(r"(?i)[BILUES]([\W_]|$)")
_SPREADSHEET_QUOTING = re.compile(r'(?:^|\t)"(?:[^\t"]*[,;][^\t"]*|[^\t]*""[^\t]*)"(?:\t|$)|"O"')


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " " or (delimiter == "\t" and "\t" not in line):
        return [cell for cell in line.rstrip("\t").split(" ") if cell]
    # Corpora do not quote, and have quotation marks among their tokens.
    unquoted = delimiter == "\t" and not ('"' in line and _is_quoted(line))
    cells = line.split("\t") if unquoted else split_line(line, delimiter)
    return [cell.strip(" ") for cell in cells] if " " in line else cells


def _is_quoted(line: str) -> bool:
    return (line.endswith('"') and line.count('"') >= 4) or bool(_SPREADSHEET_QUOTING.search(line))


def _is_tagged(cells: list[str]) -> bool:
    return len(cells) > 1 and (any(map(is_tag, cells)) or cells[-1] in ("B", "I"))


def _is_header(cells: list[str]) -> bool:
    return has_roles(cells, "word", "type") and not _is_tagged(cells)


def _token_lines(lines: list[str]) -> list[str]:
    """The lines that are surely tokens. In a file with nothing else, those that may be."""
    lines = [line for line in lines if _DOCUMENT_START not in line and line.strip(_SEPARATORS)]
    return [line for line in lines if not line.startswith("#")] or lines


def _find_delimiter(head: list[str]) -> tuple[str, float]:
    """The delimiter that sets most tags apart, and the share of lines in which it does."""
    lines = _token_lines(head)
    shares = {}
    for delimiter in _SEPARATORS:
        rows = [_split(line, delimiter) for line in lines if delimiter in line]
        has_header = any(map(_is_header, rows[:_MAX_TITLE_LINES]))
        shares[delimiter] = 1 if has_header else sum(map(_is_tagged, rows)) / (len(lines) or 1)
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] else "\t", shares[best]


def has_tags(head: list[str]) -> bool:
    """Whether a file's first lines look like tokens and tags."""
    return _find_delimiter(head)[1] >= 0.25


class _Rows:
    """How a file's lines divide into cells, and where its tokens start."""

    def __init__(self, head: list[str]) -> None:
        self.delimiter, share_tagged = _find_delimiter(head)
        lines = _token_lines(head)
        rows = [_split(line, self.delimiter) for line in lines]
        above = list(takewhile(lambda row: not _is_tagged(row), rows[:_MAX_TITLE_LINES]))
        self.header = next(filter(_is_header, above), [])
        first = rows.index(self.header) + 1 if self.header else _n_titles(above, rows[len(above) :])
        self.titles = set(lines[:first])
        rows = [row for row in rows[first:] if "O" in row or share_tagged < 0.25] or rows[first:]
        squeezed = Counter(len(_squeezed(row)) for row in rows).most_common(1)
        plain = Counter(map(len, rows)).most_common(1)
        # Some people line their columns up with more than one tab.
        self._squeezes = bool(rows) and squeezed[0][1] > plain[0][1]
        self.width = max([2, *(width for width, _ in (squeezed if self._squeezes else plain))])
        # Without ids, a few thousand lines make up most of a file.
        self.cells = lru_cache(maxsize=2**14)(self._cells)

    def _cells(self, line: str) -> list[str]:
        row = _split(line, self.delimiter)
        if len(row) == self.width and not self._squeezes:
            return row
        if self.delimiter != " " and self.delimiter in line:
            return _squeezed(row)
        if len(row) == self.width - 1 and line.startswith(" ") and _is_tagged(["", *row]):
            return ["", *row]
        # Label Studio writes a type such as `job title` with its space.
        if len(row) > self.width and is_tag(last := row[self.width - 1]) and len(last) > 1:
            return [*row[: self.width - 1], " ".join(row[self.width - 1 :])]
        return row


def _n_titles(above: list[list[str]], below: list[list[str]]) -> int:
    """Only where tags have prefixes is a row without one surely no token."""
    for column, cells in enumerate(
        zip(*(r for r in below if len(r) == len(below[0])), strict=True)
    ):
        if find_scheme(Counter(cells)) == "prefix":
            tags = ("".join(row[column : column + 1]) for row in above)
            return len(list(takewhile(lambda tag: not _NEARLY_A_TAG.match(tag), tags)))
    return 0


def _squeezed(row: list[str]) -> list[str]:
    return [*row[:1], *filter(None, row[1:])]


def _survey(source: Source, rows: _Rows) -> tuple[list[Counter[str]], list[Sentence]]:
    """Each column's values in the whole file, and the first sentences."""
    counts: list[Counter[str]] = [Counter() for _ in range(rows.width)]
    sample: list[Sentence] = [[]]
    with closing(source.lines()) as lines:
        head = list(islice(lines, _SAMPLE_ROWS))
        tokens = set(_token_lines(head)) - rows.titles
        for line in head:
            if line in tokens and len(row := rows.cells(line)) == rows.width:
                sample[-1].append(row)
            elif sample[-1]:
                sample.append([])
        for batch in chain([head], iter(lambda: list(islice(lines, _SAMPLE_ROWS)), [])):
            cells = map(rows.cells, filterfalse(rows.titles.__contains__, _token_lines(batch)))
            columns = zip(*[row for row in cells if len(row) == rows.width], strict=True)
            for values, column in zip(counts, columns, strict=False):
                if len(values) < _MAX_VALUES:
                    values.update(column)
    source.number = 0
    return counts, [sentence for sentence in sample if sentence]


def read_columns(source: Source, settings: ReaderSettings) -> Iterator[Item]:
    rows = _Rows(source.head())
    counts, sample = _survey(source, rows)
    # Some programs end each row twice on Windows.
    double_spaced = len(sample) > 4 and all(len(sentence) == 1 for sentence in sample)
    if double_spaced := double_spaced and any(values["O"] for values in counts):
        sample = [list(chain(*sample))]
    if settings.columns:
        layout = given_layout(given_roles(settings.columns), counts)
    else:
        layout = infer_layout(counts, sample, rows.header)
    if layout.note:
        settings.summary.notes.append(layout.note)
    if rows.titles and not rows.header:
        settings.summary.notes.append(f"Passed over as a heading: {min(rows.titles)[:80]!r}")
    names: dict[str, str] = {}
    for i in layout.tags:
        if len(counts[i]) > 1 and all(map(str.isdecimal, counts[i])):
            names |= name_numbered_tags(counts[i], settings.types)
            layout.tags[i] = find_scheme(Counter(names.values()))
    for number, document, sentence in _sentences(source, rows, layout, counts, double_spaced):
        columns = list(zip(*sentence, strict=True))
        mentions = tagged_mentions(
            (
                list(map(names.get, columns[i], columns[i], strict=True)) if names else columns[i],
                scheme,
            )
            for i, scheme in layout.tags.items()
        )
        yield Item(number, record=Record(list(columns[layout.word]), mentions), document=document)


def _sentences(
    source: Source,
    rows: _Rows,
    layout: ColumnLayout,
    counts: list[Counter[str]],
    double_spaced: bool,
) -> Iterator[tuple[int, str | None, Sentence]]:
    """Each sentence's first line, document and rows."""
    sentence: Sentence = []
    document: str | None = None
    first = n_documents = n_blank = 0
    starts_sentence = _SentenceIds(layout)
    has_ids = starts_sentence.has_ids
    suspect = list(_suspect_tags(layout, counts).items())
    blank = " \t" + rows.delimiter
    for line in source.lines():
        if not line.strip(blank):
            # With ids, an empty row of a spreadsheet says nothing.
            n_blank += not layout.sentence_ids
            continue
        if line in rows.titles:
            continue
        row = rows.cells(line)
        if _DOCUMENT_START in line or (line[0] == "#" and _is_comment(line, row, layout, counts)):
            if _DOCUMENT_START in row or (named := _NEW_DOCUMENT.fullmatch(line)):
                if sentence:
                    yield first, document, sentence
                sentence, n_documents = [], n_documents + 1
                document = (line[0] == "#" and named and named[1]) or str(n_documents)
            if _DOCUMENT_START in row or line[0] == "#":
                continue
        if len(row) != rows.width:
            raise FetError(f"expected {rows.width} columns, as in the other rows, not {len(row)}.")
        for column, causes in suspect:
            if row[column] in causes:
                raise FetError(causes[row[column]])
        if (has_ids and starts_sentence(row)) or n_blank > double_spaced or not sentence:
            if sentence:
                yield first, document, sentence
            sentence, first = [], source.number
            if layout.document is not None:
                document = row[layout.document] or document
        elif len(sentence) == MAX_SENTENCE_TOKENS:
            raise FetError(
                f"no blank line ends the sentence within {MAX_SENTENCE_TOKENS:,} tokens."
            )
        sentence.append(row)
        n_blank = 0
    if sentence:
        yield first, document, sentence


class _SentenceIds:
    """Tells, row by row, whether the ids start a new sentence."""

    def __init__(self, layout: ColumnLayout) -> None:
        columns = [*layout.sentence_ids, *([] if layout.document is None else [layout.document])]
        self._ids = dict.fromkeys(columns, "")
        self._counter = None if layout.sentence_ids else layout.token_number
        self._number = -1
        self.has_ids = bool(columns) or self._counter is not None

    def __call__(self, row: list[str]) -> bool:
        starts = False
        for column, last in self._ids.items():
            if row[column] not in (last, ""):
                starts, self._ids[column] = True, row[column]
        if self._counter is not None and (cell := row[self._counter]):
            match = NUMBERED.fullmatch(cell)
            number = int(match[1]) if match else self._number + 1
            # Only a return to the start counts: CoNLL-U numbers a contraction `3-4`, before `3`.
            starts, self._number = starts or number <= min(self._number, 1), number
        return starts


def _is_comment(
    line: str, row: list[str], layout: ColumnLayout, counts: list[Counter[str]]
) -> bool:
    """`#` and `#MeToo` are tokens when they stand in a row like any other."""
    if len(row) != len(counts) or " " in row[0]:
        return True
    tag = row[column := min(layout.tags)]
    if tag in counts[column] or is_tag(tag):
        return False
    return line[1:2] == " " or " " in tag or layout.tags[column] != "plain"


def _suspect_tags(layout: ColumnLayout, counts: list[Counter[str]]) -> dict[int, dict[str, str]]:
    """By column, the cells that are no tags, and why."""
    suspect: dict[int, dict[str, str]] = {}
    for column, scheme in layout.tags.items():
        for tag in counts[column]:
            if not tag and len(layout.tags) == 1 and counts[column]["O"] > counts[column][""]:
                cause = f"expected {len(counts)} columns, but the tag is missing."
            elif '"' in tag:
                cause = f"the tag {tag[:40]} has quotation marks. Save the file without quoting."
            elif scheme == "plain" or tag in OUTSIDE or tag.isdecimal() or is_marked(tag, scheme):
                continue
            else:
                cause = f"the tag {tag[:40]!r} lacks a {scheme} such as B, which the others have."
            suspect.setdefault(column, {})[tag] = cause
    return suspect
