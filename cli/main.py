"""The `slantwise` command."""

import io
import logging
import os
import sys
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from app.errors import OperatorError
from app.logs import configure_logging
from nlp.characters import normalize_line
from scoring.manifest import WEIGHTS

cli = typer.Typer(
    help="Groups the day's news into events, and ranks their coverage by how propagandistic its writing is.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")]
ArticleFileArgument = Annotated[Path, typer.Argument(help="JSON Lines, CSV or plain text, gzipped or not.")]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How to read a date such as 01/02/2024.")
]
Corpus = Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The corpus directory.")]

Weights = Annotated[Path, typer.Option(help="The directory of weights.", show_default="the shipped ones")]


class Part(StrEnum):
    EXTRACTION = "extraction"
    SCORES = "scores"
    FAIRNESS = "fairness"
    PROPPY = "proppy"
    ENSEMBLE = "ensemble"
    EVENTS = "events"
    IMAGES = "images"


def _build_day_option(help_text: str) -> object:
    return typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help_text)


@cli.command("serve")
def serve_site(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    scheduler: Annotated[bool, typer.Option(help="Collect now, daily and hourly.")] = True,
) -> None:
    """Serve the site and the API, and collect on schedule."""
    from cli import server

    server.serve_site(host, port, scheduler)


@cli.command("demo")
def serve_demo(host: Host = "127.0.0.1", port: Port = 8000) -> None:
    """Serve a small fictional sample. Needs no network, and leaves your data alone."""
    from cli import server

    server.serve_demo(host, port)


@cli.command("run")
def run_pipeline(
    date: Annotated[datetime | None, _build_day_option("A UTC day. Without it, all that is due.")] = None,
    until: Annotated[datetime | None, _build_day_option("The last day of a range that starts at --date.")] = None,
    feeds_only: Annotated[bool, typer.Option("--feeds-only", help="Leave GDELT out.")] = False,
    images: Annotated[bool, typer.Option(help="Without them, the next run with images catches up.")] = True,
    wait: Annotated[bool, typer.Option("--wait", help="Wait for a run in progress instead of failing.")] = False,
) -> None:
    """Collect, score and cluster."""
    from cli import runs

    runs.run_pipeline(date.date() if date else None, until.date() if until else None, feeds_only, images, wait)


@cli.command("import")
def import_articles(
    files: Annotated[list[Path], typer.Argument(help="JSON Lines, CSV or plain text, gzipped or not.")],
    day_first: DayFirst = None,
) -> None:
    """Store articles from files, then score and cluster them."""
    from cli import runs

    runs.import_files(files, day_first)


@cli.command("extract")
def extract_pages(pages: Annotated[list[Path], typer.Argument(help="Saved HTML pages, gzipped or not.")]) -> None:
    """Print each page's title, time and text."""
    from cli import files

    files.extract_pages(pages)


@cli.command("score")
def score_articles(file: ArticleFileArgument) -> None:
    """Print each article's score, with its sentences, spans and quotations."""
    from cli import files

    files.score_articles(file)


@cli.command()
def score_image(images: Annotated[list[Path], typer.Argument(help="JPEG, PNG, WebP, AVIF, GIF, BMP or TIFF.")]) -> None:
    """Print each image's techniques, and the text that was read in it."""
    from cli import images as image_files

    image_files.score_images(images)


@cli.command("cluster")
def cluster_articles(file: ArticleFileArgument, day_first: DayFirst = None) -> None:
    """Print each article's event, and the article that it is a copy of."""
    from cli import files

    files.cluster_articles(file, day_first)


@cli.command("backup")
def back_up_database(file: Annotated[Path, typer.Argument(dir_okay=False, help="The archive to write.")]) -> None:
    """Write the whole database, thumbnails too, to one file. The site and its runs can continue concurrently."""
    from cli.backup import create_backup

    create_backup(file)


@cli.command("restore")
def restore_from_backup(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="An archive that `backup` wrote.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the database's contents.")] = False,
) -> None:
    """Read a backup into the database, be it SQLite or PostgreSQL."""
    from cli.backup import restore_database

    restore_database(file, overwrite)


@cli.command("doctor")
def check_installation() -> None:
    """Check the settings, the database, the models and the sources, and say what to do."""
    from cli import doctor

    doctor.check_installation()


@cli.command("train")
def train_models(corpus: Corpus, out: Weights = WEIGHTS, seed: int = 0) -> None:
    """Rebuild the models. For developers: the weights ship."""
    from cli import models

    models.train_models(corpus, out, seed)


@cli.command()
def train_images(corpus: Corpus, out: Weights = WEIGHTS, seed: int = 0) -> None:
    """Rebuild the image models, over the text models in --out. For developers."""
    from cli import models

    models.train_images(corpus, out, seed)


@cli.command("evaluate")
def evaluate_models(
    corpus: Corpus,
    only: Annotated[list[Part] | None, typer.Option(help="Default: all. Repeat it for several.")] = None,
    weights: Weights = WEIGHTS,
    record: Annotated[bool, typer.Option("--record", help="Write the scores' figures into the manifest.")] = False,
) -> None:
    """Measure quality beside the papers' recipes."""
    from cli import models

    models.evaluate_models(corpus, list(only or Part), weights, record)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a headline may not fit the terminal's encoding
    as_json = (
        os.environ.get("SLANTWISE_LOG_FORMAT", "").lower() == "json"
    )  # read before the settings, which may be invalid
    configure_logging(as_json)
    try:
        cli()
    except (OperatorError, OSError) as error:
        logging.getLogger("app").error("Error: %s", normalize_line(str(error)))
        sys.exit(1)
