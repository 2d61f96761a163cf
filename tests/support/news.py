"""Builders for test articles, pages, feeds and GKG files. The texts are the demo's fictional articles."""

import io
import json
import zipfile
from email.utils import format_datetime
from html import escape
from pathlib import Path

DEMO_FILE = Path(__file__).parents[2] / "app/demo/day.jsonl"
DEMO = [json.loads(line) for line in DEMO_FILE.read_text().splitlines()]
BRIDGE, BRIDGE_COPY, BRIDGE_QUOTING, BRIDGE_RANT, BRIDGE_OPINION, BRIDGE_COSTS = DEMO[:6]
FLOOD, FLOOD_COPY, FLOOD_SHELTERS, FLOOD_RANT = DEMO[6:10]
FORTNIGHT = [json.loads(line) for line in DEMO_FILE.with_name("fortnight.jsonl").read_text().splitlines()]
FERRY, MOTH = DEMO[11], DEMO[-1]

CONSENT_PAGE = """<html><head><title>Your choices</title></head><body><h1>We care about your privacy</h1>
<p>We use cookies to remember you and to show personalised ads. Press Accept all if you agree, or go to
cookie settings. You can take back your consent whenever you like.</p></body></html>"""


def build_page(story, head="", extra="", **json_ld_fields):
    json_ld = json.dumps({"@type": "NewsArticle", "headline": story["title"], **json_ld_fields}).replace("<", "\\u003c")
    body = "".join(f"<p>{escape(line)}</p>" for line in story["text"].splitlines())
    return (
        f"<!doctype html><html><head>{head}<title>{escape(story['title'])} | The Site</title>"
        f'<script type="application/ld+json">{json_ld}</script></head><body><nav><a href="/">Home</a></nav>'
        f"<article><h1>{escape(story['title'])}</h1>{body}{extra}</article></body></html>"
    )


def build_canonical_link(url):
    return f'<link rel="canonical" href="{url}">'


def build_rss(*items):
    """Each item is a tuple of URL, title and publication time."""
    entries = "".join(
        f"<item><guid isPermaLink='false'>same</guid><link>{escape(url)}</link><title>{escape(title)}</title>"
        f"<pubDate>{format_datetime(published)}</pubDate></item>"
        for url, title, published in items
    )
    return f"<?xml version='1.0'?><rss version='2.0'><channel><title>Feed</title>{entries}</channel></rss>"


def build_gkg_row(url, title="", extras=""):
    cells = [""] * 27
    cells[4], cells[26] = url, f"<PAGE_TITLE>{title}</PAGE_TITLE>{extras}"
    return "\t".join(cells)


def build_gkg_zip(*rows):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            zipfile.ZipInfo("slot.gkg.csv"),
            "\n".join([build_gkg_row("http://unlisted.example/story"), *rows]) + "\n",
            zipfile.ZIP_DEFLATED,
        )
    return buffer.getvalue()


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
