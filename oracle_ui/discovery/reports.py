"""Peculiar records and mined rules of stored datasets. Only workers load this module."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from learners.rules import Rule, Term
from learners.tables import Kind
from learners.tables.limits import check_numbers
from mining.peculiarity import entity_column, peculiar_report
from mining.rules import Link, Thresholds, linked_report, rules_report
from oracle_ui.datasets.models import Dataset
from oracle_ui.datasets.store import Pool
from oracle_ui.discovery.analyses import Json, column_named
from oracle_ui.discovery.models import Analysis
from oracle_ui.records.labels import current_labels
from oracle_ui.records.models import Source

Progress = Callable[[float], None]


def peculiar(analysis: Analysis, progress: Progress) -> Callable[[], Json]:
    dataset, settings = analysis.member.dataset, analysis.settings
    pool = Pool.of(dataset)
    ids = [column for column in dataset.columns.all() if column.kind == Kind.ID]
    entity = settings["entity"] or entity_column(pool.frame(ids))
    report = peculiar_report(
        _checked(pool.frame([column for column in dataset.columns.used() if column.name != entity])),
        top=settings["top"],
        entities=pool.frame([column_named(dataset, entity)])[entity] if entity else None,
        vocabulary=dataset.columns.vocabulary(),
        progress=progress,
    )
    for record in [*report["records"], *(entry["record"] for entry in report["entities"])]:
        record["row"] = int(pool.rows[record["row"]])
    return lambda: report


def rules(analysis: Analysis, progress: Progress) -> Callable[[], Json]:
    dataset = analysis.member.dataset
    pool, labels = Pool.of(dataset), current_labels(dataset)
    frame = _checked(pool.frame(list(dataset.columns.used())))
    vocabulary = dataset.columns.vocabulary()
    entries = labels.array[pool.rows]
    names = {position: label.name for position, label in labels.by_position.items()}
    column = "label"
    while column in vocabulary or column in (term.title.casefold() for term in vocabulary.values()):
        column = f"given {column}"
    frame[column] = pd.Series(entries["label"]).map(names).astype("category")
    vocabulary[column] = Term(column, Kind.CATEGORY, values=tuple(names.values()))
    thresholds = Thresholds(**analysis.settings)
    report = rules_report(frame, thresholds, label=column, vocabulary=vocabulary, progress=progress)
    by_model = entries["source"] == Source.MODEL.value
    for rule in (one for common in report["rules"] for one in (common, *common["exceptions"])):
        if rule["concludes_label"]:
            hits = Rule.from_dicts(rule["when"] + rule["then"]).matches(frame)
            rule["label"] = next(iter(rule["then"][0].get("in", ())), None)
            rule["labeled_by_model"] = int(np.count_nonzero(hits & by_model))
    return lambda: report


def linked(analysis: Analysis, progress: Progress) -> Callable[[], Json]:
    links, datasets = analysis.settings["links"], list(analysis.datasets.order_by("id"))
    repeats = Counter(dataset.name for dataset in datasets)
    names = {one.id: one.name if repeats[one.name] == 1 else f"{one.name} (dataset {one.id})" for one in datasets}
    report = linked_report(
        {names[dataset.id]: _with_keys(dataset, links) for dataset in datasets},
        [Link(names[link["dataset"]], link["key"], names[link["other"]], link["other_key"]) for link in links],
        vocabularies={names[dataset.id]: dataset.columns.vocabulary() for dataset in datasets},
        progress=progress,
    )
    ids = {name: dataset_id for dataset_id, name in names.items()}
    for entry in [*report["tables"], *report["rules"]]:
        entry["dataset"] = ids[entry["table"]]
    for rule in report["rules"]:
        rule["other_dataset"] = ids[rule["other"]]
    return lambda: report


def _with_keys(dataset: Dataset, links: list[Json]) -> pd.DataFrame:
    ends = [(link["dataset"], link["key"]) for link in links] + [(link["other"], link["other_key"]) for link in links]
    keys = dataset.columns.filter(name__in=[key for dataset_id, key in ends if dataset_id == dataset.id])
    return _checked(Pool.of(dataset).frame(list(dataset.columns.used() | keys)))


def _checked(frame: pd.DataFrame) -> pd.DataFrame:
    """Records that were stored before numbers had a limit may be past it."""
    for name, cells in frame.select_dtypes("number").items():
        check_numbers(str(name), cells.to_numpy())
    return frame
