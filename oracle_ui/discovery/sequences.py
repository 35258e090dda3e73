"""Searching a dataset's texts for patterns, and browsing the records that a search marked."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa

from learners.tables import ColumnFormat, Kind, typed_frame
from mining.patterns import Search, pattern_report
from oracle_ui.datasets.models import Column, Dataset
from oracle_ui.datasets.store import Pool, Rows
from oracle_ui.discovery.analyses import Json, column_named
from oracle_ui.discovery.models import Analysis, Marks
from oracle_ui.errors import InvalidInput

RECORDS_SHOWN = 50


def search_of(settings: Json) -> Search:
    options = {name: value for name, value in settings.items() if name not in ("column", "patterns")}
    return Search(tuple(settings["patterns"]), **options)


def texts_of(text: pa.Table, column: Column) -> pd.Series:
    """Return a column's cells as they were typed, whatever its kind."""
    as_text = ColumnFormat(column.name, Kind.TEXT, missing_codes=column.format.missing_codes)
    return typed_frame(text, [as_text])[column.name]


def search(analysis: Analysis, progress: Callable[[float], None]) -> Callable[[], Json]:
    dataset, wanted = analysis.member.dataset, search_of(analysis.settings)
    pool, column = Pool.of(dataset), column_named(dataset, analysis.settings["column"])
    cells = texts_of(pool.text(column), column)
    counts = wanted.count(cells, progress)
    clusters = wanted.cluster(counts)
    report = pattern_report(cells, wanted, counts, clusters, top=RECORDS_SHOWN)
    for record in report["records"]:
        record["row"] = int(pool.rows[record["row"]])
    marks = np.zeros(dataset.next_row, np.uint8)
    marks[pool.rows] = Marks.FLAGGED * wanted.flags(counts) + (0 if clusters is None else clusters)

    def finish() -> Json:
        Marks.objects.create(analysis=analysis, array=marks.tobytes())
        return report

    return finish


def marked_rows(dataset: Dataset, which: str) -> tuple[str, Rows]:
    """Return the records that search 7 flagged, for "7", or those of its second cluster, for "7-2"."""
    named = re.fullmatch(r"([0-9]{1,15})(?:-([1-9][0-9]?))?", which)
    stored = named and Marks.objects.filter(analysis=int(named[1]), analysis__member__dataset=dataset).first()
    if not named or not stored:
        raise InvalidInput("That pattern search has been replaced. Run it again on the Sequences page.")
    marks = np.frombuffer(bytes(stored.array), np.uint8)
    if named[2]:
        return f"Cluster {named[2]} by pattern counts", np.flatnonzero(marks % Marks.FLAGGED == int(named[2]))
    return "Flagged by a pattern search", np.flatnonzero(marks >= Marks.FLAGGED)
