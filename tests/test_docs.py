import re
from pathlib import Path

import typer
from fastapi.routing import iter_route_contexts

from app.settings import PREFIX, Settings
from cli.main import cli
from ingest.reasons import ImageReason, Reason
from scoring.text.assessment import Abstention

DOCS = "\n".join(path.read_text() for path in (Path(__file__).parents[1] / "docs").glob("*.md"))
# Targets of the site's own forms and markup, which users do not request directly.
INTERNAL_PATHS = {"/static", "/images/{id}.webp", "/ops/actions", "/ops/sign-in", "/ops/sign-out"}


def test_every_setting_is_documented():
    names = {PREFIX + name.upper() for name in Settings.model_fields}
    assert "SLANTWISE_DATA_DIR" in names
    assert names - set(re.findall(r"\w+", DOCS)) == set()


def test_every_command_is_documented():
    names = set(typer.main.get_command(cli).commands)
    assert "serve" in names
    assert names - set(re.findall(r"\bslantwise ([\w-]+)", DOCS)) == set()


def test_every_reason_is_documented():
    assert {*Reason, *ImageReason, *Abstention} - set(re.findall(r"`(\w+)`", DOCS)) == set()


def test_every_route_is_documented(harness):
    routes = iter_route_contexts(harness.create_client().app.routes)
    paths = {re.sub(r"\{\w+\}", "{id}", route.path) for route in routes}
    assert {"/", "/api/v1/events/{id}", "/metrics"} <= paths
    documented = set(re.findall(r"`(?:GET |POST )?(/[\w/{}.-]*)`", DOCS))
    # The first column of the route table in api.md is relative to /api/v1. A row also covers the page at that path.
    [table] = re.findall(r"^\| Route under `/api/v1`.*\n((?:\|.*\n)+)", DOCS, re.MULTILINE)
    for row in table.splitlines():
        for path in re.findall(r"`(?:POST )?([^`]+)`", row.split("|")[1]):
            documented |= {f"/api/v1/{path}", f"/{path}"}
    assert paths - INTERNAL_PATHS - documented == set()
