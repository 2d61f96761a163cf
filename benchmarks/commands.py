"""`run`, `score`, `extract`, `import` and `analyze`, each through its own interface."""

import json
import random
import re
import sqlite3
import statistics
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from app.clock import get_utc_now
from benchmarks import baseline
from benchmarks.measurement import (
    SLANTWISE_COMMAND,
    build_environment,
    find_free_port,
    measure_command,
    print_result,
    run_server,
    time_call,
)
from training.corpora import read_jsonl

SAMPLE_BATCH_COUNT = 24
SAMPLE_PAGE_COUNT = 300
RUN_DATE = str(get_utc_now().date() - timedelta(1))


@contextmanager
def run_stand_in(script_path: Path, directory: Path) -> Iterator[dict[str, str]]:
    """Serve a day of news on loopback, and yield the settings that point to that server."""
    options = ["--outlets", directory / "outlets.csv", "--day", RUN_DATE, "--port", find_free_port()]
    command = [sys.executable, "-B", script_path, *options]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            lines = iter(server.stdout.readline, "")
            startup_output = "".join(iter(lambda: "" if "ready" in (line := next(lines)) else line, ""))
            settings = dict(re.findall(r"^SLANTWISE_(\w+)=(.*)$", startup_output, re.MULTILINE))
            assert {"GDELT_FILES_URL", "GDELT_API_URL", "OUTLETS"} <= settings.keys()
            yield settings
        finally:
            server.terminate()


def benchmark_run(source_settings: dict[str, str], directory: Path) -> None:
    """Leaves the collected day in `directory`, for the benchmarks that require a database."""
    command = SLANTWISE_COMMAND, "run", "--date", RUN_DATE, "--no-images"
    env = build_environment(**source_settings, data_dir=directory)
    first_run, second_run = measure_command(*command, env=env), measure_command(*command, env=env)
    with closing(sqlite3.connect(directory / "slantwise.db")) as database:
        urls, texts = zip(
            *database.execute("SELECT url, body FROM articles JOIN texts ON hash = text_hash"), strict=True
        )
    sample = random.Random(0).sample(urls, SAMPLE_PAGE_COUNT)
    baseline_seconds = time_call(lambda: baseline.download_and_extract(sample)) * len(urls) / len(sample)
    baseline_seconds += _time_baseline_scoring(texts) + time_call(lambda: baseline.cluster_texts(texts))
    print_result(
        f"run --no-images, {len(urls):,} articles",
        baseline_seconds / first_run.seconds,
        "15 to 20",
        f"{first_run}; baseline {baseline_seconds:.0f} s",
    )
    print_result(
        "run with no new links, against the first",
        second_run.seconds / first_run.seconds,
        "under 0.02",
        str(second_run),
    )
    print(first_run.output)


def benchmark_score(corpus_directory: Path, directory: Path) -> None:
    for article_count in (1, 300, 3000):
        rows = _sample_articles(corpus_directory, article_count)
        measurement = measure_command(SLANTWISE_COMMAND, "score", _write_jsonl(directory / "score.jsonl", rows))
        baseline_seconds = _time_baseline_scoring([row["text"] for row in rows])
        print_result(
            f"score, {article_count:,} articles",
            baseline_seconds / measurement.seconds,
            "20" if article_count == 300 else "",
            f"{measurement}; baseline {baseline_seconds:.0f} s",
        )


def benchmark_extract(corpus_directory: Path) -> None:
    pages = sorted(corpus_directory.glob("pages/*/*.html.gz"))
    for selected_pages in (pages[:1], pages):
        measurement = measure_command(SLANTWISE_COMMAND, "extract", *selected_pages)
        newspaper_measurement = measure_command(sys.executable, "-m", baseline.__name__, *selected_pages)
        print_result(
            f"extract, {len(selected_pages)} pages",
            newspaper_measurement.seconds / measurement.seconds,
            "5" if selected_pages is pages else "",
            f"{measurement}; newspaper {newspaper_measurement}",
        )


