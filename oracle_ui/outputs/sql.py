"""The model as SQL, which is handed out only if it carries every label."""

from dataclasses import dataclass
from typing import Any

from learners.rules import Rule
from learners.rules.sql import DIALECTS, Storage, case_expression
from oracle_ui.datasets.changes import log
from oracle_ui.datasets.models import Dataset, Label, Membership
from oracle_ui.errors import Conflict
from oracle_ui.insights.findings import finding, trouble_with
from oracle_ui.insights.job_kinds import MINE_FINDING
from oracle_ui.records.waiting import wait_until
from oracle_ui.wording import counted, percent

TOPIC = "oracle_ui.outputs.distilling.decision_lines"
LEAST_FIDELITY = 0.7  # for each label, in recall and in precision against the model

NO_LABELS = "The model gives no record a label yet."
INSTEAD = "Use the model file with “agq predict”, the API's predict call, or an export of the labels."


class BeingWorkedOut(Exception):
    """The message, if any, says what is holding it up."""


@dataclass(frozen=True)
class LabelFit:
    """A label, or None for undetermined, with the figures of mining.decision_lists.Fidelity."""

    label: Label | None
    records: int = 0
    given: int = 0
    recall: float | None = None
    precision: float | None = None
    measured_on: int = 0
    is_held_out: bool = False

    @property
    def is_lost(self) -> bool:
        if self.label is None or self.recall is None:
            return False
        return min(self.recall, self.precision or 0) < LEAST_FIDELITY


class Case:
    """The decision list that a job found, under the labels' present names."""

    def __init__(self, dataset: Dataset, content: dict[str, Any]) -> None:
        self._content = content
        self._labels = {label.position: label for label in dataset.labels.all()}
        self.rules = len(content["lines"])
        self.agreement = content["agreement"]
        self.records = content["records"]

        fits = {label.position: LabelFit(label) for label in self._labels.values() if not label.merged_into_id}
        for figures in content["labels"]:
            fits[figures["label"]] = LabelFit(**figures | {"label": self._labels.get(figures["label"])})
        self.labels = [fits[position] for position in sorted(fits)]

    @property
    def refusal(self) -> str:
        lost = [f"“{fit.label}”" for fit in self.labels if fit.is_lost]
        if lost:
            return (
                f"No SQL is offered, since a short list of rules can't carry {', '.join(lost)}. It must find "
                f"{percent(LEAST_FIDELITY)} of the records that the model gives a label, and be right as often. "
                f"{INSTEAD}"
            )
        if not self.rules:
            never = [f"“{fit.label}”" for fit in self.labels if fit.label and not fit.given]
            return f"No SQL is offered, since it would be a constant that never gives {', '.join(never)}. {INSTEAD}"
        return ""

    def sql(self, dialect: str) -> str:
        names = {position: label.name for position, label in self._labels.items()}
        lines = [(Rule.from_dicts(conditions), names.get(position)) for conditions, position in self._content["lines"]]
        storage = {name: Storage(**stored) for name, stored in self._content["storage"]}
        return case_expression(lines, names.get(self._content["otherwise"]), storage, DIALECTS[dialect])


def fitted_case(dataset: Dataset, revision: int) -> Case:
    """Return a list that reflects at least a revision, so that later answers can't keep a caller waiting for ever."""
    found = finding(dataset, TOPIC, kind=MINE_FINDING)
    if found.revision < revision:
        raise BeingWorkedOut(trouble_with(found, MINE_FINDING))
    if not found.content:
        raise Conflict(NO_LABELS)
    return Case(dataset, found.content)


def awaited_case(dataset: Dataset) -> Case:
    """Give the job a few seconds for a list that reflects every answer before this call."""
    found = finding(dataset, TOPIC, kind=MINE_FINDING)
    is_ready = dataset.findings.filter(id=found.id, revision__gte=dataset.revision)
    wait_until(lambda: is_ready.exists() or bool(trouble_with(found, MINE_FINDING)))
    return fitted_case(dataset, dataset.revision)


def take_sql(member: Membership, case: Case, dialect: str) -> str:
    """Write out a case that has no `refusal`."""
    log(member, "exported", f"the SQL ({DIALECTS[dialect].title}), with {counted(case.rules, 'rule')}")
    return case.sql(dialect)
