"""The model for use elsewhere: as a file, as SQL, and applied to records that aren't stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from learners.rules import Rule
from learners.rules.sql import Storage, case_expression
from oracle_ui.datasets.models import Column, Dataset
from oracle_ui.errors import Conflict, InvalidInput
from oracle_ui.insights.findings import finding, trouble_with
from oracle_ui.insights.job_kinds import MINE_FINDING
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.waiting import NO_MODEL, catch_up, settled_model

if TYPE_CHECKING:
    from learners import Model


class BeingWorkedOut(Exception):
    """The message, if any, says what is holding it up."""


@dataclass(frozen=True)
class Case:
    sql: str
    rules: int
    agreement: float
    records: int


def named_model(setup: Setup) -> "Model":
    """Return a model that reflects every answer before this call, or raise Lagging."""
    catch_up(setup.dataset)
    model = settled_model(setup).with_labels([label.name for label in setup.current_labels])
    return model.with_formats([column.format for column in setup.used_columns])


def predict(dataset: Dataset, records: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    setup = Setup(dataset)
    model, given = named_model(setup), {name for record in records for name in record}
    if absent := [name for name in model.columns if name not in given]:
        raise InvalidInput(f"No record has “{absent[0]}”. Give each used column, as null where it is missing.")
    columns = [column for column in setup.used_columns if column.name in model.columns]
    table = pa.table({one.name: [_as_typed(one, record.get(one.name)) for record in records] for one in columns})
    labels, confidences = model.decide(model.predict_proba(model.read(table).reindex(range(len(records)))))
    return [
        {"label": label, "confidence": label and round(float(confidence), 3)}
        for label, confidence in zip(labels, confidences, strict=True)
    ]


def sql_case(dataset: Dataset) -> Case:
    found = finding(dataset, "oracle_ui.outputs.distilling.decision_lines", kind=MINE_FINDING)
    if not found.is_current:
        raise BeingWorkedOut(trouble_with(found, MINE_FINDING))
    if not (content := found.content):
        raise Conflict(NO_MODEL)
    names = dict(dataset.labels.values_list("position", "name"))
    lines = [(Rule.from_dicts(conditions), names.get(position)) for conditions, position in content["lines"]]
    storage = {name: Storage(**stored) for name, stored in content["storage"]}
    sql = case_expression(lines, names.get(content["otherwise"]), storage)
    return Case(sql, len(lines), content["agreement"], content["records"])


def _as_typed(column: Column, value: object) -> str:
    """Spell a JSON value as the dataset's own file would have."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, float) and column.stored_format["convention"] == "comma":
        return str(value).replace(".", ",")
    return "" if value is None else str(value)
