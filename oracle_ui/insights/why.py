"""Why one record has its label."""

from dataclasses import dataclass, field

from django.http import Http404

from oracle_ui.datasets.models import Column, Dataset, Label, Membership
from oracle_ui.datasets.store import cells_by_row
from oracle_ui.insights.findings import finding
from oracle_ui.insights.models import Finding
from oracle_ui.labeling.history import Entry, Reader
from oracle_ui.labeling.models import Answer
from oracle_ui.labeling.setup import Setup
from oracle_ui.records.deciding import costs_in_effect
from oracle_ui.records.labels import CERTAIN, current_labels
from oracle_ui.wording import percent

SHOWN_ANSWERS, SHOWN_COLUMNS = 3, 6
SLIGHTEST_PUSH, SLIGHTEST_EFFECT = 0.0005, 0.05
DISPUTED = "Experts gave this record different labels, so none of theirs stands until an admin settles it."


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
    is_pending: bool = False  # the label itself may be about to change

    @property
    def is_current(self) -> bool:
        return not self.is_pending and (self.finding is None or self.finding.is_current)


def why(member: Membership, row: int) -> Why:
    dataset, reader = member.dataset, Reader(member)
    if reader.setup.pool.position(row) is None:
        raise Http404("There is no such record.")
    labels = current_labels(dataset)
    labels.show(member, [row])
    given = labels.of(row)
    about_it = list(dataset.answers.counted().filter(row=row).select_related("expert"))
    if given.source == "expert":
        experts = " and ".join(dict.fromkeys(str(answer.expert) for answer in about_it)) or "An expert"
        return Why(f"{experts} gave this very record its label, which stands.", given.label)
    dispute = f"{DISPUTED} " if about_it else ""
    if given.source == "imported":
        return Why(f"{dispute}The label came with the file.", given.label)
    if given.label is None:
        if labels.snapshot is None:
            return Why("The latest changes are being taken in.", is_pending=True)
        return Why(dispute + _why_undetermined(dataset, labels.array["confidence"][row] / CERTAIN))
    result = Why("", given.label, finding(dataset, "oracle_ui.insights.probing.reasons", row))
    result.is_pending = labels.snapshot is None
    assert result.finding
    content = result.finding.content or {}
    if found := content.get(str(given.label.id)):
        covering = reader.setup.covering(row, reader.setup.answers_in_force())
        result.pushes_for, result.pushes_against = (_pushes(reader, found["answers"], covering, by) for by in (1, -1))
        result.effects = _effects(reader.setup, row, found["columns"])
        against = [_speaks_against(reader.setup, answer, given.label) for answer in covering]
        result.against_every_rule = bool(against) and all(against)
        chances = {one: content.get(str(one.id), {}).get("chance", 0) for one in reader.setup.current_labels}
        result.summary = dispute + (_setting_behind(reader.setup, given.label, chances) or _summary(result))
    return result


def _why_undetermined(dataset: Dataset, confidence: float) -> str:
    if not confidence:
        return "No answer has reached it yet."
    if confidence <= dataset.confidence_floor:
        floor = f"{100 * dataset.confidence_floor:g}%"
        return f"Its likeliest label has a confidence of {100 * confidence:.1f}%, which is under the floor of {floor}."
    return "No answer gives it a label yet. Either none reaches it, or they only rule labels out, or experts disagree."


def _setting_behind(setup: Setup, label: Label, chances: dict[Label, float]) -> str:
    """Name the rate or the cost, if the answers alone would give the record another label or none."""
    likeliest = max(chances, key=chances.__getitem__)
    floor = setup.dataset.confidence_floor
    if not chances[likeliest] or (likeliest == label and chances[label] >= floor):
        return ""
    labels = setup.current_labels
    causes = [f"the known rate of “{one}” ({100 * one.known_rate:g}%)" for one in labels if one.known_rate]
    if len(set(costs_in_effect(labels))) > 1:
        costly = [one for one in labels if one.miss_cost != 1 and not one.known_rate]
        causes += [f"the cost of missing “{one}” ({one.miss_cost:g})" for one in costly]
    if not causes:
        return ""
    if likeliest == label:
        without = f"would give it only {percent(chances[label])}, which is under the confidence floor"
    else:
        without = f"would make it “{likeliest}” ({percent(chances[likeliest])})"
    return f"It has this label because of {' and '.join(causes)}. The answers alone {without}."


def _pushes(reader: Reader, found: list[list], covering: list[Answer], sign: int) -> list[Push]:
    strongest = sorted(found, key=lambda pair: -sign * pair[1])[:SHOWN_ANSWERS]
    entries = reader.entries_by_id(answer_id for answer_id, push in strongest if sign * push >= SLIGHTEST_PUSH)
    return [Push(entries[one], push, entries[one].answer in covering) for one, push in strongest if one in entries]


def _effects(setup: Setup, row: int, found: list[list]) -> list[Effect]:
    columns, cells = {one.name: one for one in setup.used_columns}, cells_by_row(setup.dataset, [row])[row]
    strongest = sorted(found, key=lambda pair: -abs(pair[1]))[:SHOWN_COLUMNS]
    return [
        Effect(column, column.spoken(cells[column.position]) or "missing", effect, abs(effect / strongest[0][1]))
        for name, effect in strongest
        if (column := columns.get(name)) and abs(effect) >= SLIGHTEST_EFFECT
    ]


def _speaks_against(setup: Setup, answer: Answer, label: Label) -> bool:
    low, high = answer.bounds
    return high <= 0.5 if setup.labels[answer.label_id] == label else low >= 0.5


def _summary(why: Why) -> str:
    cells = " and ".join([f"{one.column} ({one.cell})" for one in why.effects if one.log_odds > 0][:2])
    reason = f"What speaks for it most is its {cells}." if cells else "No one cell stands out."
    if why.against_every_rule:
        return (
            f"Every answer that covers this record makes “{why.label}” the less likely there. But an answer is about a "
            f"group as a whole and leaves room for exceptions, and the model takes this record for one. {reason}"
        )
    return f"The model weighs all answers, also those about similar records. {reason}"
