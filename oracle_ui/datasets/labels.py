"""Naming, renaming and merging labels."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from django.db.models import Q, QuerySet

from learners.support import catch_all_among
from oracle_ui.datasets.changes import evidence_changed, locked, log, setup_changed
from oracle_ui.datasets.models import Dataset, Label, Membership, Origin, Use
from oracle_ui.datasets.spelling import appearance, tidy_name
from oracle_ui.errors import Conflict, InvalidInput

MAX_LABELS = 200


def label_named(labels: Iterable[Label], name: str) -> Label | None:
    """Return the label of this very name or, failing that, one whose name reads the same."""
    labels = list(labels)
    spellings: list[Callable[[str], str]] = [str.strip, str.casefold, appearance]
    for spelled in spellings:
        for label in labels:
            if spelled(label.name) == spelled(name):
                return label
    return None


def find_label(labels: Iterable[Label], name: str) -> Label:
    labels = list(labels)
    if label := label_named(labels, name):
        return label
    raise InvalidInput(f"There is no label “{name}”. The labels are {', '.join(map(str, labels))}.")


def set_first_labels(dataset: Dataset, labels: Sequence[Mapping[str, str]]) -> None:
    dataset.labels.all().delete()
    for label in labels:
        _create(dataset, label["name"], label.get("definition", ""))
    _propose_catch_all(list(dataset.labels.all()))


def add_label(member: Membership, name: str, definition: str = "", *, coined: bool = False) -> Label:
    with locked(member.dataset) as dataset:
        origin = Origin.ADDED if dataset.answers.standing().exists() else Origin.FIRST
        label = _create(dataset, name, definition, Origin.COINED if coined else origin)
        if label.origin == Origin.FIRST and not dataset.labels.current().filter(is_catch_all=True).exists():
            _propose_catch_all([label])
        log(member, "added", f"the label {label}")
        setup_changed(dataset)
    return label


def update_label(
    member: Membership,
    label: Label,
    name: str | None = None,
    definition: str | None = None,
    is_catch_all: bool | None = None,
) -> None:
    with locked(member.dataset) as dataset:
        label.refresh_from_db()
        if label.merged_into_id:
            raise Conflict(f"“{label}” has been merged into another label.")
        if name is not None and name != label.name:
            name = _free_name(dataset, name, but=label)
            log(member, "renamed", f"the label {label} to {name}")
            label.name = name
        if definition is not None and definition != label.definition:
            log(member, "changed", f"the definition of {label} from “{label.definition}” to “{definition}”")
            label.definition = definition
        if is_catch_all is not None and is_catch_all != label.is_catch_all:
            log(member, "changed", f"the label for everything else to {label if is_catch_all else 'none'}")
            dataset.labels.update(is_catch_all=False)
            label.is_catch_all = is_catch_all
            evidence_changed(dataset)
        label.save(update_fields=["name", "definition", "is_catch_all"])


def merge_target(dataset: Dataset, label: Label, into: str | int) -> Label:
    """Return the label of a name or an id, if `label` can be merged into it."""
    labels = list(dataset.labels.current())
    by_id = {one.id: one for one in labels}
    target = find_label(labels, into) if isinstance(into, str) else by_id.get(into)
    if target is None or target == label or label not in labels:
        raise InvalidInput("Choose two different labels to merge.")
    if len(labels) <= 2:
        raise InvalidInput("A dataset needs at least two labels.")
    return target


def merge_label(member: Membership, label: Label, into: str | int) -> Label:
    """From now on, every answer about `label` counts for another. Return that one."""
    with locked(member.dataset) as dataset:
        label.refresh_from_db()
        target = merge_target(dataset, label, into)
        _merge(member, label, target)
    return target


def drop_if_unused(member: Membership, label: Label, successor: Label) -> None:
    """Merge away a coined label, such as a group's mistyped name, if nothing speaks of it. Call it under the lock."""
    dataset = member.dataset
    label.refresh_from_db()
    successor.refresh_from_db()
    is_described = label.known_as or label.known_rate or label.definition or label.is_catch_all
    if label.origin != Origin.COINED or label.merged_into_id or label == successor or is_described:
        return
    is_being_asked = dataset.questions.filter(label=label, row=None, state="open").exists()
    if not (is_being_asked or _answers_about(label).exists()):
        _merge(member, label, successor)


