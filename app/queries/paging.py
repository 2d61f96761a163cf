"""Keyset pagination and streaming. Unlike an offset, a key is stable under concurrent inserts."""

import base64
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Protocol

from sqlalchemy import Select, SQLColumnExpression, func, literal, select, tuple_
from sqlalchemy.orm import Session

from app.schemas.filters import MAX_ID, InvalidParameterError, Paging

STREAM_BATCH_SIZE = 1000
INDEX_SCAN_MIN_MATCHES = 15_000


@dataclass(frozen=True)
class Page[Item]:
    items: list[Item]
    total: int
    next_cursor: str | None


class Paginator[Item](Protocol):
    def get_page(self) -> Page[Item]: ...

    def iter_batches(self) -> Iterator[list[Item]]:
        """Yield every item in batches, ignoring `cursor` and `limit`."""


@dataclass(frozen=True)
class QueryPaginator[Item]:
    """A result set that the database sorts and paginates."""

    session: Session
    filters: Paging
    build_query: Callable[[bool], Select[*tuple[Any, ...]]]
    """Takes `use_index_scan`: scan the sort index and test each row, which is faster for large match counts."""
    sort_key: SQLColumnExpression[Any]
    row_id: SQLColumnExpression[int]
    build_items: Callable[[Sequence[Any]], list[Item]]
    get_fast_total: Callable[[], int | None] = lambda: None
    """Returns the total if it is available without counting rows, otherwise None."""

    @cached_property
    def total(self) -> int:
        if (total := self.get_fast_total()) is not None:
            return total
        ids = self.build_query(False).with_only_columns(self.row_id, maintain_column_froms=True)
        return self.session.scalar(select(func.count()).select_from(ids.subquery())) or 0

    def get_page(self) -> Page[Item]:
        limit = self.filters.limit
        query = self._apply_sort(self.total >= INDEX_SCAN_MIN_MATCHES)
        if self.filters.cursor:
            query = query.where(self._build_cursor_condition())
        rows = (
            self.session.execute(query.add_columns(self.sort_key, self.row_id).limit(limit + 1)).all()
            if self.total
            else []
        )
        cursor = _encode_cursor(self.filters, *rows[limit - 1][-2:]) if len(rows) > limit else None
        return Page(self.build_items(rows[:limit]), self.total, cursor)

    def find_minimum(self, key: SQLColumnExpression[Any]) -> Item | None:
        query = self.build_query(self.total >= INDEX_SCAN_MIN_MATCHES).order_by(key, self.row_id).limit(1)
        return next(iter(self.build_items(self.session.execute(query).all())), None)

    def iter_batches(self) -> Iterator[list[Item]]:
        rows = self.session.execute(self._apply_sort(False).execution_options(yield_per=STREAM_BATCH_SIZE))
        return map(self.build_items, rows.partitions())

    def _apply_sort(self, use_index_scan: bool) -> Select[*tuple[Any, ...]]:
        order = (part.desc() if self.filters.is_descending else part.asc() for part in (self.sort_key, self.row_id))
        return self.build_query(use_index_scan).order_by(*order)

    def _build_cursor_condition(self) -> Any:
        key_type = datetime if self.filters.sort.endswith("published") else float
        value, last_id = _decode_cursor(self.filters, key_type)
        value = literal(value, self.sort_key.type if key_type is datetime else None)  # type: ignore[attr-defined]
        position, last = tuple_(self.sort_key, self.row_id), tuple_(value, literal(last_id))
        # The redundant key comparison lets the planner use an expression index; a tuple comparison does not.
        if self.filters.is_descending:
            return (self.sort_key <= value) & (position < last)
        return (self.sort_key >= value) & (position > last)


@dataclass(frozen=True)
class ListPaginator[Item]:
    """A small result set that is sorted and paginated in memory."""

    filters: Paging
    items: list[Item]
    get_sort_key: Callable[[Item], tuple[str, int]]

    def get_page(self) -> Page[Item]:
        items, limit = self._apply_sort(), self.filters.limit
        if self.filters.cursor:
            last, descending = _decode_cursor(self.filters, str), self.filters.is_descending
            items = [
                item
                for item in items
                if (self.get_sort_key(item) < last if descending else self.get_sort_key(item) > last)
            ]
        cursor = _encode_cursor(self.filters, *self.get_sort_key(items[limit - 1])) if len(items) > limit else None
        return Page(items[:limit], len(self.items), cursor)

    def iter_batches(self) -> Iterator[list[Item]]:
        yield self._apply_sort()

    def _apply_sort(self) -> list[Item]:
        return sorted(self.items, key=self.get_sort_key, reverse=self.filters.is_descending)


def _encode_cursor(filters: Paging, value: object, last_id: int) -> str:
    return base64.urlsafe_b64encode(f"{filters.sort}|{value}|{last_id}".encode()).decode()


def _decode_cursor(filters: Paging, key_type: type) -> tuple[Any, int]:
    try:
        cursor_sort, rest = base64.urlsafe_b64decode(filters.cursor or "").decode().split("|", 1)
        value, last_id = rest.rsplit("|", 1)
        if cursor_sort == filters.sort and 0 <= int(last_id) <= MAX_ID:
            if key_type is str:
                return value, int(last_id)
            if key_type is datetime and value.endswith("+00:00"):
                return datetime.fromisoformat(value), int(last_id)
            if key_type is float and abs(float(value)) <= MAX_ID:
                return float(value), int(last_id)
    except ValueError:
        pass
    raise InvalidParameterError("cursor", "invalid cursor; use the one in this list's `next`")
