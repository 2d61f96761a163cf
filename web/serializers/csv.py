"""Serializes a list as Excel-compatible CSV."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from operator import attrgetter

from pydantic import BaseModel

_BYTE_ORDER_MARK = "\ufeff"  # Excel needs it to detect UTF-8
_FORMULA_PREFIXES = ("=", "+", "-", "@")


def iter_csv_chunks(item_model: type[BaseModel], batches: Iterable[list[BaseModel]]) -> Iterator[str]:
    yield _BYTE_ORDER_MARK + _format_rows([item_model.model_fields])
    get_values = attrgetter(*item_model.model_fields)
    for batch in batches:
        yield _format_rows(map(_format_cell, get_values(item)) for item in batch)


def _format_rows(rows: Iterable[Iterable[object]]) -> str:
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def _format_cell(value: object) -> object:
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")[:19]  # Excel does not parse a UTC offset
    if isinstance(value, BaseModel):
        return json.dumps(value.model_dump(), ensure_ascii=False)
    text = "|".join(value) if isinstance(value, list) else str(value)
    is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_PREFIXES)
    return f"'{text}" if is_formula else text
