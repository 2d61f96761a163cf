import json
import re

import pytest

from tests.support.harness import AS_OPERATOR, TOKEN
from tests.support.processes import run_server, wait_until

OPERATOR_PATHS = ["/ops", "/metrics", "/api/v1/ops/runs", "/api/v1/ops/status"]


@pytest.mark.parametrize("path", OPERATOR_PATHS)
def test_operator_route_requires_token(harness, path):
    client = harness.create_client()
    assert client.get(path, headers=AS_OPERATOR).status_code == 200
    for header in ("", "Bearer ", "Bearer wrong", f"Basic {TOKEN}", "Bearer é".encode()):
        assert client.get(f"{path}", headers={"Authorization": header}).status_code == 401
    assert harness.create_client(ops_token=None).get(path, headers={"Authorization": "Bearer "}).status_code == 401


def test_action_form_requires_session_and_csrf_token(harness):
    client = harness.create_client()
    assert client.post("/ops/sign-in", data={"token": "wrong"}).status_code == 401
    cookie = client.post("/ops/sign-in", data={"token": TOKEN}).headers["Set-Cookie"]
    page = client.get("/ops").text
    assert TOKEN not in cookie + page
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    key = re.search(r'name="key" value="(\w+)"', page)[1]
    assert client.post("/ops/actions", data={"action": "run"}).status_code == 403
    assert client.post("/api/v1/ops/actions", json={"action": "run"}).status_code == 401
    assert harness.create_client().post("/ops/actions", data={"action": "run", "key": key}).status_code == 403
    assert harness.jobs == []
    assert client.post("/ops/actions", data={"action": "run", "key": key}).status_code == 303
    assert harness.jobs == [()]


def test_first_start_creates_private_token_file_and_logs_its_path(harness, tmp_path):
    harness.update_settings(ops_token="", log_format="json")
    file, log = tmp_path / "ops-token", tmp_path / "log"
    with log.open("w") as lines, run_server("serve", "--no-scheduler", env=harness.environment, log=lines) as client:
        token = file.read_text().strip()
        assert client.get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    messages = " ".join(json.loads(line)["message"] for line in log.read_text().splitlines())
    assert file.stat().st_mode & 0o777 == 0o600
    assert str(file) in messages
    assert token not in messages


@pytest.mark.parametrize(("trusted", "scheme", "status"), [("", "http:", 429), ("127.0.0.1", "https:", 422)])
def test_forwarded_headers_require_trusted_proxy(harness, trusted, scheme, status):
    harness.update_settings(trusted_proxies=trusted)
    harness.import_rows({"title": "One", "text": ""}, {"title": "Two", "text": ""})
    with run_server("serve", "--no-scheduler", env=harness.environment) as client:
        page = client.get("/api/v1/articles?limit=1", headers={"X-Forwarded-Proto": "https"}).json()
        *_, last = (client.post("/api/v1/analyze", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(31))
    assert page["next"].split("/")[0] == scheme
    assert last.status_code == status


def test_rerun_action_starts_run(harness):
    with run_server("serve", "--no-scheduler", env=harness.environment) as client:
        client.post("/api/v1/ops/actions", json={"action": "rerun", "date": "2025-11-17"}, headers=AS_OPERATOR)

        def fetch_runs():
            return client.get("/api/v1/ops/runs", headers=AS_OPERATOR).json()["items"]

        wait_until(lambda: [run["state"] for run in fetch_runs()] == ["ok"])
        assert fetch_runs()[0]["stages"][0]["counts"]["slots done"] == 96
