"""Golden outputs of the extractors. To update them, run `python -m tests.ingest.test_extractor_version`."""

import json
import subprocess
import sys
from dataclasses import asdict
from importlib import metadata
from pathlib import Path

import pytest

from ingest.extraction.page import extract_content
from ingest.extraction.version import CODE_REVISION, get_extractor_version
from ingest.outlets import Extractor

GOLDEN_DIRECTORY = Path(__file__).with_name("golden")
PAGE_NAMES = ["wire_report", "opinion_column", "paywall_teaser"]


def extract_pages(extractor):
    outputs = {}
    for name in PAGE_NAMES:
        body = (GOLDEN_DIRECTORY / f"{name}.html").read_bytes()
        outputs[name] = asdict(extract_content(body, f"https://courier.example/local/{name}", extractor=extractor))
    return json.loads(json.dumps(outputs, default=str))


def load_golden(extractor):
    return json.loads((GOLDEN_DIRECTORY / f"{extractor}.json").read_text(encoding="utf-8"))


def update_golden(extractor):
    golden, outputs, version = load_golden(extractor), extract_pages(extractor), get_extractor_version(extractor)
    if outputs != golden["outputs"] and version == golden["version"]:
        sys.exit(f"The output of {extractor} changed but its version is still {version}: increment CODE_REVISION.")
    text = json.dumps({"version": version, "outputs": outputs}, indent=2, ensure_ascii=False)
    (GOLDEN_DIRECTORY / f"{extractor}.json").write_text(text + "\n", encoding="utf-8")


@pytest.mark.parametrize("extractor", list(Extractor))
def test_output_matches_the_golden_file_of_the_current_revision(extractor):
    golden = load_golden(extractor)
    assert golden["version"].startswith(f"{CODE_REVISION}+"), "CODE_REVISION changed: update the golden files"
    assert extract_pages(extractor) == golden["outputs"], "Increment CODE_REVISION, then update the golden files"


def test_version_includes_the_installed_library_version():
    assert get_extractor_version(Extractor.TRAFILATURA).endswith(f"trafilatura-{metadata.version('trafilatura')}")
    assert get_extractor_version(Extractor.NEWSPAPER).endswith(f"newspaper4k-{metadata.version('newspaper4k')}")


def test_version_lookup_imports_no_extraction_library():
    script = (
        "import sys; from ingest.extraction.version import Extractor, get_extractor_version;"
        "list(map(get_extractor_version, Extractor));"
        "print(sorted({'lxml', 'trafilatura', 'newspaper'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


if __name__ == "__main__":
    for extractor in Extractor:
        update_golden(extractor)
