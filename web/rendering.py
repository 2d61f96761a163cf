"""The Jinja environment, with autoescaping."""

from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app.queries.search import SearchQuery
from app.schemas.filters import Parameters
from nlp.document import FLAG_THRESHOLD
from nlp.manifest import get_named_techniques
from nlp.techniques import TECHNIQUES
from scoring.text import assessment
from web import charts, formatting, grouping, highlights, techniques


def build_url(path: str, filters: Parameters, **changes: object) -> str:
    """Build a first-page URL with `filters` and `changes`. A value of None in `changes` removes that filter."""
    parameters = filters.model_dump(by_alias=True, exclude_defaults=True, exclude={"cursor", "format"}) | changes
    values = {name: str(value).lower() if isinstance(value, bool) else value for name, value in parameters.items()}
    query = urlencode({name: value for name, value in values.items() if value is not None}, doseq=True)
    return f"{path}?{query}" if query else path


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals.update(assessment=assessment, charts=charts, formatting=formatting, grouping=grouping)
_environment.globals.update(highlights=highlights, techniques=techniques, text_techniques=TECHNIQUES)
_environment.globals.update(build_url=build_url, get_named_techniques=get_named_techniques)
_environment.globals.update(parse_search=SearchQuery.parse, FLAG_THRESHOLD=FLAG_THRESHOLD)
_environment.filters.update(
    format_count=formatting.format_count,
    format_group_name=formatting.format_group_name,
    format_number=partial(str.format, "{:,}"),
    format_percent=formatting.format_percent,
    format_score=formatting.format_score,
    format_duration=formatting.format_duration,
    format_long_date=lambda day: f"{day:%A} {day.day} {day:%B %Y}",
    format_short_date=lambda day: f"{day.day} {day:%B}",
    format_date=lambda day: f"{day.day} {day:%b %Y}",
    format_datetime=lambda time: f"{time.day} {time:%b %Y, %H:%M} UTC",
)


def render_page(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    state = request.app.state
    shared = {"is_demo": state.is_demo, "contact": state.settings.contact, "path": request.scope["path"]}
    return HTMLResponse(_environment.get_template(template).render(shared | values), status)
