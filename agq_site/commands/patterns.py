"""agq patterns: count patterns in a column of long texts, such as DNA."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agq_site.commands.mining_io import Json, explaining, only_table, require_columns, show, sources_in, table_options

if TYPE_CHECKING:
    import numpy as np

    from mining.patterns import Counts, Search


@click.command()
@click.argument("source")
@click.argument("wanted", metavar="PATTERN...", nargs=-1, required=True)
@click.option("--column", help="The column to search. By default, the one with the longest texts.")
@click.option("--iupac", is_flag=True, help="Read patterns as DNA with IUPAC codes: R is A or G, N is any base.")
@click.option("--both-strands", is_flag=True, help="Also count each pattern's reverse complement.")
@click.option("--min-count", type=int, help="Flag a record with this many matches.")
@click.option("--min-coverage", type=float, help="Flag a record if matches cover this share of its text, from 0 to 1.")
@click.option("--clusters", default=0, help="Cluster the records by their counts.")
@click.option("--top", type=click.IntRange(0, 10_000), default=20, show_default=True, help="Flagged records to list.")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), help="A new CSV file for every count.")
@table_options
def patterns(
    source: str,
    wanted: tuple[str, ...],
    column: str | None,
    iupac: bool,
    both_strands: bool,
    min_count: int | None,
    min_coverage: float | None,
    clusters: int,
    top: int,
    output: Path | None,
    table: str | None,
    readings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Count each PATTERN in SOURCE, overlaps included. SOURCE is a table or FASTA file, or a database."""
    from mining.patterns import PatternError, Search, longest_column, pattern_report

    with explaining(PatternError):
        if output and output.exists():
            raise PatternError(f"{output} exists already. Name a new file.")
        search = Search(wanted, iupac, both_strands, min_count, min_coverage, clusters)
        frame = only_table(sources_in(source, table, readings))
        require_columns([column], frame.columns)
        cells = frame[column or longest_column(frame)]
        counts = search.count(cells)
        groups = search.cluster(counts)
        if output:
            _write(output, search, counts, groups)
    show(pattern_report(cells, search, counts, groups, top=top), as_json, _lines)


def _write(output: Path, search: "Search", counts: "Counts", clusters: "np.ndarray | None") -> None:
    import pandas as pd

    # No header starts with a pattern, which a spreadsheet might take for a formula.
    table = pd.DataFrame(counts.matches, columns=[f"count of {pattern}" for pattern in search.patterns])
    table = table.assign(coverage=counts.coverage.round(4), flagged=search.flags(counts))
    table = table if clusters is None else table.assign(cluster=clusters)
    table.to_csv(output, index_label="row", mode="x")


def _lines(report: Json) -> Iterator[str]:
    yield f"{report['flagged']:,} of {report['rows']:,} records flagged in {report['column']}"
    yield ""
    yield "    matches    records  pattern"
    for pattern in report["patterns"]:
        yield f"{pattern['matches']:11,}{pattern['records']:11,}  {pattern['pattern']}"
    if report["records"]:
        yield ""
        yield "        row    matches  covered"
    for record in report["records"]:
        text = "".join(f"[{piece['text']}]" if piece["match"] else piece["text"] for piece in record["excerpt"])
        text = text if len(text) <= 100 else f"{text[:99]}…"
        yield f"{record['row']:11}{record['matches']:11,}  {record['coverage']:7.0%}  {text}"
    if report["clusters"]:
        yield ""
        yield "    cluster    records  mean matches"
    for cluster in report["clusters"]:
        pairs = zip(report["patterns"], cluster["mean_matches"], strict=True)
        means = ", ".join(f"{pattern['pattern']} {mean:g}" for pattern, mean in pairs)
        yield f"{cluster['cluster']:11}{cluster['records']:11,}  {means}"
