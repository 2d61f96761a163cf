import os
import subprocess
import sys


def test_a_very_long_hub_timeout_does_not_prevent_the_request(start_server, tmp_path):
    hub = start_server()
    hub.RequestHandlerClass = type(
        "HeadHandler", (hub.RequestHandlerClass,), {"do_HEAD": hub.RequestHandlerClass.do_GET}
    )
    variables = {"HF_ENDPOINT": hub.origin, "HF_HOME": str(tmp_path), "HF_HUB_ETAG_TIMEOUT": "1500000000"}
    code = "from nlp.embeddings import get_model_files; get_model_files()"
    environment = os.environ | variables | {"HF_HUB_OFFLINE": "0"}
    result = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, timeout=60)
    assert "OverflowError" not in result.stderr
    assert "all-MiniLM-L6-v2" in hub.requests[0].target
