"""`make bench`. Run it on an idle machine."""

import argparse
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import commands, site
from benchmarks.events import benchmark_clustering
from benchmarks.images import benchmark_images
from benchmarks.measurement import SLANTWISE_COMMAND, build_environment, measure_command
from benchmarks.seeding import seed_database

BENCHMARK_NAMES = ("run", "score", "extract", "import", "analyze", "images", "events", "load", "lists")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=BENCHMARK_NAMES, default=BENCHMARK_NAMES)
    parser.add_argument("--stand-in", type=Path, help="default: tools/standin.py beside the corpus")
    parser.add_argument("--keep", type=Path, help="a directory that retains the seeded databases (10 GB)")
    parser.add_argument("--postgres", nargs=2, metavar="URL", help="two scratch databases, which are overwritten")
    options = parser.parse_args()
    with ExitStack() as stack:
        directory, corpus_directory = Path(stack.enter_context(TemporaryDirectory())), options.corpus
        source_settings = stack.enter_context(
            commands.run_stand_in(options.stand_in or corpus_directory.parent / "tools/standin.py", directory)
        )
        database_directory, day_directory = options.keep or directory, directory / "day"

        def collect_day() -> Path:
            if not day_directory.exists():
                measure_command(
                    SLANTWISE_COMMAND,
                    "run",
                    "--date",
                    commands.RUN_DATE,
                    "--no-images",
                    env=build_environment(**source_settings, data_dir=day_directory),
                )
            return day_directory

        def seed_and_benchmark_lists() -> None:
            sqlite_urls = [
                f"sqlite:///{database_directory}/{commands.RUN_DATE}-{article_count}.db"
                for article_count in site.ARTICLE_COUNTS
            ]
            for name, urls in (("SQLite", sqlite_urls), ("PostgreSQL", options.postgres)):
                if urls:
                    for url, article_count in zip(urls, site.ARTICLE_COUNTS, strict=True):
                        seed_database(collect_day, url, article_count)
                    site.benchmark_lists(name, urls)

        benchmarks = {
            "run": lambda: commands.benchmark_run(source_settings, day_directory),
            "score": lambda: commands.benchmark_score(corpus_directory, directory),
            "extract": lambda: commands.benchmark_extract(corpus_directory),
            "import": lambda: commands.benchmark_import(corpus_directory, directory),
            "analyze": lambda: commands.benchmark_analyze(corpus_directory, collect_day()),
            "images": lambda: benchmark_images(corpus_directory),
            "events": benchmark_clustering,
            "load": lambda: site.benchmark_load(source_settings, collect_day(), directory),
            "lists": seed_and_benchmark_lists,
        }
        print(f"{'':<58}{'Ratio':>8}  Target")
        for name, run_benchmark in benchmarks.items():
            if name in options.only:
                run_benchmark()


main()
