import re

from app.schemas.responses import SpanItem
from nlp.manifest import get_named_techniques
from tests.support.lists import fetch_all_items
from tests.support.news import BRIDGE_OPINION, BRIDGE_QUOTING, BRIDGE_RANT
from web.highlights import group_notes


def build_span(text, voice, speaker=None, start=0):
    fields = {"start": start, "end": start + len(text), "technique": None, "confidence": 0.6}
    return SpanItem(**fields, text=text, voice=voice, quoted=voice == "quoted", speaker=speaker)


def test_each_sentence_voice_and_speaker_gets_its_own_note():
    mixed = [
        build_span("brazen", "own"),
        build_span("a sham", "quoted", "Ann Lee", 20),
        build_span("lurch", "own", start=40),
    ]
    notes = group_notes(
        [mixed, [], [build_span("crooks", "quoted", "Bo Diaz"), build_span("liars", "quoted", "Ann Lee", 9)]]
    )
    assert [[span.text for span in note] for note in notes] == [["brazen", "lurch"], ["a sham"], ["crooks"], ["liars"]]


def test_a_span_inside_another_is_not_listed_again():
    [note] = group_notes([[build_span("petrified by her", "quoted"), build_span("petrified", "quoted")]])
    assert [span.text for span in note] == ["petrified by her"]


def test_every_flagged_sentence_has_a_highlight_and_a_note(client, harness):
    page = harness.create_client(full_text=True).get(f"/articles/{BRIDGE_RANT['id']}").text
    flagged = [part for part in page.split('<span class="sentence"')[1:] if 'aria-label="Flagged:"' in part]
    assert len(flagged) >= 3
    assert all("<mark" in part.partition("</p>")[0] for part in flagged)
    assert len(re.findall("<li>“.*?</li>", page.partition('aria-label="Text"')[2], re.DOTALL)) >= len(flagged)


def test_a_flagged_quotation_names_its_speaker(client, harness):
    text = BRIDGE_QUOTING["text"].replace("The leader of the opposition", "Councillor Martha Kowalski")
    harness.import_rows({"title": "Toll approved", "text": text})
    client = harness.create_client(full_text=True)
    article = client.get(f"/api/v1/articles/{harness.load_articles()[-1].id}").json()
    spans = [
        span for span in fetch_all_items(client, "/api/v1/spans?voice=quoted") if span["article_id"] == article["id"]
    ]
    speakers = {span["speaker"] for span in spans} - {None}
    assert speakers == {"Martha Kowalski"}
    assert article["speakers"] == ["Martha Kowalski"]
    assert "Martha Kowalski" in {entity["name"] for entity in article["entities"]}
    assert "in a quotation from Martha Kowalski" in client.get(f"/articles/{article['id']}").text


def test_a_column_without_a_label_is_shown_as_opinion(client, harness):
    harness.import_rows({"title": "The toll", "text": BRIDGE_OPINION["text"], "url": "https://post.example/news/toll"})
    article = client.get(f"/api/v1/articles/{harness.load_articles()[-1].id}").json()
    assert article["kind"] == article["genre"] == article["text_genre"] == "opinion"
    assert '<span class="tag">Opinion</span>' in client.get(f"/articles/{article['id']}").text


def test_every_page_with_a_band_explains_plain(client, harness):
    paths = [
        "/",
        "/events",
        "/events/1",
        "/events/1/compare",
        "/search",
        "/articles/1",
        "/articles/1/copies",
        f"/outlets/{harness.load_articles()[0].outlet_id}",
    ]
    for path in (*paths, "/method"):
        assert "we found little slant" in " ".join(client.get(path).text.split()), path


def test_the_technique_menu_offers_only_what_the_model_can_name(client):
    menu = client.get("/search").text.partition('<select name="technique">')[2].partition("</select>")[0]
    assert sorted(re.findall("<option>(.*?)</option>", menu)) == sorted(get_named_techniques())
