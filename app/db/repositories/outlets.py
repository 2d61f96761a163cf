"""Stores outlets, from the outlets file and from imports."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.db.models import Outlet
from ingest.outlets import DomainIndex, parse_domain
from ingest.outlets import Outlet as OutletEntry
from ingest.urls import get_site

UNKNOWN_OUTLET = "Unknown outlet"


def sync_outlets(session: Session, entries: Sequence[OutletEntry]) -> dict[OutletEntry, int]:
    """Store the outlets file's `entries`, and return each one's id. No row is deleted."""
    unmatched = list(session.scalars(select(Outlet).order_by(Outlet.id)))
    rows: dict[OutletEntry, Outlet] = {}
    # A renamed outlet matches by domain, and one with new domains by name.
    for by_name in (False, True):
        by_key = {key: row for row in reversed(unmatched) for key in ([row.name] if by_name else row.domains)}
        for entry in entries:
            matches = (by_key.get(key) for key in ([entry.name] if by_name else entry.domains))
            if entry not in rows and (row := next((row for row in matches if row in unmatched), None)):
                rows[entry] = row
                unmatched.remove(row)
    for row in unmatched:
        row.is_collected = False
    for entry in entries:
        row = rows.setdefault(entry, Outlet())
        row.name, row.domains, row.is_collected = entry.name, list(entry.domains), True
        row.country, row.ownership, row.tags = entry.country, entry.ownership, list(entry.tags)
        session.add(row)
    session.flush()
    return {entry: row.id for entry, row in rows.items()}


class OutletResolver:
    """Finds an imported article's outlet, creating it if it is new."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._by_name: dict[str, int] = {}
        self._by_domain: DomainIndex[int] = DomainIndex()
        for row in session.scalars(select(Outlet).order_by(Outlet.is_collected)):
            self._index_outlet(row)

    def resolve_id(self, source: str, url: str | None) -> int:
        if outlet_id := self._by_name.get(source.casefold()):
            return outlet_id
        domain = parse_domain(source) or (get_site(url) if url else None)
        if domain and (outlet_id := self._by_domain.find(f"http://{domain}")):
            return outlet_id
        name = (domain if parse_domain(source) else source) or domain or UNKNOWN_OUTLET
        if name.casefold() not in self._by_name:
            row = Outlet(name=name, domains=[domain] if domain else [])
            self._session.add(row)
            self._session.flush()
            self._index_outlet(row)
        return self._by_name[name.casefold()]

    def _index_outlet(self, row: Outlet) -> None:
        self._by_name[row.name.casefold()] = row.id
        self._by_domain.add(row.domains, row.id)
