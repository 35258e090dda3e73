"""The review queue: the records whose label the model is least sure of, undetermined ones included."""

import numpy as np

from oracle_ui.records.labels import Labels, left_to_model


def least_certain(labels: Labels, size: int, after: int | None = None) -> list[int]:
    count = len(labels.array)
    places = labels.array["confidence"].astype(np.int64) * count + np.arange(count)  # ties go by row
    waiting = places[left_to_model(labels.array)]
    if after is not None and after < count:
        waiting = waiting[waiting > places[after]]
    if len(waiting) > size:
        waiting = np.partition(waiting, size)[:size]
    return (np.sort(waiting) % max(count, 1)).tolist()
