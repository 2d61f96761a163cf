"""Run by `.ci/check-wheel`, which sets INSTALLED_COMMAND to an installation with no extras."""

import os
import tomllib
from pathlib import Path

from tests.support import news
from tests.support.harness import AS_OPERATOR
from tests.support.images import encode_image, load_drawing
from tests.support.processes import run_command, run_server

REPOSITORY_ROOT = Path(__file__).parents[1]
IMAGES_DISABLED_MESSAGE = "Image scoring is off: Slantwise was installed without its `images` extra"


def list_files(directory):
    paths = (path.relative_to(directory) for path in directory.rglob("[!.]*") if path.is_file())
    return {path for path in paths if "__pycache__" not in path.parts}


def test_wheel_contains_every_package_file():
    [site_packages] = Path(os.environ["INSTALLED_COMMAND"]).parents[1].glob("lib/python*/site-packages")
    pyproject = tomllib.loads((REPOSITORY_ROOT / "pyproject.toml").read_text())
    for package, directory in pyproject["tool"]["setuptools"]["package-dir"].items():
        expected_files = list_files(REPOSITORY_ROOT / directory)
        assert expected_files, package
        assert list_files(site_packages / package) == expected_files, package


def test_wheel_collects_and_serves_a_day_without_image_scoring(harness, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    site = harness.courier
    image = site.add("/bridge.jpg", encode_image(load_drawing("bridge")))
    stories = news.BRIDGE, news.BRIDGE_RANT
    harness.list_in_feed(*(site.add(f"/news/{story['id']}", news.build_page(story, image=image)) for story in stories))
    result = run_command("run", "--date", "2025-11-17", env=harness.environment)
    assert result.returncode == 0, result.stderr
    assert "2 scored" in result.stdout
    assert IMAGES_DISABLED_MESSAGE in run_command("doctor", env=harness.environment).stdout
    assert "`images` extra" in run_command("score-image", news.DEMO_FILE.with_name("card.webp")).stderr
    with run_server("serve", "--no-scheduler", env=harness.environment) as client:
        paths = "/events/1 /articles/2 /images/1.webp /method /docs /static/site.css /api/v1/spans?q=toll"
        assert {client.get(path).status_code for path in paths.split()} == {200}
        assert IMAGES_DISABLED_MESSAGE in client.get("/ops", headers=AS_OPERATOR).text
        assert client.post("/api/v1/analyze", json={"text": news.MOTH["text"]}).json()["band"] == "Plain"


def test_wheel_serves_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with run_server("demo") as client:
        assert ".webp" in client.get("/").text
