"""What the Peculiar page, its API and `agq peculiar` all show."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from learners.rules import Condition, Range, Term, Values, Vocabulary, vocabulary_of
from learners.tables import Kind, kind_of
from mining.peculiarity.columns import Column, Floats, Levels, columns_of
from mining.peculiarity.reasons import chart, reasons, usual_words, value_words
from mining.peculiarity.records import Progress, Space
from mining.peculiarity.values import PeculiarValue, peculiar_values

VALUES_SHOWN = 10

Json = dict[str, Any]


def peculiar_report(
    frame: pd.DataFrame,
    *,
    top: int = 20,
    entities: pd.Series | None = None,
    vocabulary: Vocabulary | None = None,
    progress: Progress = lambda done: None,
) -> Json:
    """Rank the `top` records with their reasons, list each column's peculiar values, and rank the entities.

    `entities` says which entity each record belongs to. A score is a factor over that of the median record.
    """
    columns = list(columns_of(frame))
    vocabulary = vocabulary or vocabulary_of(frame[[column.name for column in columns]])
    space = Space(columns, len(frame))
    factors = space.factors(lambda done: progress(0.5 * done))
    # Where most records have many equals, the median is 0 and the mean must do.
    scores = factors / (max(np.median(factors), factors.mean() / 2) or 1) if len(frame) else factors

    def explained(row: int) -> Json:
        found = reasons(space, row, vocabulary) if scores[row] > 0 else []
        return {"row": row, "score": round(float(scores[row]), 3), "reasons": [asdict(reason) for reason in found]}

    values = []
    for done, column in enumerate(columns, 1):
        if found := peculiar_values(column):
            # The factors of numbers and of categories don't compare, so numbers come first.
            rank = (True, found[0].count) if isinstance(column, Levels) else (False, -found[0].factor)
            values.append((rank, _column_report(column, found, vocabulary[column.name])))
        progress(0.5 + 0.4 * done / len(columns))
    ranked = np.argsort(-scores, kind="stable")[:top]
    groups = [] if entities is None else _entities(entities, scores, top)
    return {
        "rows": len(frame),
        "columns": [column.name for column in columns],
        "records": [explained(row) for row in ranked.tolist() if scores[row] > 0],
        "values": [entry for _, entry in sorted(values, key=lambda ranked: ranked[0])],
        "entity_column": None if entities is None else entities.name,
        "entities": [group | {"record": explained(group["record"])} for group in groups],
    }


def entity_column(frame: pd.DataFrame) -> str | None:
    """Return the first id column that groups records, as a patient's id does their visits."""
    for name, cells in frame.items():
        if kind_of(cells) == Kind.ID and 1 < cells.nunique() <= 0.9 * cells.count():
            return name
    return None


def _entities(entities: pd.Series, scores: Floats, top: int) -> list[Json]:
    is_date = kind_of(entities) == Kind.DATE
    codes, names = pd.factorize(entities.dt.strftime("%Y-%m-%d") if is_date else entities)
    groups = pd.Series(scores)[codes >= 0].groupby(codes[codes >= 0])
    sizes, worst = groups.size(), groups.idxmax()
    # One ordinary record is added to each, so that many peculiar records outrank a single one that is no more so.
    means = ((groups.sum() + scores.mean()) / (sizes + 1)).nlargest(top) if len(names) else pd.Series()
    values = names.tolist()

    def holding(value: Any) -> Condition:
        return Range(entities.name, gte=value, lte=value) if is_date else Values(entities.name, (value,))

    return [
        {
            "entity": str(values[code]),
            "conditions": [holding(values[code]).to_dict()],
            "score": round(float(mean), 3),
            "records": int(sizes[code]),
            "record": int(worst[code]),
        }
        for code, mean in means.items()
        if mean > 0
    ]


def _column_report(column: Column, found: list[PeculiarValue], term: Term) -> Json:
    return {
        "column": column.name,
        "title": term.title,
        "usual": usual_words(column, term),
        "records": sum(entry.count for entry in found),
        "distinct": len(found),
        "chart": asdict(chart(column, [entry.value for entry in found], term)),
        "values": [
            {
                "text": value_words(column, entry.value, term),
                "records": entry.count,
                "factor": round(entry.factor, 3),
                "conditions": [_holding(column, entry.value).to_dict()],
            }
            for entry in found[:VALUES_SHOWN]
        ],
    }


def _holding(column: Column, value: float) -> Condition:
    if isinstance(column, Levels):
        return Values(column.name, (column.levels[int(value)],))
    return Range(column.name, gte=column.bound(value), lte=column.bound(value))
