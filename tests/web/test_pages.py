import re

import pytest
from sqlalchemy import update

from app.db.models import Article, Event
from ingest.reasons import ImageReason, Reason
from scoring.images.result import IMAGE_TECHNIQUES
from scoring.text.assessment import Abstention
from tests.support.news import BRIDGE, BRIDGE_QUOTING, BRIDGE_RANT, FLOOD
from web.formatting import IMAGE_REASONS, REASONS
from web.techniques import EXPLANATIONS

MARKUP = '<b id="injected">bold</b>'


def test_untrusted_markup_is_escaped(client, harness):
    markup_fields = {"title": MARKUP, "source": MARKUP, "byline": MARKUP, "url": "javascript:alert(1)"}
    harness.import_rows({**BRIDGE, **markup_fields, "text": f"{MARKUP} {BRIDGE['text']}"})
    article = harness.load_articles()[-1]
    paths = ["/search?q=bold", "/sentences", "/outlets", f"/outlets/{article.outlet_id}", f"/articles/{article.id}"]
    paths += [f"/articles/{article.id}/copies", f"/events/{article.event_id}", f"/events/{article.event_id}/compare"]
    for path in (*paths, f"/trends?q={MARKUP}", f"/blindspots?outlet={MARKUP}"):
        response = client.get(path)
        assert "&lt;b id=" in response.text
        assert MARKUP not in response.text
        assert "javascript:" not in response.text
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_front_page_shows_newest_day_and_links_to_earlier_day(client, harness):
    harness.import_rows(*({**FLOOD, "url": f"http://a.example/{n}", "published": "2025-11-02"} for n in range(2)))
    assert 'href="/?date=2025-11-02"' in client.get("/").text
    assert FLOOD["title"] in client.get("/?date=2025-11-02").text
    assert "slantwise run --date 2025-11-03" in client.get("/?date=2025-11-03").text


def test_merged_event_and_article_ids_redirect(client, harness):
    with harness.database.write() as session:
        session.execute(update(Event).where(Event.id == 2).values(merged_into_id=1))
        session.execute(update(Article).where(Article.id == 2).values(merged_into_id=1, state="merged"))
    for kind in ("events", "articles"):
        assert client.get(f"/{kind}/2").headers["Location"] == f"/{kind}/1"
        assert client.get(f"/api/v1/{kind}/2").json()["id"] == 1


@pytest.mark.parametrize("path", ["/events/999", "/articles/x", f"/articles/{10**30}", "/nowhere"])
def test_unknown_path_returns_404_page_with_home_link(client, path):
    response = client.get(path)
    assert response.status_code == 404
    assert "Go to the newest events" in response.text


def test_every_reason_and_technique_has_label():
    assert {*Reason, *Abstention} <= REASONS.keys()
    assert {*ImageReason} <= IMAGE_REASONS.keys()
    assert {*IMAGE_TECHNIQUES} == EXPLANATIONS.keys()


def test_article_page_highlights_spans_and_quotations(client, harness):
    harness.import_rows({"title": "Spineless cronies ram through outrageous toll", "text": ""})
    client = harness.create_client(full_text=True)
    rant, quoting = (client.get(f"/articles/{story['id']}").text for story in (BRIDGE_RANT, BRIDGE_QUOTING))
    assert re.search(r'<mark class="own">[^<]*(greedy|spineless)', rant)
    assert "in its own voice" in rant
    assert re.search(r'<span class="quotation"><mark class="quoted">[^<]*(shameless|arrogant|bled)', quoting)
    assert re.search("<h1>.*<mark", client.get(f"/articles/{harness.load_articles()[-1].id}").text)
