"""Naming, renaming and merging labels."""

from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Q

from oracle_ui.datasets.changes import locked, log, setup_changed
from oracle_ui.datasets.models import Dataset, Label, Membership, Use
from oracle_ui.errors import InvalidInput

MAX_LABELS = 200


def find_label(labels: Iterable[Label], name: str) -> Label:
    labels = list(labels)
    for label in labels:
        if label.name.casefold() == name.strip().casefold():
            return label
    raise InvalidInput(f"There is no label “{name}”. The labels are {', '.join(map(str, labels))}.")


def set_first_labels(dataset: Dataset, labels: Sequence[Mapping[str, str]]) -> None:
    dataset.labels.all().delete()
    for label in labels:
        _create(dataset, **label)


def add_label(member: Membership, name: str, definition: str = "") -> Label:
    with locked(member.dataset) as dataset:
        label = _create(dataset, name, definition)
        log(member, "added", f"the label {name}")
        setup_changed(dataset)
    return label


def update_label(member: Membership, label: Label, name: str | None = None, definition: str | None = None) -> None:
    with locked(member.dataset) as dataset:
        if name is not None:
            _refuse_taken(dataset, name, but=label.id)
        log(member, "changed", f"the label {label.name}" + (f" to {name}" if name not in (None, label.name) else ""))
        label.name = label.name if name is None else name
        label.definition = label.definition if definition is None else definition
        label.save(update_fields=["name", "definition"])


def merge_label(member: Membership, label: Label, into: str) -> None:
    """From now on, every answer about `label` counts for the label named `into`."""
    with locked(member.dataset) as dataset:
        label.refresh_from_db()
        target = find_label(dataset.labels.current(), into)
        if target == label or label.merged_into_id:
            raise InvalidInput("Choose two different labels to merge.")
        if dataset.labels.current().count() <= 2:
            raise InvalidInput("A dataset needs at least two labels.")
        brings_records = _is_vouched_for(label)
        setup_changed(dataset)
        dataset.labels.filter(Q(id=label.id) | Q(merged_into=label)).update(merged_into=target)
        target.known_as += label.known_as
        target.known_rate = target.known_rate and label.known_rate and target.known_rate + label.known_rate
        if brings_records:
            target.widened_at = dataset.revision
        target.save()
        log(member, "merged", f"the label {label} into {target}")


def match_known_labels(dataset: Dataset) -> None:
    """Tie each value in the column of known labels to a label, in a way that outlasts renaming."""
    columns = list(dataset.columns.filter(use=Use.LABELS))
    if len(columns) > 1:
        raise InvalidInput(f"Only one column can hold known labels, not both “{columns[0]}” and “{columns[1]}”.")
    labels = list(dataset.labels.current())
    by_name = {label.name.casefold(): label for label in labels}
    tied = {value for label in labels for value in label.known_as}
    for column in columns:
        for value in (level for level in column.format.levels if level not in tied):
            label = by_name.get(value.casefold()) or by_name.get(column.term.name_of(value).casefold())
            if label is None:
                raise InvalidInput(
                    f"“{column}” holds “{value}”, which isn't a label. Add that label, or declare the value missing."
                )
            label.known_as.append(value)
            label.save(update_fields=["known_as"])


def _is_vouched_for(label: Label) -> bool:
    """Whether an answer or the file says that some records have the label."""
    answers = label.dataset.answers.standing().filter(Q(label=label) | Q(label__merged_into=label))
    return bool(label.known_as) or any(answer.bounds[0] > 0 for answer in answers)


def _create(dataset: Dataset, name: str, definition: str = "") -> Label:
    _refuse_taken(dataset, name)
    if (position := dataset.labels.count()) >= MAX_LABELS:
        raise InvalidInput(f"A dataset can have {MAX_LABELS} labels at most.")
    return dataset.labels.create(position=position, name=name, definition=definition)


def _refuse_taken(dataset: Dataset, name: str, but: int | None = None) -> None:
    if any(label.name.casefold() == name.casefold() and label.id != but for label in dataset.labels.current()):
        raise InvalidInput(f"There is already a label “{name}”.")
