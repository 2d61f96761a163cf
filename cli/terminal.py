"""Progress and results on a terminal. Text from outside is never read as markup."""

import json
import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.live import Live
from rich.progress import track
from rich.progress_bar import ProgressBar
from rich.table import Table

from nlp.characters import normalize_line

if TYPE_CHECKING:
    from app.pipeline.run_log import RunLog, StageLog

MAX_PRINTED_ERRORS = 12

progress_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_result(result: Mapping[str, object]) -> None:
    if sys.stdout.isatty():
        Console().print_json(data=result, default=str)
    else:
        print(json.dumps(result, default=str))


def report_problem(location: str, problem: str) -> str:
    progress_console.print(normalize_line(f"{location}: {problem}"))
    return problem


def with_progress[Item](items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    # Results on the terminal already show progress, and would corrupt the bar.
    if sys.stdout.isatty() or not sys.stderr.isatty():
        return items
    return track(items, description, total, console=progress_console, transient=True)


@contextmanager
def show_progress(log: RunLog, as_json: bool, max_errors: int | None = MAX_PRINTED_ERRORS) -> Iterator[None]:
    """Draw a bar for each stage during the run, and print its summary however it ends."""
    try:
        with Live(console=progress_console, get_renderable=lambda: _render_bars(log), transient=True):
            yield
    finally:
        for stage in log.stages:
            if as_json:
                fields = {"stage": stage.name, "counts": stage.counts, "errors": stage.errors}
                logging.getLogger(__name__).info("%s: %d done", stage.name, stage.done, extra={"fields": fields})
            else:
                _print_summary(stage, max_errors)


def _render_bars(log: RunLog) -> Table:
    table = Table.grid(padding=(0, 2))
    for stage in list(log.stages):
        bar = ProgressBar(stage.done if stage.finished_at else stage.total, stage.done, width=40)
        table.add_row(stage.name, bar, f"{stage.done:,}" + (f" of {stage.total:,}" if stage.total else ""))
    return table


def _print_summary(stage: StageLog, max_errors: int | None) -> None:
    duration = f"{(stage.finished_at - stage.started_at).total_seconds():.1f} s" if stage.finished_at else "stopped"
    counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in stage.counts.most_common())
    print(f"{stage.name} ({duration}): {counts or 'nothing to do'}")
    shown = stage.errors[:max_errors]
    for error in shown:
        print(f"  {error}")
    if omitted_count := stage.error_count - len(shown):
        print(f"  and {omitted_count:,} more")
    sys.stdout.flush()
