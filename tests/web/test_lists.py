import re
from collections import Counter

import feedparser
import pytest

from app.db.models import Tally
from scoring.text.assessment import get_band_index
from tests.support.harness import on_both_databases
from tests.support.lists import fetch_all_items, parse_csv_rows
from tests.support.news import BRIDGE, BRIDGE_RANT, DEMO, MOTH

PAGES = {"articles": "/search", "events": "/events", "spans": "/sentences", "outlets": "/outlets", "trends": "/trends"}
FILTERS = [
    "",
    "date=2025-11-17",
    "from=2025-11-10&to=2025-11-13&outlet=The Daily Clarion",
    "q=council",
    "q=toll&min_score=0.3",
    "technique=loaded language",
    "technique=Name calling/Labeling&guesses=true",
    "outlet=ownership:state&outlet=tag:local&kind=own&leisure=false",
]


@on_both_databases
def test_html_json_csv_and_atom_list_same_items(fortnight_client):
    for name, page in PAGES.items():
        assert fetch_all_items(fortnight_client, f"/api/v1/{name}")
        for filters in FILTERS:
            items = fetch_all_items(fortnight_client, f"/api/v1/{name}?{filters}&limit=7")
            keys = [str(item.get("id", item.get("date"))) for item in items]
            rows = parse_csv_rows(fortnight_client.get(f"/api/v1/{name}?{filters}&format=csv&limit=1"))
            assert [row.get("id", row.get("date")) for row in rows] == keys, (name, filters)
            assert re.search(r'id="total">(\d+)', fortnight_client.get(f"{page}?{filters}").text)[1] == str(len(keys))
            feed = feedparser.parse(fortnight_client.get(f"/api/v1/{name}?{filters}&format=atom&limit=500").content)
            assert feed.version == "atom10"
            assert not feed.bozo
            assert len({entry.id for entry in feed.entries}) == len(keys)
            assert keys or name == "spans", (name, filters)


@on_both_databases
def test_pagination_is_stable_under_inserts(client, harness):
    expected_ids = {item["id"] for item in fetch_all_items(client, "/api/v1/articles")}
    assert len(expected_ids) == len(DEMO)
    seen = []
    url = "/api/v1/articles?limit=4"
    while url:
        page = client.get(url).json()
        seen += [item["id"] for item in page["items"]]
        url = page["next"]
        harness.import_rows({**MOTH, "url": f"http://a.example/{len(seen)}", "published": "2025-11-17T23:00:00Z"})
    assert sorted(seen) == sorted(expected_ids)


@on_both_databases
def test_tallies_match_articles_after_updates(fortnight_client, harness):
    harness.import_rows({**BRIDGE, "text": BRIDGE_RANT["text"]}, {**MOTH, "url": "http://a.example/opinion/moth"})
    expected = Counter(
        (
            row.published.date(),
            row.outlet_id,
            row.kind,
            row.is_leisure,
            -1 if row.score is None else get_band_index(row.score),
        )
        for row in harness.load_articles()
    )
    tallied = Counter(
        {(row.day, row.outlet_id, row.kind, row.is_leisure, row.band): row.count for row in harness.load_rows(Tally)}
    )
    assert +tallied == expected
    assert {key[2] for key in expected} == {"own", "opinion", "agency"}


@pytest.mark.parametrize("start", ["=", "+", "-", "@", " =", "\t="])
def test_csv_escapes_formula_prefixes(client, harness, start):
    harness.import_rows({"title": f"{start}EXP(1;2) “é”", "source": f"{start}cmd", "text": ""})
    response = client.get("/api/v1/articles?format=csv&q=exp")
    [row] = parse_csv_rows(response)
    assert response.content[:3] == b"\xef\xbb\xbf"
    assert row["title"] == f"'{start.strip()}EXP(1;2) “é”"
    assert row["outlet"][0] == "'"
    assert row["published"] == "2025-11-20 02:00:00"


def test_matching_etag_returns_304_until_data_changes(client, harness):
    first = client.get("/api/v1/articles", headers={"Origin": "https://elsewhere.example"})
    assert first.headers["Access-Control-Allow-Origin"] == "*"
    unchanged = {"If-None-Match": first.headers["ETag"]}
    assert client.get("/api/v1/articles", headers=unchanged).status_code == 304
    harness.import_rows({"title": "New", "text": ""})
    assert client.get("/api/v1/articles", headers=unchanged).json()["total"] == len(DEMO) + 1


def test_page_ignores_unknown_parameter_and_supports_head(client):
    assert client.get("/?utm_source=mail&date=").status_code == client.head("/search").status_code == 200
