"""agq predict: label a table with a model file."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from agq_site.commands.inspect import _printable

if TYPE_CHECKING:
    import pyarrow as pa

AN_INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("model", type=AN_INPUT)
@click.argument("file", type=AN_INPUT)
@click.option("--output", "-o", type=click.File("wb", lazy=True), default="-", help="Write here, not to the terminal.")
@click.option("--sheet", help="The sheet of a workbook to read.")
def predict(model: Path, file: Path, output: BinaryIO, sheet: str | None) -> None:
    """Label FILE with MODEL. Writes CSV: the cells as they came, then label and confidence."""
    from learners import ModelError
    from learners.tables import TableError
    from learners.tables.writing import write_csv

    if Path(str(getattr(output, "name", "-"))).resolve() in (model.resolve(), file.resolve()):
        raise click.UsageError("--output must be a different file from MODEL and FILE.")
    try:
        table = _labeled(model, file, sheet)
    except (ModelError, TableError) as error:
        raise click.ClickException(_printable(str(error))) from None
    for chunk in write_csv(table.schema, [table]):
        output.write(chunk)


def _labeled(model_file: Path, file: Path, sheet: str | None) -> "pa.Table":
    import pyarrow as pa

    from learners import Model
    from learners.tables import read_cells
    from learners.tables.limits import check_size
    from learners.tables.writing import added_names

    model = Model.load(model_file)
    check_size(size=file.stat().st_size)
    table = read_cells(file.read_bytes(), file.name, sheet).table
    labels, confidences = model.decide(model.predict_proba(model.read(table)))
    label, confidence = added_names(table.column_names, ["label", "confidence"])
    table = table.append_column(label, pa.array(labels).cast(pa.string()))
    return table.append_column(confidence, pa.array(confidences.round(3)))