def absorb(target: Label, label: Label, revision: int) -> None:
    """Make `target` stand for `label` too, from a revision of their dataset on. Nothing is saved."""
    brings_records = _has_records(label)
    if brings_records:
        target.widened_at = revision
    if brings_records or label.known_rate:  # the sum is known only if both are
        target.known_rate = target.known_rate and label.known_rate and target.known_rate + label.known_rate
    target.known_as = target.known_as + label.known_as
    target.is_catch_all = target.is_catch_all or label.is_catch_all
    if label.origin == Origin.FIRST:
        target.origin = Origin.FIRST


def match_known_labels(dataset: Dataset) -> None:
    """Tie each value in the column of known labels to a label, in a way that outlasts renaming."""
    columns = list(dataset.columns.filter(use=Use.LABELS))
    if len(columns) > 1:
        raise InvalidInput(f"Only one column can hold known labels, not both “{columns[0]}” and “{columns[1]}”.")
    labels = list(dataset.labels.current())
    tied = {value for label in labels for value in label.known_as}
    for column in columns:
        for value in (level for level in column.format.levels if level not in tied):
            label = label_named(labels, value) or label_named(labels, column.term.name_of(value))
            if label is None:
                raise InvalidInput(
                    f"“{column}” holds “{value}”, which isn't a label. Add that label, or declare the value missing."
                )
            label.known_as.append(value)
            label.save(update_fields=["known_as"])


def _propose_catch_all(labels: Sequence[Label]) -> None:
    """A name such as "other" decides only at first, so that renaming changes nothing but words."""
    if (position := catch_all_among([label.name for label in labels])) is not None:
        labels[position].is_catch_all = True
        labels[position].save(update_fields=["is_catch_all"])


def _merge(member: Membership, label: Label, target: Label) -> None:
    dataset = member.dataset
    setup_changed(dataset)
    absorb(target, label, dataset.revision)
    target.save()
    dataset.labels.filter(Q(id=label.id) | Q(merged_into=label)).update(merged_into=target)
    log(member, "merged", f"the label {label} into {target}")
    if label.is_catch_all:
        log(member, "changed", f"the label for everything else to {target}")


def _answers_about(label: Label) -> QuerySet:
    return label.dataset.answers.standing().filter(Q(label=label) | Q(label__merged_into=label))


def _has_records(label: Label) -> bool:
    """Whether the file or an answer says that records have the label, or it holds what the answers deny the others."""
    if label.known_as or any(answer.bounds[0] > 0 for answer in _answers_about(label)):
        return True
    snapshot = label.dataset.snapshots.newest()
    is_left_over = snapshot is not None and str(label.position) in snapshot.counts
    return is_left_over and label.origin == Origin.FIRST


def _create(dataset: Dataset, name: str, definition: str = "", origin: Origin = Origin.FIRST) -> Label:
    name = _free_name(dataset, name)
    if (position := dataset.labels.count()) >= MAX_LABELS:
        raise InvalidInput(f"A dataset can have {MAX_LABELS} labels at most.")
    return dataset.labels.create(position=position, name=name, definition=definition, origin=origin)


def _free_name(dataset: Dataset, typed: str, but: Label | None = None) -> str:
    name = tidy_name(typed)
    taken = label_named((label for label in dataset.labels.current() if label != but), name)
    if taken is None:
        return name
    if taken.name.casefold() == name.casefold():
        raise InvalidInput(f"There is already a label “{taken}”.")
    raise InvalidInput(f"“{name}” looks just like the label “{taken}”. Choose a name that people can tell from it.")
