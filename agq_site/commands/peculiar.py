"""agq peculiar: the records, values and entities that stand out."""

from collections.abc import Iterator

import click

from agq_site.commands.mining_io import Json, explaining, only_table, require_columns, show, sources_in, table_options


@click.command()
@click.argument("source")
@click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave a column out.")
@click.option("--entity", metavar="COLUMN", help="The column that groups records. By default, an id that repeats.")
@click.option("--top", type=click.IntRange(1, 10_000), default=20, show_default=True, help="Records to list.")
@table_options
def peculiar(
    source: str,
    ignore: tuple[str, ...],
    entity: str | None,
    top: int,
    table: str | None,
    readings: tuple[str, ...],
    as_json: bool,
) -> None:
    """Rank the peculiar records of SOURCE and say why. SOURCE is a file, an SQLite file or a postgresql:// address."""
    from mining.peculiarity import entity_column, peculiar_report

    with explaining():
        frame = only_table(sources_in(source, table, readings))
        require_columns([*ignore, entity], frame.columns)
    entity = entity or entity_column(frame.drop(columns=list(ignore)))
    entities = frame[entity] if entity else None
    frame = frame.drop(columns=[*ignore, entity] if entity else list(ignore))
    show(peculiar_report(frame, top=top, entities=entities), as_json, _lines)


def _lines(report: Json) -> Iterator[str]:
    yield f"Records: {report['rows']:,}. Columns compared: {len(report['columns']):,}."
    yield ""
    yield "      row  score  why" if report["records"] else "No number, date or category tells them apart."
    for record in report["records"]:
        yield f"{record['row']:9}  {record['score']:5.2f}  {_why(record)}"
    yield ""
    yield "Peculiar values" if report["values"] else "No value is peculiar."
    for column in report["values"]:
        values = [value["text"] + f" (×{value['records']:,})" * (value["records"] > 1) for value in column["values"]]
        more = column["distinct"] - len(values)
        yield f"  {column['title']}: {', '.join(values)}{f' and {more:,} more' * (more > 0)}. {column['usual']}"
    if report["entities"]:
        yield ""
        yield f"Peculiar entities by {report['entity_column']}"
    for entity in report["entities"]:
        yield f"  {entity['entity']}  {entity['score']:.2f}  records: {entity['records']:,}; {_why(entity['record'])}"


def _why(record: Json) -> str:
    return "; ".join(reason["text"] for reason in record["reasons"])
