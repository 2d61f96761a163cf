"""Article files: JSON Lines, CSV or plain text, gzipped or not."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ingest.dates import AmbiguousDateError, detect_day_first, parse_time
from ingest.importers.spreadsheet import FileError, has_header, normalize_column_name, open_as_text, read_rows
from nlp.paragraphs import MAX_TEXT_CHARS

_FIELDS = ("url", "source", "published", "title", "text", "byline")
_COLUMNS = {"id", *_FIELDS}
_SYNONYMS = {
    **dict.fromkeys(["body", "content", "article_text", "full_text"], "text"),
    **dict.fromkeys(["date", "published_at", "publish_date", "publication_date", "pubdate"], "published"),
    **dict.fromkeys(["outlet", "publisher", "publication", "domain"], "source"),
    "headline": "title",
    "link": "url",
    "author": "byline",
}
_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
_NULL_VALUES = {"", "-", "n/a", "#n/a", "na", "nan", "nat", "null", "none", "unknown"}
_UNDECODED = re.compile("[\udc80-\udcff]|\x00.\x00")

type Cells = Mapping[str, Any]


@dataclass(frozen=True)
class Record:
    """One row of an article file. If the row is invalid, `error` gives the cause."""

    id: str | int
    location: str
    text: str = ""
    title: str = ""
    url: str = ""
    source: str = ""
    published: str = ""
    byline: str = ""
    error: str | None = None


class ArticleFile:
    def __init__(self, path: Path, day_first: bool | None = None) -> None:
        self.path = path
        self._configured_day_first = day_first
        self._is_gzipped = path.suffix.lower() == ".gz"

    def __iter__(self) -> Iterator[Record]:
        """Raises FileError if the file, or the remainder of it, cannot be read."""
        try:
            opener: Any = gzip.open if self._is_gzipped else open
            # Defer decoding errors to row validation, so that they fail one row rather than the file.
            with opener(self.path, "rb") as binary, open_as_text(binary, "surrogateescape") as file:
                for row_number, (line, cells) in enumerate(self._iter_rows(file), 1):
                    yield self._build_record(row_number, f"{self.path}, line {line}", cells)
        except (OSError, EOFError, UnicodeError, zlib.error, FileError) as error:
            raise FileError(f"{self.path}: {getattr(error, 'strerror', None) or error}") from error

    def parse_published(self, record: Record) -> datetime | None:
        """Raises ValueError. An ambiguous date such as 01/02/2024 uses the order of the file's other dates."""
        if record.published.lower() in _NULL_VALUES:
            return None
        try:
            return parse_time(record.published, self._configured_day_first)
        except AmbiguousDateError as error:
            if self._inferred_day_first is None:
                raise ValueError(f"{error}; pass --day-first or --month-first, or write YYYY-MM-DD") from error
            return parse_time(record.published, self._inferred_day_first)

    @cached_property
    def _inferred_day_first(self) -> bool | None:
        orders = {detect_day_first(record.published) for record in (self if self.path.is_file() else ())} - {None}
        return orders.pop() if len(orders) == 1 else None

    def _iter_rows(self, file: TextIO) -> Iterator[tuple[int, Cells | str]]:
        name = Path(self.path.stem) if self._is_gzipped else self.path
        suffix, first_lines = name.suffix.lower(), list(islice(file, 5))
        prefix, lines = "".join(first_lines)[:200].lstrip(), chain(first_lines, file)
        if prefix.count("\x00") > 3:
            raise FileError("not UTF-8 text; save it as CSV UTF-8, JSON Lines or plain text in UTF-8")
        is_json = suffix in _JSON_SUFFIXES or re.match(r'{\s*"', prefix)
        # Excel saves a table with tabs as .txt.
        is_table = not is_json and has_header(prefix.partition("\n")[0], "text", _COLUMNS - {"text"}, _SYNONYMS)
        if suffix in _TABLE_SUFFIXES or is_table:
            yield from read_rows(lines, "text", _SYNONYMS)
        elif re.match(r'\[\s*{|{\s*\n\s*"', prefix):
            yield from _parse_json_document("".join(lines))
        elif is_json:
            yield from ((line, _parse_json_line(text)) for line, text in enumerate(lines, 1) if text.strip())
        else:
            yield 1, {"id": name.stem, "text": "".join(first_lines) + file.read(MAX_TEXT_CHARS + 1)}

    def _build_record(self, row_number: int, location: str, cells: Cells | str) -> Record:
        if isinstance(cells, str):
            return Record(row_number, location, error=cells)
        raw_id = cells.get("id")
        if isinstance(raw_id, float):  # pandas writes an integer column with missing values as floats
            raw_id = int(raw_id) if raw_id.is_integer() else None
        record_id = raw_id if isinstance(raw_id, str | int) and raw_id != "" else row_number
        values = {name: _coerce_to_string(cells.get(name)) for name in _FIELDS}
        if error := _find_row_error(cells, values):
            return Record(record_id, location, error=error)
        text = values.pop("text")
        return Record(record_id, location, text, **{name: value.strip() for name, value in values.items()})


def _find_row_error(cells: Cells, values: dict[str, str]) -> str | None:
    if "text" not in cells:
        return "it has no 'text'"
    if not isinstance(cells["text"], str | None):
        return "'text' is not a string"
    if len(values["text"]) > MAX_TEXT_CHARS:
        return f"the text is over the limit of {MAX_TEXT_CHARS:,} characters"
    if any(map(_UNDECODED.search, values.values())):
        return "it is not UTF-8; save the file as UTF-8"
    return None


def _coerce_to_string(value: Any) -> str:
    return str(value) if isinstance(value, str | int | float) else ""


def _parse_json_line(line: str) -> Cells | str:
    try:
        return _map_json_fields(json.loads(line, strict=False))
    except (ValueError, RecursionError) as error:
        return f"not valid JSON ({getattr(error, 'msg', error)})"


def _parse_json_document(text: str) -> Iterator[tuple[int, Cells | str]]:
    """Parse an array of articles, or one indented article. Item numbers replace line numbers."""
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise FileError(f"neither one JSON value nor one object to a line ({error})") from error
    yield from enumerate(map(_map_json_fields, value if isinstance(value, list) else [value]), 1)


def _map_json_fields(value: Any) -> Cells | str:
    if not isinstance(value, dict):
        return "not a JSON object"
    # A field's canonical name takes precedence over a synonym.
    return {normalize_column_name(key, synonyms): cell for synonyms in (_SYNONYMS, {}) for key, cell in value.items()}
