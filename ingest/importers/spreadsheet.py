"""A tolerant CSV reader for files saved by spreadsheets or written manually."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from io import BufferedReader, TextIOWrapper
from itertools import chain, islice
from typing import TextIO

from w3lib.encoding import read_bom

MAX_LINES_ABOVE_HEADER = 30
_SEPARATORS = ",;\t|"

# Callers validate cell lengths per row; the csv module's limit would abort the whole file.
csv.field_size_limit(2**31 - 1)


class FileError(ValueError):
    """A file that cannot be read as a whole."""


def open_as_text(file: BufferedReader, errors: str) -> TextIO:
    """Decode as the byte-order mark specifies, or as UTF-8. Uses `peek`, since a pipe is not seekable."""
    encoding, bom = read_bom(file.peek(4))
    file.read(len(bom or b""))
    return TextIOWrapper(file, encoding or "utf-8", errors, newline="")


def has_header(line: str, required_column: str, other_columns: Iterable[str], synonyms: Mapping[str, str]) -> bool:
    names = {normalize_column_name(label.strip('"'), synonyms) for label in re.split(f"[{_SEPARATORS}]", line.strip())}
    return required_column in names and not names.isdisjoint(other_columns)


def normalize_column_name(label: str, synonyms: Mapping[str, str]) -> str:
    name = re.sub(r"[\s_-]+", "_", label.strip().lower())
    return synonyms.get(name, name)


def read_rows(
    lines: Iterable[str], required_column: str, synonyms: Mapping[str, str]
) -> Iterator[tuple[int, dict[str, str] | str]]:
    """Yield each row's first line number with its cells by column, or with an error message.

    The header is the first row that has `required_column` under any of the supported separators.
    """
    lines = iter(lines)
    first_lines = list(islice(lines, MAX_LINES_ABOVE_HEADER))
    header_line_number, separator, labels = _find_header(first_lines, required_column, synonyms)
    header = _resolve_column_names(labels, synonyms)
    reader = csv.reader(
        chain(first_lines[header_line_number:], lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    while True:
        line = header_line_number + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield (
                line,
                f"a quotation mark is out of place in lines {line}-{header_line_number + reader.line_num} ({error})",
            )
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            yield (
                line,
                f"it has {len(cells)} cells and the header {len(header)}; quote cells that hold {separator!r}",
            )
        elif any(cell.strip("` \t") for cell in cells) and cells != labels:
            yield line, dict(zip(header, cells, strict=False))


def _find_header(lines: list[str], required_column: str, synonyms: Mapping[str, str]) -> tuple[int, str, list[str]]:
    for line_number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            labels = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if required_column in (normalize_column_name(label, synonyms) for label in labels):
                return line_number, separator, labels
    raise FileError(f"no column named {required_column!r} in the first {MAX_LINES_ABOVE_HEADER} lines")


def _resolve_column_names(labels: list[str], synonyms: Mapping[str, str]) -> list[str]:
    """Return the column names. A synonym is mapped only if no column already has the canonical name."""
    names = [normalize_column_name(label, {}) for label in labels]
    for index, name in enumerate(names):
        if name and names.count(name) > 1:
            raise FileError(f"two columns are named {name!r}")
        if name in synonyms and synonyms[name] not in names:
            names[index] = synonyms[name]
    return names
