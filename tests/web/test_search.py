from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.harness import on_both_databases
from tests.support.lists import fetch_all_items
from tests.support.news import BRIDGE, MOTH

pytestmark = on_both_databases


def search_ids(client, q):
    return {item["imported_id"] for item in client.get("/api/v1/articles", params={"q": q}).json()["items"]}


def test_words_phrases_and_operators(client, harness):
    text = "Erdoğan’s pro-democracy rivals paid $3.5m, says example.org/a."
    harness.import_rows({"id": "x", "title": "Señor Zed", "text": text})
    assert (
        search_ids(client, "MOTH marshes")
        == search_ids(client, "“silver reed moth”")
        == search_ids(client, "marsh*")
        == {"16"}
    )
    assert (
        search_ids(client, '"moth reed silver"')
        == search_ids(client, "marsh")
        == search_ids(client, "moth toll")
        == set()
    )
    assert search_ids(client, "moth OR spineless") == {"4", "16"}
    assert (
        search_ids(client, "ferry -union")
        == {"2"}
        != search_ids(client, "ferry -blackmail")
        == search_ids(client, "ferry") - {"13"}
    )
    for q in ("erdogan", "Erdoğan's", "senor", "democracy", '"pro democracy rivals"', "3.5m", "example.org"):
        assert search_ids(client, q) == {"x"}, q
    assert search_ids(client, '"zed erdogan"') == set()


def test_search_index_contains_only_current_revision(client, harness):
    harness.import_rows({**MOTH, "title": "Rare beetle returns", "text": MOTH["text"].replace("moth", "beetle")})
    assert search_ids(client, "moth") == set()
    assert search_ids(client, "beetle marshes") == {"16"}


def test_earliest_phrase_match_includes_snippet(client):
    first, *later = fetch_all_items(client, '/api/v1/articles?q="charge a toll"&sort=published&limit=1')
    assert first["title"] == BRIDGE["title"]
    assert len(later) == 1
    assert "charge a toll" in first["snippet"]
    assert "Earliest we saw:</strong> Meridian Wire" in client.get('/search?q="charge a toll"').text


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=80)
@given(
    st.lists(st.sampled_from([*"\"'*-:&|!()^{}\\%_\x00 ½²٣ß中", "OR", "AND", "NOT", "NEAR", "toll", "<->"])).map(
        "".join
    )
)
def test_arbitrary_search_text_returns_200(client, q):
    assert {client.get(path, params={"q": q}).status_code for path in ("/api/v1/articles", "/search")} == {200}
