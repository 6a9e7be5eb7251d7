"""`quoteproof eval`."""

import json
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from config.errors import QuoteproofError, SettingsError

if TYPE_CHECKING:
    from agent.evaluation import Ratio, Report
    from agent.evaluation.trial import Run

app = typer.Typer()

_BY_THRESHOLD = ("reviewed", "touchless", "escaped", "wrong_verified")


class Reader(StrEnum):
    BUILT_IN = "built-in"
    MODEL = "model"


@app.command("eval")
def evaluate(
    folder: Annotated[Path, typer.Argument(help="Mail files, each with a JSON label of the same name.")],
    reader: Annotated[Reader | None, typer.Option(help="Default: the model, if one is configured.")] = None,
    record: Annotated[Path | None, typer.Option(help="Save the model's answers in this new file.")] = None,
    answers: Annotated[Path | None, typer.Option(help="Use the answers saved in this file, and call no model.")] = None,
    details: Annotated[bool, typer.Option("--details", help="List every miss.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Score labelled mail, and show review load against errors for each confidence threshold."""
    from agent.cli import batch
    from agent.evaluation import Trial, cases_in
    from config.settings import load_settings

    settings = load_settings()
    if answers and (reader or record):
        raise SettingsError("--answers goes with neither --reader nor --record.")
    if reader is Reader.BUILT_IN:
        settings.model = None
    if (reader is Reader.MODEL or record) and not settings.model:
        raise SettingsError("That needs the model as the reader. Set model.base_url and model.name.")

    trial, cases = Trial(settings, answers), cases_in(folder)
    trial.check(cases)
    runs = batch.in_order(trial.run, cases, settings.model.concurrency if settings.model and not answers else 1)
    report = trial.report(batch.with_progress(_recorded(runs, record) if record else runs, len(cases)))
    if as_json:
        rows = [
            {"threshold": limit, **{name: scores.figures[name] for name in _BY_THRESHOLD}}
            for limit, scores in report.thresholds.items()
        ]
        misses = {"misses": report.misses} if details else {}
        print(json.dumps({"figures": report.figures, "thresholds": rows, **misses}))
    else:
        _show(report, settings.desk.review_threshold, details)


def _recorded(runs: Iterable["Run"], path: Path) -> Iterator["Run"]:
    """Answers cost money, so each is saved as it comes, and no earlier recording is overwritten."""
    try:
        with path.open("x", encoding="utf-8", buffering=1) as file:
            for run in runs:
                file.write(run.recording())
                yield run
    except OSError as error:
        raise QuoteproofError(f"Cannot write {path}: {error.strerror}.") from error


def _cell(ratio: "Ratio") -> str:
    return f"{ratio.hits}/{ratio.of} {ratio.share:6.1%}"


def _show(report: "Report", in_use: float, details: bool) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    from agent.cli.render import plain
    from agent.evaluation import MEANINGS

    console = Console(highlight=False)
    if details and report.misses:
        console.print(*map(plain, report.misses), "", sep="\n", soft_wrap=True)
    table = Table(Column("Figure", no_wrap=True), Column("Result", justify="right", no_wrap=True), "Meaning", box=None)
    for name, ratio in report.figures.items():
        if ratio.of:
            table.add_row(name, _cell(ratio), MEANINGS[name])
    console.print(table, "")
    if not report.thresholds:
        console.print("No value has a confidence, so the threshold changes nothing here.", style="dim")
        return
    table = Table("Threshold", *(Column(name, justify="right") for name in _BY_THRESHOLD), box=None)
    for limit, scores in report.thresholds.items():
        cells = [_cell(scores.figures[name]) for name in _BY_THRESHOLD]
        table.add_row(f"{limit:g}{' (now)' * (limit == in_use)}", *cells, style="bold" if limit == in_use else None)
    console.print(table)
