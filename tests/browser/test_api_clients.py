"""Tests the API with schemathesis and with the examples in docs/recipes.md."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.news import BRIDGE_RANT
from tests.support.processes import SLANTWISE

EXAMPLES = re.findall(
    r"```(sh|python)\n(.*?)```", (Path(__file__).parents[2] / "docs/recipes.md").read_text(), re.DOTALL
)


def test_each_task_has_shell_and_python_example():
    assert [language for language, _ in EXAMPLES] == ["sh", "python"] * 9


@pytest.mark.parametrize("language", ["sh", "python"])
def test_examples_run_and_print_results(demo_client, tmp_path, language):
    (tmp_path / "story.txt").write_text(BRIDGE_RANT["text"])
    setup_code, *examples = (code for entry, code in EXAMPLES if entry == language)
    separator = "\necho @@@\n" if language == "sh" else "\nprint('@@@')\n"
    script = separator.join([setup_code.replace("http://127.0.0.1:8000", str(demo_client.base_url)), *examples])
    command = ["sh", "-ec", script] if language == "sh" else [sys.executable, "-c", script]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | {"no_proxy": "*"}, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    outputs = result.stdout.split("@@@")[1:]
    assert len(outputs) == 8
    for output in outputs:
        assert len(output) > 40
        assert not re.search(r'Empty DataFrame|"items":\[\]|"error"', output)


def test_schemathesis_finds_no_server_error(demo_client, tmp_path):
    # Exclude `analyze`, which would request the URLs that the fuzzer generates.
    checks = "--checks not_a_server_error,response_schema_conformance --exclude-path /api/v1/analyze"
    options = f"{checks} --phases examples,coverage,fuzzing --max-examples 15 --seed 1 --generation-database none"
    command = [
        Path(SLANTWISE).with_name("schemathesis"),
        "run",
        f"{demo_client.base_url}/openapi.json",
        *options.split(),
    ]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | {"no_proxy": "*"}, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-4000:]
