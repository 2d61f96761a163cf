import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import psycopg
import pytest
from hypothesis import settings

from app.workers.pool import LocalPool
from nlp.embeddings import get_model_files
from nlp.hub import ModelUnavailableError, get_hub_files
from scoring.images.result import BASE_MODEL, BASE_MODEL_FILES
from tests.support.harness import AppHarness
from tests.support.servers import StubServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("SLANTWISE_")]:
    del os.environ[name]


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Download the base models now: the tests themselves may reach nothing but loopback."""
    download = (
        "from nlp.embeddings import get_model_files; get_model_files();"
        f"from nlp.hub import get_hub_files; get_hub_files({BASE_MODEL!r}, {BASE_MODEL_FILES!r}, None)"
    )
    if not hasattr(session.config, "workerinput"):
        subprocess.run([sys.executable, "-c", download], capture_output=True, check=False)
    os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture
def base_models():
    try:
        get_model_files()
        get_hub_files(BASE_MODEL, BASE_MODEL_FILES, None)
    except ModelUnavailableError as error:
        pytest.skip(str(error))


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def corpus():
    directory = Path(os.environ.get("CORPUS", Path(__file__).parents[2] / "shared/data"))
    if not directory.is_dir():
        pytest.skip("needs the corpus folder; set CORPUS")
    return directory


@pytest.fixture
def start_server():
    servers = []

    def start_stub(host="127.0.0.1"):
        servers.append(StubServer(host))
        return servers[-1]

    yield start_stub
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture(scope="session")
def workers():
    with LocalPool(2) as pool:
        yield pool


@pytest.fixture
def harness(request, tmp_path, workers, start_server):
    """On SQLite, unless the test is parametrised with "postgresql"."""
    url = request.getfixturevalue("postgres_url") if getattr(request, "param", "") == "postgresql" else None
    harness = AppHarness(tmp_path, workers, start_server, url)
    yield harness
    harness.database.close()


@pytest.fixture(scope="session")
def postgres_socket_directory():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    pg_ctl = shutil.which("pg_ctl", path=debian[-1] if debian else None)
    if not pg_ctl:
        pytest.skip("needs PostgreSQL's pg_ctl")
    user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as directory:
        if user:
            shutil.chown(directory, user)

        def run_pg_ctl(*arguments):
            subprocess.run([pg_ctl, "-s", "-D", f"{directory}/data", *arguments], user=user, cwd=directory, check=True)

        run_pg_ctl("initdb", "-o", "-U test -A trust -E UTF8 --no-locale --no-sync")
        run_pg_ctl("start", "-l", f"{directory}/log", "-o", f"-k {directory} -h '' -F")
        yield directory
        run_pg_ctl("stop", "-m", "immediate")


@pytest.fixture
def postgres_url(postgres_socket_directory):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(host=postgres_socket_directory, user="test", dbname="postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"postgresql://test@/{name}?host={postgres_socket_directory}"
