import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.support.harness import AS_OPERATOR

PATHS = """/ /events/{event} /events/{event}/compare /articles/4 /articles/19 /articles/19/copies
/search?q=toll&kind=own /events /sentences?q=toll /trends /blindspots?outlet=tag:local&without=ownership:state
/outlets /outlets/4 /analyze /method /docs /ops /nowhere"""


@pytest.mark.parametrize(("width", "scheme"), [(375, "dark"), (1200, "light")])
def test_pages_have_no_serious_axe_violation_or_horizontal_overflow(browser, demo_client, width, scheme):
    options = {"viewport": {"width": width, "height": 800}, "color_scheme": scheme, "extra_http_headers": AS_OPERATOR}
    page, axe, violations = browser.new_page(base_url=str(demo_client.base_url), **options), Axe(), []
    for path in PATHS.format(event=demo_client.get("/api/v1/events").json()["items"][0]["id"]).split():
        assert page.goto(path).status == (404 if path == "/nowhere" else 200)
        result = axe.run(page).response["violations"]
        violations += [
            (path, entry["id"], entry["nodes"][0]["html"])
            for entry in result
            if entry["impact"] in ("serious", "critical")
        ]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            violations.append((path, "too wide"))
    assert violations == []
