"""What a survey is of: a declared source, or a dataset behind a pretend form."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from django.conf import settings

from learners.rules import Condition, Rule, Vocabulary
from learners.rules.conditions import Mask
from mining.deep_web import Estimate, FrameSource, Source, SurveyError
from mining.deep_web.sources.client import Pace, Sleep
from mining.deep_web.sources.declarations import read_declarations
from mining.deep_web.sources.opening import open_source
from oracle_ui.datasets.models import Dataset
from oracle_ui.datasets.store import Pool
from oracle_ui.surveys.models import Survey

POSITION = ""  # the field of a rehearsal's record that says which one it is; no column has this name


class Declared:
    seconds_between_saves = 0.0

    def __init__(self, survey: Survey) -> None:
        self.survey = survey

    @contextmanager
    def open(self, pace: Pace, sleep: Sleep) -> Iterator[Source]:
        declared = read_declarations(settings.SURVEY_SOURCES).get(self.survey.source)
        if declared is None or declared.form().to_dict() != self.survey.form:
            raise SurveyError("The source is no longer declared with these inputs and outputs. Start a new survey.")
        with open_source(declared, settings.SURVEY_SOURCES.parent, pace, sleep) as source:
            yield source

    def vocabulary(self, estimate: Estimate) -> Vocabulary:
        return estimate.vocabulary

    def truths(self, rules: list[Rule]) -> list[Any]:
        return [None] * len(rules)

    def sample(self, estimate: Estimate) -> pa.Table:
        return estimate.sample_table


class Rehearsal:
    seconds_between_saves = 1.0  # a lost reply costs nothing

    def __init__(self, survey: Survey, dataset: Dataset) -> None:
        self.survey, self.columns = survey, dataset.columns.all()
        self.pool = Pool.of(dataset, end=survey.end_row)

    @cached_property
    def frame(self) -> pd.DataFrame:
        return self.pool.frame(list(self.columns.filter(name__in=self.survey.inputs + self.survey.outputs)))

    def open(self, pace: Pace, sleep: Sleep) -> AbstractContextManager[Source]:
        if any(column.kind != self.survey.form["kinds"].get(column.name, column.kind) for column in self.columns):
            raise SurveyError("A column has changed its kind since this rehearsal began. Start a new one.")
        return nullcontext(FrameSource(self.frame.assign(**{POSITION: self.frame.index})))

    def vocabulary(self, estimate: Estimate) -> Vocabulary:
        return self.columns.vocabulary()

    def truths(self, rules: list[Rule]) -> list[Any]:
        @cache
        def meeting(condition: Condition) -> Mask:
            return Rule((condition,)).matches(self.frame)

        return [float(np.logical_and.reduce(list(map(meeting, rule.conditions))).mean()) for rule in rules]

    def sample(self, estimate: Estimate) -> pa.Table:
        """Return the sampled records whole and as they were typed."""
        positions = estimate.sample[POSITION].astype(int).to_numpy()
        cells = {column.name: self.pool.text(column)[0].take(positions) for column in self.columns}
        return estimate.with_weights(pa.table(cells))


def subject_of(survey: Survey) -> Declared | Rehearsal:
    return Rehearsal(survey, survey.dataset) if survey.dataset else Declared(survey)
