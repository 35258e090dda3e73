"""Who was shown which record's label. A spot check counts only from someone who wasn't."""

import zlib
from collections.abc import Sequence

import numpy as np

from learners.rules.conditions import Mask
from oracle_ui.datasets.models import Dataset, Membership
from oracle_ui.datasets.store import Rows
from oracle_ui.labeling.models import Sighting
from oracle_ui.turns import fair_transaction


def shown_to(dataset: Dataset, user_id: int) -> Mask:
    """Return, by row, whether the person was shown the model's label."""
    stored = dataset.sightings.filter(user_id=user_id).values_list("rows", flat=True).first()
    return _unpacked(stored or b"", dataset.next_row)


def note_shown(member: Membership, rows: Rows | Sequence[int]) -> None:
    if not len(rows):
        return
    size = int(np.max(rows)) + 1
    known = Sighting.objects.filter(dataset_id=member.dataset_id, user_id=member.user_id)
    if _unpacked(known.values_list("rows", flat=True).first() or b"", size)[rows].all():
        return  # so that reading a page again takes no lock
    with fair_transaction():
        sighting, _ = known.select_for_update().get_or_create(dataset_id=member.dataset_id, user_id=member.user_id)
        shown = _unpacked(sighting.rows, size)
        shown[rows] = True
        sighting.rows = zlib.compress(np.packbits(shown).tobytes(), level=1)
        sighting.save(update_fields=["rows"])


def _unpacked(stored: bytes | memoryview, at_least: int) -> Mask:
    bits = np.frombuffer(zlib.decompress(stored) if len(stored) else b"", np.uint8)
    shown = np.zeros(max(8 * len(bits), at_least), dtype=bool)
    shown[: 8 * len(bits)] = np.unpackbits(bits)
    return shown
