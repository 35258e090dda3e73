"""agq survey: what is common in a source that can only be searched."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agq_site.commands.mining_io import explaining, show

if TYPE_CHECKING:
    from mining.deep_web import Estimate, Form, Source, Survey
    from mining.deep_web.sources.client import Pace

FILE = click.Path(dir_okay=False, path_type=Path)
SHOWN_CELLS = 10


@click.command()
@click.argument("source")
@click.option("--budget", type=int, default=1000, show_default=True, help="Records to fetch at most.")
@click.option(
    "--sources", type=FILE, help="The file of sources.  [default: $AGQ_SOURCES, or sources.toml in $AGQ_HOME]"
)
@click.option("--input", "inputs", multiple=True, help="A column that the rehearsal's form searches by. Repeat it.")
@click.option("--output", "outputs", multiple=True, help="A column that the rehearsal surveys. Repeat it.")
@click.option("--min-support", type=click.FloatRange(0, 1, min_open=True), default=0.1, show_default=True)
@click.option("--max-length", type=click.IntRange(1), help="Values in an itemset at most.")
@click.option("--method", type=click.Choice(["act", "proportional", "bay", "dir"], False), default="act")
@click.option("--seed", type=click.IntRange(0), default=0)
@click.option("--journal", type=FILE, help="Keep the replies here, and go on from them.")
@click.option("--sample", type=FILE, help="Write the fetched records and their weights to a new CSV file.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def survey(
    source: str,
    budget: int,
    sources: Path | None,
    inputs: tuple[str, ...],
    outputs: tuple[str, ...],
    min_support: float,
    max_length: int | None,
    method: str,
    seed: int,
    journal: Path | None,
    sample: Path | None,
    as_json: bool,
) -> None:
    """Estimate what is common in SOURCE from a small sample.

    SOURCE is the name of a declared source or, with --input and --output, a table's file to rehearse on.
    """
    from mining.deep_web import Survey, SurveyError
    from mining.deep_web.sources.client import Pace
    from mining.deep_web.survey import MAX_RUN, journaled

    if sample and (sample.exists() or not sample.parent.is_dir()):  # said before the budget is spent
        raise click.ClickException(f"{sample} must be a new file in a folder that exists.")
    pace, rehearsal = Pace(), bool(inputs or outputs)
    opening = _rehearsal(Path(source), inputs, outputs) if rehearsal else _declared(source, sources, pace)
    with explaining(SurveyError), opening as (searched, form):
        run = Survey(form, method, seed)
        with nullcontext(journal) if journal or rehearsal else _passing_journal(source, run) as kept:
            with click.progressbar(length=form.size + budget, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
                for _ in journaled(run, searched, budget, MAX_RUN, kept, source):
                    bar.update(run.sample.counted + run.sample.spent - bar.pos)
            estimate = run.estimate()
            report = _report(estimate, min_support, max_length) | {"http_requests": pace.requests}
            if sample:
                _write_sample(estimate, sample)
    show(report, as_json, _lines)


@contextmanager
def _rehearsal(file: Path, inputs: tuple[str, ...], outputs: tuple[str, ...]) -> Iterator[tuple["Source", "Form"]]:
    from learners.tables import read_table
    from mining.deep_web import FrameSource

    source = FrameSource(read_table(file))
    yield source, source.form(inputs, outputs)


@contextmanager
def _declared(name: str, file: Path | None, pace: "Pace") -> Iterator[tuple["Source", "Form"]]:
    from agq_site.environment import sources_file
    from mining.deep_web import SurveyError
    from mining.deep_web.sources.declarations import read_declarations
    from mining.deep_web.sources.opening import open_source

    file = file or sources_file()
    declarations = read_declarations(file)
    if name not in declarations:
        raise SurveyError(
            f"{file} declares no source “{name}”. It declares: {', '.join(declarations) or 'none'}. "
            "To rehearse on a table's file, add --input and --output."
        )
    with open_source(declarations[name], file.parent, pace) as source:
        yield source, declarations[name].form()


@contextmanager
def _passing_journal(name: str, run: "Survey") -> Iterator[Path]:
    """Yield a journal that lasts until the survey has succeeded, so that no interruption wastes the budget."""
    from agq_site.environment import home

    digest = sha256(json.dumps([name, run.form.to_dict(), run.method, run.seed]).encode()).hexdigest()[:16]
    journal = home() / f"survey-{digest}.jsonl"
    try:
        yield journal
    except BaseException:
        click.echo(f"The replies so far are in {journal}. The same command goes on from them.", err=True)
        raise
    journal.unlink()


def _report(estimate: "Estimate", min_support: float, max_length: int | None) -> dict[str, Any]:
    from mining.deep_web.reports import report_of

    return report_of(estimate, estimate.frequent_itemsets(min_support, max_length), estimate.vocabulary)


def _write_sample(estimate: "Estimate", file: Path) -> None:
    from learners.tables.writing import write_csv

    with file.open("xb") as written:
        written.writelines(write_csv(estimate.sample_table.schema, [estimate.sample_table]))


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield (
        f"{report['fetched']:,} of {report['population']:,} records, from {report['count_requests']:,} counting "
        f"and {report['fetch_requests']:,} fetching requests"
    )
    if report["warning"]:
        yield report["warning"]
        for cell in report["biased_cells"][:SHOWN_CELLS]:
            yield f"  {cell['text']}: at most {cell['reach']:,} of {cell['records']:,}"
        if len(report["biased_cells"]) > SHOWN_CELLS:
            yield f"  and {len(report['biased_cells']) - SHOWN_CELLS:,} more, which --json lists"
    yield ""
    yield "support    95% interval  itemset" if report["itemsets"] else "No itemset reaches that support."
    for itemset in report["itemsets"]:
        interval = "exact" if itemset["low"] == itemset["high"] else f"{itemset['low']:.1%}–{itemset['high']:.1%}"
        yield f"{itemset['support']:7.1%}  {interval:>14}  {itemset['text']}{' (biased)' if itemset['biased'] else ''}"
