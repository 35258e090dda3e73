"""agq rules: association, exception and peculiarity rules, in one table or across several."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from agq_site.commands.mining_io import (
    Json,
    Source,
    explaining,
    only_table,
    require_columns,
    show,
    sources_in,
    table_options,
)

if TYPE_CHECKING:
    from mining.rules import Link, Thresholds


@click.command()
@click.argument("locations", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--label", metavar="COLUMN", help="A column that rules conclude, and never use as a condition.")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column out.")
@click.option(
    "--link",
    "links",
    multiple=True,
    metavar="KEY",
    help="Find rules across tables: TABLE.COLUMN=TABLE.COLUMN, or a COLUMN that several tables have.",
)
@click.option("--support", default=0.02, show_default=True, help="The least share of records for a common rule.")
@click.option("--confidence", default=0.7, show_default=True, help="The least share of its records in which it holds.")
@click.option("--top", default=30, show_default=True, help="Rules of each kind to list.")
@click.option("--itemsets", is_flag=True, help="Count the combinations of values that reach the support instead.")
@click.option("--max-length", type=click.IntRange(1), help="The most values in such a combination.")
@table_options
def rules(
    locations: tuple[str, ...],
    label: str | None,
    ignore: tuple[str, ...],
    links: tuple[str, ...],
    support: float,
    confidence: float,
    top: int,
    itemsets: bool,
    max_length: int | None,
    table: str | None,
    readings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Find the rules in SOURCE: a file, an SQLite file or a postgresql:// address. Several tables need --link."""
    from mining.rules import MiningError, Thresholds, itemset_report, rules_report

    if len(locations) > 1 and not links:
        raise click.UsageError("Say with --link which columns tie these tables together.")
    if bool(label) + bool(links) + itemsets > 1 or (max_length and not itemsets):
        raise click.UsageError("--label, --link and --itemsets exclude each other, and --max-length needs --itemsets.")
    with explaining(MiningError):
        thresholds = Thresholds(support, confidence, top)
        sources = [source for location in locations for source in sources_in(location, table, readings)]
        if links:
            show(_across(sources, links, ignore, thresholds), as_json, _linked_lines)
            return
        frame = only_table(sources)
        require_columns([*ignore, label], frame.columns)
        frame = frame.drop(columns=list(ignore))
        if itemsets:
            show(itemset_report(frame, support, max_length=max_length, top=top), as_json, _itemset_lines)
        else:
            show(rules_report(frame, thresholds, label=label), as_json, _lines)


def _across(sources: list[Source], keys: Sequence[str], ignore: Sequence[str], thresholds: "Thresholds") -> Json:
    from mining.rules import MiningError, linked_report

    links = [link for key in keys for link in _links(key, sources)]
    linked = [source for source in sources if any(source.name in (link.table, link.other) for link in links)]
    if len({source.name for source in linked}) < len(linked):
        raise MiningError("Two of these tables have the same name. Rename one.")
    require_columns(ignore, (name for source in linked for name in source.column_names()))
    tables = {source.name: source.read().drop(columns=list(ignore), errors="ignore") for source in linked}
    return linked_report(tables, links, thresholds)


def _links(key: str, sources: list[Source]) -> list["Link"]:
    from mining.rules import Link, MiningError

    if "=" in key:
        left, _, right = key.partition("=")
        return [Link(*_table_and_column(left, sources), *_table_and_column(right, sources))]
    names = [source.name for source in sources if key in source.column_names()]
    if len(names) < 2:
        raise MiningError(f"Fewer than two of these tables have a column “{key}”.")
    return [Link(name, key, other, key) for at, name in enumerate(names) for other in names[at + 1 :]]


def _table_and_column(text: str, sources: list[Source]) -> tuple[str, str]:
    from mining.rules import MiningError

    # Both a table's name and a column's may have a dot of their own.
    for name in sorted((source.name for source in sources), key=len, reverse=True):
        if text.strip().startswith(f"{name}."):
            return name, text.strip().removeprefix(f"{name}.")
    raise MiningError(f"“{text}” isn't TABLE.COLUMN. The tables: {', '.join(source.name for source in sources)}.")


def _lines(report: Json) -> Iterator[str]:
    yield f"{report['rows']:,} records"
    for kind in ("association", "peculiarity"):
        found = [rule for rule in report["rules"] if rule["kind"] == kind]
        yield ""
        yield f"{kind.capitalize()} rules" if found else f"No {kind} rule stands out from chance."
        for rule in found:
            yield f"  {rule['text']}"
            yield f"      {rule['counts']}" + (f"; in these, {rule['relation']}" if rule["relation"] else "")
            for exception in rule["exceptions"]:
                yield f"    {exception['text']}"
                yield f"      {exception['counts']}"


def _linked_lines(report: Json) -> Iterator[str]:
    yield "Tables, the most relevant first"
    for table in report["tables"]:
        yield f"  {table['table']}: {table['linked']:,} of {table['rows']:,} records linked; rules: {table['rules']}"
    yield ""
    yield "Peculiarity rules" if report["rules"] else "No rule across these tables stands out from chance."
    for rule in report["rules"]:
        yield f"  {rule['text']}"
        yield f"      by {rule['key']}: {rule['counts']}"


def _itemset_lines(report: Json) -> Iterator[str]:
    yield f"{report['count']:,} combinations of values reach this support in {report['rows']:,} records"
    for itemset in report["itemsets"]:
        yield f"{itemset['records']:11,}  {itemset['text']}"
