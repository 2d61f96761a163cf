import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.submissions import MAX_QUEUE_SIZE
from tests.support import news
from tests.support.images import encode_image, load_drawing
from tests.support.processes import wait_until
from tests.support.servers import StubResponse

ROUTE = "/api/v1/analyze"


def test_analyze_returns_evidence_without_writing_to_database(client, harness, base_models):
    revision = harness.database.get_change_token()
    with client:
        text = client.post(ROUTE, json={name: news.BRIDGE_RANT[name] for name in ("title", "text")}).json()
        page = client.post(ROUTE, data={"url": harness.clarion.add("/toll", news.build_page(news.BRIDGE_RANT))}).json()
        image = client.post(ROUTE, files={"image": encode_image(load_drawing("card"))}).json()
        unrelated = client.post(ROUTE, json={"text": news.FORTNIGHT[-10]["text"]}).json()
    assert text["score"] == page["score"] == harness.load_articles()[3].score
    assert len(text["sentences"]) == text["sentence_count"]
    assert 0 < sum(len(sentence["text"]) for sentence in page["sentences"]) <= len(news.BRIDGE_RANT["text"]) / 3
    assert text["spans"]
    assert all(news.BRIDGE_RANT["text"][span["start"] : span["end"]] == span["text"] for span in text["spans"])
    assert "Kessen" in text["nearest_event"]["headline"]
    assert unrelated["nearest_event"] is None
    assert image["score"] is None
    assert image["image"]["techniques"][0]["technique"] == "Loaded Language"
    assert harness.database.get_change_token() == revision


@pytest.mark.parametrize(
    ("request_parts", "status", "parameter"),
    [
        ({"json": {}}, 422, "text"),
        ({"json": {"text": "a", "url": "b"}}, 422, "text"),
        ({"json": {"text": "a" * 200_001}}, 422, "text"),
        ({"json": {"url": "file:///etc/hostname"}}, 422, "url"),
        ({"content": b"{"}, 422, "body"),
        ({"json": [1]}, 422, "body"),
        ({"files": {"image": bytes(16_000_000)}}, 413, None),
        ({"content": iter([bytes(8_000_000)] * 2)}, 413, None),
    ],
)
def test_invalid_submission_reports_parameter(harness, request_parts, status, parameter):
    response = harness.create_client().post(ROUTE, **request_parts)
    assert response.status_code == status
    assert response.json()["parameter"] == parameter


def test_private_address_is_not_requested(harness, start_server):
    private = start_server("127.0.0.9")
    error = harness.create_client().post(ROUTE, json={"url": private.origin}).json()["error"]
    assert "private address" in error
    assert private.requests == []


def test_rate_limit_allows_thirty_requests_per_minute(harness):
    client = harness.create_client()
    *allowed, refused = (client.post(ROUTE, json={}, headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(31))
    assert {response.status_code for response in allowed} == {422}
    assert refused.status_code == 429
    assert 0 < int(refused.headers["Retry-After"]) <= 60


def test_full_queue_returns_503_without_blocking_reads(harness):
    release = threading.Event()
    url = harness.courier.add("/slow", lambda _: release.wait(15) and StubResponse(status=404))
    with harness.create_client() as client, ThreadPoolExecutor(MAX_QUEUE_SIZE) as clients:
        for _ in range(MAX_QUEUE_SIZE):
            clients.submit(client.post, ROUTE, json={"url": url})
        wait_until(lambda: harness.courier.count_requests("/slow") == MAX_QUEUE_SIZE)
        overflow_response = client.post(ROUTE, json={"text": "One more."})
        page_response = client.get("/")
        release.set()
    assert overflow_response.status_code == 503
    assert page_response.status_code == 200
