"""The survey job. A survey mostly waits for its source, so it runs in slices between which others get the queue."""

import json
import math
import time
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mining import deep_web
from mining.deep_web import Form, Itemset, Reply, SurveyError
from mining.deep_web.reports import report_of
from mining.deep_web.sources.client import Pace
from oracle_ui.errors import REFUSALS
from oracle_ui.jobs.models import Job, State, Superseded
from oracle_ui.jobs.services import enqueue
from oracle_ui.surveys.job_kinds import SURVEY
from oracle_ui.surveys.models import Survey, SurveyStatus
from oracle_ui.surveys.subjects import subject_of

SLICE_SECONDS = 2.0
LONGEST_SLEEP = 2.0  # a longer pause is spent in the queue
MOST_ITEMSETS, MOST_ITEMSETS_WHILE_RUNNING = 1000, 50
HIGHER_SUPPORTS = (0.05, 0.1, 0.25, 0.5)
MOST_BIASED_CELLS = 200
FIRST_MARGIN_AT, MARGIN_GROWTH = 20, 1.4
FAULTS = (SurveyError, *REFUSALS)


class _Paused(Exception):
    pass


def run_slice(job: Job) -> None:
    if survey := Survey.objects.running().filter(id=job.target).first():
        _Slice(job, survey).run()


def abandon(survey_id: int, error: str) -> None:
    Survey.objects.running().filter(id=survey_id).update(status=SurveyStatus.FAILED, error=error)


class _Slice:
    def __init__(self, job: Job, survey: Survey) -> None:
        began = time.monotonic()
        self.job, self.survey, self.subject, self.pace = job, survey, subject_of(survey), Pace(**survey.pace)
        batches = survey.batches.order_by("id").values_list("replies", flat=True)
        replies = (Reply(*reply) for batch in batches for reply in json.loads(batch))
        self.state = deep_web.Survey(Form.from_dict(survey.form), survey.method, survey.seed, replies)
        self.unsaved: list[Reply] = []
        # The longer it takes to load a survey, the longer its slices.
        self.seconds = max(SLICE_SECONDS, 10 * (time.monotonic() - began))
        self.ends = math.inf
        self.requests_before = self.pace.requests

    def run(self) -> None:
        error, written = "", {}
        try:
            status = SurveyStatus.STOPPED if self.survey.stop_wanted else self._fetch()
        except _Paused:
            status = SurveyStatus.RUNNING
        except FAULTS as fault:
            status, error = SurveyStatus.FAILED, str(fault)
        try:
            if self.state.sample.records or status == SurveyStatus.FINISHED:
                written = self._write_up(final=status != SurveyStatus.RUNNING)
        except FAULTS as fault:
            status, error = SurveyStatus.FAILED, error or str(fault)
            written = {"findings": Survey().findings, "sample": None}  # earlier ones rest on the same replies
        with self.job.step(self.survey.progress):
            self._save(status=status, error=error, **written)
            if status == SurveyStatus.RUNNING:
                self._come_back()

    def _fetch(self) -> SurveyStatus:
        with self.subject.open(self.pace, self._sleep) as source:
            saved = time.monotonic()
            self.ends = saved + self.seconds
            for reply in self.state.run(source, self.survey.budget):
                self.unsaved.append(reply)
                if time.monotonic() - saved >= self.subject.seconds_between_saves:
                    with self.job.step(self.survey.progress):
                        self._save()
                    saved = time.monotonic()
                last = self.survey.margins[-1][0] if self.survey.margins else 0
                if self.state.sample.records and self.state.sample.spent >= max(FIRST_MARGIN_AT, MARGIN_GROWTH * last):
                    self._note_margin(self.state.estimate())
                if time.monotonic() >= self.ends:
                    return SurveyStatus.RUNNING
        return SurveyStatus.FINISHED

    def _sleep(self, seconds: float) -> None:
        """The slice also ends between the attempts of one request, which may each have hung."""
        has_hung = self.pace.failures and self.pace.requests > self.requests_before and time.monotonic() >= self.ends
        if seconds > LONGEST_SLEEP or has_hung:
            raise _Paused
        time.sleep(seconds)

    def _note_margin(self, estimate: deep_web.Estimate) -> None:
        earlier = [pair for pair in self.survey.margins if pair[0] < estimate.fetched]
        self.survey.margins = [*earlier, [estimate.fetched, estimate.margin]]

    def _write_up(self, *, final: bool) -> dict[str, Any]:
        estimate = self.state.estimate()
        itemsets, note = _commonest(estimate, self.survey.min_support, None if final else 3)
        most = MOST_ITEMSETS if final else MOST_ITEMSETS_WHILE_RUNNING
        if final and len(itemsets) > most:
            note = f"{note} These are the commonest {most:,} of {len(itemsets):,}.".strip()
        kept = itemsets[:most]
        findings = report_of(estimate, kept, self.subject.vocabulary(estimate), MOST_BIASED_CELLS)
        for itemset, truth in zip(findings["itemsets"], self.subject.truths([one.rule for one in kept]), strict=True):
            itemset["truth"] = truth
        findings |= {"margin": estimate.margin, "note": note}
        if not final:
            return {"findings": findings}
        self._note_margin(estimate)
        sink = pa.BufferOutputStream()
        pq.write_table(self.subject.sample(estimate), sink, compression="zstd")
        return {"findings": findings, "sample": sink.getvalue().to_pybytes()}

    def _save(self, **fields: Any) -> None:
        sample = self.state.sample
        fields |= {"count_requests": sample.counted, "fetch_requests": sample.fetches, "fetched": sample.spent}
        if not Survey.objects.filter(id=self.survey.id).update(
            pace=asdict(self.pace), margins=self.survey.margins, **fields
        ):
            raise Superseded
        if self.unsaved:
            self.survey.batches.create(replies=json.dumps(self.unsaved))
            self.unsaved = []

    def _come_back(self) -> None:
        enqueue(SURVEY, self.survey.dataset_id, self.survey.id)
        pausing = self.pace.not_before - time.time() > LONGEST_SLEEP
        if pausing and Survey.objects.filter(id=self.survey.id, stop_wanted=False).exists():
            due = datetime.fromtimestamp(self.pace.not_before, UTC)
            self.job.alike().filter(state=State.QUEUED).update(due=due)


def _commonest(estimate: deep_web.Estimate, support: float, length: int | None) -> tuple[list[Itemset], str]:
    """Return the frequent itemsets or, where they are too many to work out, a part of them and a note on which."""
    for least in (support, *(higher for higher in HIGHER_SUPPORTS if higher > support)):
        with suppress(SurveyError):
            note = "" if least == support else f"They are too many to work out, so the search stops at {least:.0%}."
            return estimate.frequent_itemsets(least, length), note
    note = "Only single values and pairs are listed: longer combinations are too many."
    return estimate.frequent_itemsets(support, 2), note