def benchmark_import(corpus_directory: Path, directory: Path) -> None:
    """Time parsing and storage only, with no inference."""
    code = (
        "import sys, time; from pathlib import Path\n"
        "from app.pipeline.context import open_context\n"
        "from app.pipeline.stages.read_files import read_files\n"
        "from app.settings import Settings\n"
        "from ingest.importers.article_files import ArticleFile\n"
        "with open_context(Settings()) as context:\n"
        "    start_time = time.perf_counter()\n"
        "    read_files(context, [ArticleFile(Path(sys.argv[1]))])\n"
        "    print(time.perf_counter() - start_time)"
    )
    rows, measurements = _sample_articles(corpus_directory, 5000), []
    for copy_count in (1, 10):
        unique_rows = [
            row | {"url": f"http://news.example/{copy}/{index}"}
            for copy in range(copy_count)
            for index, row in enumerate(rows)
        ]
        file = _write_jsonl(directory / "import.jsonl", unique_rows)
        env = build_environment(data_dir=directory / f"import-{copy_count}")
        measurements.append(measure_command(sys.executable, "-c", code, file, env=env))
    small_import, large_import = measurements
    print_result(
        "import, 50,000 rows against 5,000",
        float(large_import.output) / float(small_import.output),
        "at most 11",
        f"{large_import}; {small_import}",
    )


def benchmark_analyze(corpus_directory: Path, day_directory: Path) -> None:
    texts = [row["text"] for row in _sample_articles(corpus_directory, 29)]  # the rate limit is 30 requests a minute
    with run_server(build_environment(data_dir=day_directory)) as (connection, _):

        def post_text(text: str) -> None:
            connection.request(
                "POST", "/api/v1/analyze", json.dumps({"text": text}), {"Content-Type": "application/json"}
            )
            assert "nearest_event" in json.load(connection.getresponse())

        _, *request_seconds = (time_call(partial(post_text, text)) for text in texts)
    baseline.classify_batches([["Warm-up."]])
    baseline_seconds = [
        time_call(partial(baseline.classify_batches, baseline.build_batches(baseline.split_sentences([text]))))
        for text in texts[1:]
    ]
    ratio = statistics.median(
        reference / measured for reference, measured in zip(baseline_seconds, request_seconds, strict=True)
    )
    print_result(
        "analyze, one article, warm (median)", ratio, "15", f"{statistics.median(request_seconds) * 1000:.0f} ms"
    )


def _time_baseline_scoring(texts: Sequence[str]) -> float:
    """Time BERT on evenly spaced length-sorted batches, and extrapolate by character count."""
    load_code = f"from {baseline.__name__} import load_bert; load_bert()"
    load_seconds = measure_command(sys.executable, "-c", load_code).seconds
    batches = baseline.build_batches(baseline.split_sentences(texts))
    step = max(1, len(batches) // SAMPLE_BATCH_COUNT)
    sample = batches[step // 2 :: step]
    baseline.classify_batches([["Warm-up."]])
    sample_fraction = sum(map(len, chain.from_iterable(sample))) / sum(map(len, chain.from_iterable(batches)))
    return (
        load_seconds
        + time_call(lambda: baseline.classify_batches(sample)) / sample_fraction
        + time_call(lambda: baseline.compute_character_ngrams(texts))
    )


def _sample_articles(corpus_directory: Path, article_count: int) -> list[dict[str, Any]]:
    """Sample from outlets that were held out of training and tuning."""
    splits = (corpus_directory / f"articles/outlets.{split}.jsonl.gz" for split in ("test", "dev"))
    rows = [{name: row[name] for name in ("source", "title", "text")} for path in splits for row in read_jsonl(path)]
    return random.Random(article_count).sample(rows, article_count)


def _write_jsonl(path: Path, rows: list[dict[str, Any]]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path
