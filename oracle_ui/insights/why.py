"""Why one record has its label."""

from dataclasses import dataclass, field

from django.http import Http404

from oracle_ui.datasets.models import Column, Label, Membership
from oracle_ui.insights.findings import finding
from oracle_ui.insights.models import Finding
from oracle_ui.labeling.history import Entry, Reader
from oracle_ui.labeling.models import Answer
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.labels import current_labels

SHOWN_ANSWERS, SHOWN_COLUMNS = 3, 6
SLIGHTEST_PUSH, SLIGHTEST_EFFECT = 0.0005, 0.05


@dataclass(frozen=True)
class Push:
    entry: Entry
    points: float  # the label's probability, less what it would be without this answer
    covers: bool


@dataclass(frozen=True)
class Effect:
    column: Column
    cell: str
    log_odds: float
    size: float  # against the largest


@dataclass
class Why:
    summary: str
    label: Label | None = None
    finding: Finding | None = None
    pushes_for: list[Push] = field(default_factory=list)
    pushes_against: list[Push] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    against_every_rule: bool = False

    @property
    def is_current(self) -> bool:
        return self.finding is None or self.finding.is_current


def why(member: Membership, row: int) -> Why:
    dataset, reader = member.dataset, Reader(member)
    if reader.setup.pool.position(row) is None:
        raise Http404("There is no such record.")
    given = current_labels(dataset).of(row)
    if given.source == "expert":
        said = dataset.answers.counted().filter(row=row).last()
        return Why(
            f"{said.expert if said else 'An expert'} gave this very record its label, which stands.", given.label
        )
    if given.source == "imported":
        return Why("The label came with the file.", given.label)
    if given.label is None:
        floor = dataset.confidence_floor and dataset.answers.counted().exists()
        return Why("The model's confidence is under the floor." if floor else "No answer has reached it yet.")
    result = Why("", given.label, finding(dataset, "oracle_ui.insights.probing.reasons", row))
    assert result.finding
    if found := (result.finding.content or {}).get(str(given.label.id)):
        covering = reader.setup.covering(row, reader.setup.answers_in_force())
        result.pushes_for, result.pushes_against = (_pushes(reader, found["answers"], covering, by) for by in (1, -1))
        result.effects = _effects(reader.setup, row, found["columns"])
        against = [_speaks_against(reader.setup, answer, given.label) for answer in covering]
        result.against_every_rule = bool(against) and all(against)
        result.summary = _summary(result, reader.setup)
    return result


def _pushes(reader: Reader, found: list[list], covering: list[Answer], sign: int) -> list[Push]:
    strongest = sorted(found, key=lambda pair: -sign * pair[1])[:SHOWN_ANSWERS]
    entries = reader.entries_by_id(answer_id for answer_id, push in strongest if sign * push >= SLIGHTEST_PUSH)
    return [Push(entries[one], push, entries[one].answer in covering) for one, push in strongest if one in entries]


def _effects(setup: Setup, row: int, found: list[list]) -> list[Effect]:
    columns, cells = {one.name: one for one in setup.used_columns}, setup.dataset.records.cells_by_row([row])[row]
    strongest = sorted(found, key=lambda pair: -abs(pair[1]))[:SHOWN_COLUMNS]
    return [
        Effect(column, column.spoken(cells[column.position]) or "missing", effect, abs(effect / strongest[0][1]))
        for name, effect in strongest
        if (column := columns.get(name)) and abs(effect) >= SLIGHTEST_EFFECT
    ]


def _speaks_against(setup: Setup, answer: Answer, label: Label) -> bool:
    low, high = answer.bounds
    return high <= 0.5 if setup.labels[answer.label_id] == label else low >= 0.5


def _summary(why: Why, setup: Setup) -> str:
    cells = " and ".join([f"{one.column} ({one.cell})" for one in why.effects if one.log_odds > 0][:2])
    reason = f"What speaks for it most is its {cells}." if cells else "No one cell stands out."
    if any(label.known_rate or label.miss_cost != 1 for label in setup.current_labels):
        reason += " The known rates and costs of a miss also move the line between the labels."
    if why.against_every_rule:
        return (
            f"Every answer that covers this record makes “{why.label}” the less likely there. But an answer is about a "
            f"group as a whole and leaves room for exceptions, and the model takes this record for one. {reason}"
        )
    return f"The model weighs all answers, also those about similar records. {reason}"
