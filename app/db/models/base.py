"""The declarative base, and the column types and expressions that models share."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, ClassVar, override

from pydantic import TypeAdapter
from sqlalchemy import (
    JSON,
    ColumnElement,
    DateTime,
    Dialect,
    Double,
    Enum,
    MetaData,
    SQLColumnExpression,
    Text,
    TypeDecorator,
    func,
    literal_column,
)
from sqlalchemy.orm import DeclarativeBase


class UtcDateTime(TypeDecorator[datetime]):
    """Stored as naive UTC, because SQLite has no time zones, and always loaded as aware UTC."""

    impl = DateTime
    cache_ok = True

    @override
    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    @override
    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class TypedJson(TypeDecorator[Any]):
    """A `value_type` instance as JSON. Named tuples become arrays, so reordering their fields needs a migration."""

    impl = JSON
    cache_ok = True

    def __init__(self, value_type: type) -> None:
        super().__init__(none_as_null=True)
        self.value_type, self._adapter = value_type, TypeAdapter[Any](value_type)

    @override
    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return value and self._adapter.dump_python(value, mode="json")

    @override
    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return self._adapter.validate_python(value) if value else None


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        datetime: UtcDateTime,
        StrEnum: Enum(StrEnum, native_enum=False, length=20, values_callable=lambda enum: list(map(str, enum))),
        list[str]: JSON,
        dict[str, Any]: JSON,
    }


def build_score_sort_key(score: SQLColumnExpression[float | None], descending: bool) -> ColumnElement[float]:
    """Sort NULL last. The constant is a literal, because a bound parameter would not match the expression indexes."""
    return func.coalesce(score, literal_column("-1" if descending else "2", Double))
