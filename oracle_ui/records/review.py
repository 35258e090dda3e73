"""The review queue: the records whose label the model is least sure of."""

from oracle_ui.datasets.models import Dataset
from oracle_ui.records.labels import Labels
from oracle_ui.records.selection import Selection, View


def least_certain(dataset: Dataset, labels: Labels, size: int, after: int | None = None) -> list[int]:
    return Selection(dataset, labels, View(source="model", sort="confidence")).page(size, after).rows
