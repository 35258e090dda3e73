"""Which label an answer means, given that labels are renamed, added and merged while people answer."""

from collections.abc import Iterable

from oracle_ui.datasets.labels import find_label
from oracle_ui.datasets.models import Dataset, Label
from oracle_ui.datasets.spelling import appearance
from oracle_ui.errors import Conflict, InvalidInput

LabelNames = dict[str, list[int]]  # for each name that someone was shown, the ids of the labels that had it


def with_names_of(labels: Iterable[Label], earlier: LabelNames) -> LabelNames:
    names = dict(earlier)
    for label in labels:
        name = _folded(label.name)
        names[name] = sorted({label.id, *names.get(name, [])})
    return names


def label_meant(dataset: Dataset, given: str | int, shown: LabelNames) -> Label:
    """Return the label of an id or a name. It may have been merged, since an answer is stored as it was said."""
    if isinstance(given, int):
        return _label_with_id(dataset, given)
    candidates = _ids_named(given, shown)
    if len(candidates) > 1:
        raise Conflict(f"“{given}” has been the name of more than one label. Send `label_id` to say which you mean.")
    if candidates:
        return _label_with_id(dataset, candidates[0])
    return find_label(dataset.labels.current(), given)


def _ids_named(given: str, shown: LabelNames) -> list[int]:
    """As with any label's name, one that only reads the same will do."""
    name = _folded(given)
    if name in shown:
        return shown[name]
    return next((ids for other, ids in shown.items() if appearance(other) == appearance(name)), [])


def _label_with_id(dataset: Dataset, label_id: int) -> Label:
    label = dataset.labels.filter(id=label_id).first()
    if label is None:
        raise InvalidInput(f"This dataset has no label with the id {label_id}.")
    return label


def _folded(name: str) -> str:
    return name.strip().casefold()
