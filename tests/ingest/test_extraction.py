from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.article import Genre
from ingest.extraction.describe import build_content
from ingest.extraction.page import extract_content
from ingest.outlets import Extractor
from ingest.reasons import Reason
from tests.support.news import BRIDGE, CONSENT_PAGE, MOTH, build_page

QUOTATION = "We have looked at every other way of paying, and there is none."


def extract_markup(markup, **options):
    return extract_content(markup.encode(), "https://courier.example/local/toll", **options)


@pytest.mark.parametrize("extractor", list(Extractor))
def test_a_page_gives_its_text_and_credits(extractor):
    markup = build_page(
        BRIDGE,
        datePublished="2025-11-17T09:10:00+01:00",
        author=[{"name": "City Desk"}, {"name": "Reuters"}],
        articleSection="Transport",
        image={"url": "/toll.jpg"},
    )
    content = extract_markup(markup, extractor=extractor)
    assert content.title == BRIDGE["title"]
    assert content.text == BRIDGE["text"]
    assert content.reason is None
    assert content.published == datetime(2025, 11, 17, 8, 10, tzinfo=UTC)
    assert content.byline == "City Desk, Reuters"
    assert content.agency == "Reuters"
    assert content.section == "Transport"
    assert content.genre == Genre.NEWS
    assert content.image_url == "https://courier.example/toll.jpg"


def test_block_quotations_are_kept_and_boilerplate_is_removed():
    extra = (
        f"<p>Advertisement</p><blockquote><p>{QUOTATION}</p></blockquote><p>READ: More on the ferry strike</p>"
        '<p><a href="/ferry">Ferry crews call a three-day strike</a></p><p>Work <b>starts</b> in April.</p>'
    )
    assert (
        extract_markup(build_page(BRIDGE, extra=extra)).text
        == f"{BRIDGE['text']}\n> {QUOTATION}\nWork starts in April."
    )


@pytest.mark.parametrize(
    ("head", "content_type"),
    [('<meta charset="iso-8859-1">', "text/html"), ("", "text/html; charset=windows-1252")],
)
def test_a_declared_encoding_is_honoured(head, content_type):
    body = build_page({**MOTH, "text": MOTH["text"] + " The café’s shut."}, head).encode("cp1252")
    assert extract_content(body, content_type=content_type).text.endswith("The café’s shut.")


@pytest.mark.parametrize(
    ("declared", "title"),
    [("Council approves toll | Courier", "Council approves toll"), ("Opinion | No toll, please",) * 2],
)
def test_only_the_site_name_is_stripped_from_the_title(declared, title):
    assert (
        extract_markup(f"<html><head><title>{declared}</title></head><body><p>{MOTH['text']}</p></body></html>").title
        == title
    )


def test_control_characters_and_invalid_json_ld_are_ignored():
    head = '<script type="application/ld+json">{"broken": </script>'
    assert extract_markup(build_page(BRIDGE, head).replace("Drivers", "Dri\x00v\x0bers&#x1;")).text == BRIDGE["text"]


def test_consent_page_gives_a_reason_and_no_title():
    content = extract_markup(CONSENT_PAGE)
    assert content.reason == Reason.CONSENT_WALL
    assert content.title == ""
    assert content.text == ""


def test_cookie_banner_or_article_about_cookies_is_not_a_consent_wall():
    banner = '<div id="cookie-notice"><p>We value your privacy. We use cookies. Accept all?</p></div>'
    story = {
        **MOTH,
        "text": MOTH["text"] + "\nThe regulator said an Accept all button needs a Reject all beside it.",
    }
    content = extract_markup(build_page(story).replace("<article>", banner + "<article>"))
    assert content.reason is None
    assert content.text == story["text"]


@pytest.mark.parametrize(
    "markup",
    [
        build_page(BRIDGE, extra="<p>Subscribe now to continue reading.</p>"),
        build_page({**BRIDGE, "text": BRIDGE["text"][:400]}, isAccessibleForFree="False"),
    ],
)
def test_a_teaser_before_a_paywall_keeps_its_headline(markup):
    content = extract_markup(markup)
    assert content.reason == Reason.PAYWALL
    assert content.title == BRIDGE["title"]


def test_a_text_over_the_limit_is_refused():
    text = "\n".join(f"Paragraph {number} says this. {MOTH['text'][:150]}" for number in range(1500))
    assert extract_markup(build_page({**MOTH, "text": text})).reason is Reason.TOO_LARGE


@pytest.mark.parametrize(
    ("text", "agency"),
    [
        ("AVERLEY (AP) — The council voted.", "AP"),
        ("Averley, Nov 17 (Reuters) - The council voted.", "Reuters"),
        ("The council voted. ― AFP", "AFP"),
        ("The council voted.\nSource: AFP/ec", "AFP"),
        ("The council voted.\nCopyright 2025 The Associated Press. All rights reserved.", "AP"),
        ("The mayor told Reuters that the council had voted.", None),
        ("The council voted, according to AFP.", None),
    ],
)
def test_agency_is_detected_from_credits_but_not_mentions(text, agency):
    assert build_content(None, "Toll", text).agency == agency


@pytest.mark.parametrize(
    ("path", "title", "genre"),
    [
        ("opinion/toll", "The toll is wrong", Genre.OPINION),
        ("2025/toll", "Editorial: The toll is wrong", Genre.OPINION),
        ("world/live/2025/toll", "Council votes", Genre.LIVE_OR_DIGEST),
        ("2025/toll", "Toll vote: live updates", Genre.LIVE_OR_DIGEST),
        ("news/toll", "Residents who live by the bridge object", Genre.NEWS),
        ("2025/public-opinion-turns", "Public opinion turns on toll", Genre.UNKNOWN),
    ],
)
def test_genre_is_detected_from_url_and_title(path, title, genre):
    assert build_content(f"https://courier.example/{path}", title, "The council voted.").genre is genre


@given(
    st.binary(max_size=60)
    | st.lists(st.sampled_from([b"<p>", b"<h1>", b"a b", b"<nav>", b"\xff", b"&#0;"])).map(b"".join)
)
def test_any_bytes_give_a_text_or_a_reason(body):
    content = extract_content(body)
    assert content.text or content.reason
