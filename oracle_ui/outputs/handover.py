"""The model for use elsewhere: as a file, and applied to records that aren't stored."""

import json
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from cachetools import LRUCache, cached

from oracle_ui.datasets.models import Can, Column, Membership
from oracle_ui.datasets.store import MEGABYTE, Pool
from oracle_ui.errors import InvalidInput
from oracle_ui.labeling.setup import Setup
from oracle_ui.labeling.sightings import note_shown
from oracle_ui.records.waiting import catch_up, settled_model

if TYPE_CHECKING:
    from learners import Model


def named_model(setup: Setup) -> "Model":
    """Return a model that reflects every answer before this call, or raise Lagging."""
    catch_up(setup.dataset)
    model = settled_model(setup).with_labels([label.name for label in setup.current_labels])
    return model.with_formats([column.format for column in setup.used_columns])


def predict(member: Membership, records: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    setup = Setup(member.dataset)
    model, given = named_model(setup), {name for record in records for name in record}
    if absent := [name for name in model.columns if name not in given]:
        raise InvalidInput(f"No record has “{absent[0]}”. Give each used column, as null where it is missing.")
    columns = [column for column in setup.used_columns if column.name in model.columns]
    table = pa.table({one.name: [_as_typed(one, record.get(one.name)) for record in records] for one in columns})
    frame = model.read(table).reindex(range(len(records)))
    labels, confidences = model.decide(model.predict_proba(frame))
    if member.may(Can.ANSWER):  # a record's own cells give its label away
        stored = _stored_fingerprints(setup.pool, columns)
        note_shown(member, setup.pool.rows[pd.Series(stored).isin(_fingerprints(frame))])
    return [
        {"label": label, "confidence": label and round(float(confidence), 3)}
        for label, confidence in zip(labels, confidences, strict=True)
    ]


@cached(
    LRUCache(64 * MEGABYTE, getsizeof=lambda fingerprints: fingerprints.nbytes + 1),
    key=lambda pool, columns: (pool.version, json.dumps([column.stored_format for column in columns])),
    lock=threading.Lock(),
)
def _stored_fingerprints(pool: Pool, columns: Sequence[Column]) -> np.ndarray:
    return _fingerprints(pool.frame(columns))


def _fingerprints(frame: pd.DataFrame) -> np.ndarray:
    """Whole numbers are read as integers only where none is missing, so 61 must equal 61.0."""
    numbers = dict.fromkeys(frame.select_dtypes("number"), float)
    cells = frame.astype(numbers).sort_index(axis="columns").assign(**{"": 0})  # a model may have no column at all
    return pd.util.hash_pandas_object(cells, index=False).to_numpy()


def _as_typed(column: Column, value: object) -> str:
    """Spell a JSON value as the dataset's own file would have."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, float) and column.stored_format["convention"] == "comma":
        return str(value).replace(".", ",")
    return "" if value is None else str(value)
