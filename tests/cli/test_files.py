import gzip
import json
import subprocess
import sys

from tests.support import news
from tests.support.images import encode_image, load_drawing
from tests.support.processes import SLANTWISE, run_command, run_json_command


def test_extract_prints_a_line_for_each_page_even_a_missing_one(tmp_path):
    path = tmp_path / "toll.html.gz"
    path.write_bytes(gzip.compress(news.build_page(news.BRIDGE, datePublished="2025-11-17T08:10:00Z").encode()))
    missing, found = run_json_command("extract", tmp_path / "absent.html", path)
    assert "No such file" in missing["error"]
    assert found["file"] == str(path)
    assert found["title"] == news.BRIDGE["title"]
    assert found["text"] == news.BRIDGE["text"]
    assert found["published"] == "2025-11-17T08:10:00+00:00"


def test_score_prints_a_line_for_each_row_in_order(tmp_path):
    rows = [news.BRIDGE_RANT, {"id": "short", "text": "Too short."}, {"id": "bad"}, news.BRIDGE]
    rant, short, bad, plain = run_json_command("score", news.write_jsonl(tmp_path / "rows.jsonl", rows))
    assert 0 <= plain["score"] < rant["score"] <= 1
    assert short["id"] == "short"
    assert short["score"] is None
    assert short["reason"] == "too_short"
    assert bad["id"] == "bad"
    assert bad["score"] is None
    assert bad["error"] == "it has no 'text'"


def test_score_reads_a_pipe():
    result = subprocess.run(
        [SLANTWISE, "score", "/dev/stdin"], input=json.dumps(news.BRIDGE).encode(), capture_output=True
    )
    assert json.loads(result.stdout)["id"] == news.BRIDGE["id"]


def test_cluster_names_events_and_copies():
    lines = {line["id"]: line for line in run_json_command("cluster", news.DEMO_FILE)}
    bridge, quoting, flood, moth = (
        lines[row["id"]] for row in (news.BRIDGE, news.BRIDGE_QUOTING, news.FLOOD, news.MOTH)
    )
    assert bridge["event"] == quoting["event"] != flood["event"]
    assert moth["event"] is None
    copies = {key: line["copy_of"] for key, line in lines.items() if line["copy_of"]}
    assert copies == {news.BRIDGE_COPY["id"]: news.BRIDGE["id"], news.FLOOD_COPY["id"]: news.FLOOD["id"]}


def test_the_serving_process_imports_no_model_library():
    code = "import sys, cli.main, cli.server; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "sklearn", "torch", "onnxruntime", "pandas", "trafilatura"} & set(loaded)


def test_score_image_prints_a_line_for_each_file_in_order(tmp_path, base_models):
    (tmp_path / "card.png").write_bytes(encode_image(load_drawing("card")))
    (tmp_path / "cut.jpg").write_bytes(encode_image(load_drawing("card"))[:900])
    paths = [
        tmp_path / "cut.jpg",
        tmp_path / "card.png",
        tmp_path / "absent.png",
        news.DEMO_FILE.with_name("ferry.webp"),
    ]
    cut, card, absent, photo = run_json_command("score-image", *paths)
    assert "damaged" in cut["error"]
    assert "No such file" in absent["error"]
    assert photo["file"] == str(paths[-1])
    assert photo["techniques"] == []
    assert photo["error"] is None
    assert "ROB YOU BLIND" in card["text"]
    assert 0.5 < card["techniques"][0]["confidence"] <= 1


def test_onnxruntime_keeps_no_telemetry(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    result = run_command("score", news.write_jsonl(tmp_path / "rows.jsonl", [news.MOTH]), env={"HOME": str(home)})
    assert result.returncode == 0
    assert list(home.iterdir()) == []
