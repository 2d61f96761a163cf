import pytest

from tests.support.harness import NOW
from tests.support.news import DEMO, DEMO_FILE, FORTNIGHT


@pytest.fixture
def client(harness):
    harness.now = NOW.replace(day=20)
    harness.import_rows(*DEMO)
    return harness.create_client()


@pytest.fixture
def fortnight_client(harness):
    """A client for the complete demo data and its outlets file, with `full_text` disabled."""
    harness.now = NOW.replace(day=20)
    harness.update_settings(outlets=DEMO_FILE.with_name("outlets.csv"))
    harness.import_rows(*DEMO, *FORTNIGHT)
    return harness.create_client()
