"""The survey's loop: count every cell, then spend the budget in rounds (after Liu and Agrawal, 2011)."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from learners.tables.errors import quoted
from mining.deep_web.allocation import Method, by_priority, head_starts, rows_in_cell, uniformly
from mining.deep_web.attributes import Outputs
from mining.deep_web.errors import BiasWarning, SourceError, SurveyError
from mining.deep_web.estimates import Estimate
from mining.deep_web.form import Form, Source
from mining.deep_web.impurity import hedged_impurities
from mining.deep_web.journal import open_journal
from mining.deep_web.sample import Kind, Record, Reply, Request, Sample, as_record

MAX_BUDGET = 100_000
MAX_COUNT = 10**13
MAX_RUN = 25
_LEAST_ROUND = 30
_RECORDS_TO_A_LONGER_RUN = 50  # runs lengthen slowly, so that an order which is found late has cost little
_REPEATS_TO_A_PROBE = 5
_RECORDS_TO_MISS_AN_OUTPUT = 100


class Survey:
    """A survey in progress. Give it the replies of an earlier run to go on from there."""

    def __init__(
        self,
        form: Form,
        method: str = Method.ACT,
        seed: int = 0,
        replies: Iterable[Reply] = (),
    ) -> None:
        if str(method).lower() not in list(Method):
            raise SurveyError(f"The method must be one of {', '.join(Method)}.")
        if not _is_whole(seed) or seed < 0:
            raise SurveyError("The seed must be a whole number, 0 or more.")
        self.form, self.method, self.seed = form, Method(method.lower()), int(seed)
        self.sample = Sample(form)
        self._head_starts = head_starts(form.size, seed)
        for reply in replies:
            self.sample.add(reply)

    def run(self, source: Source, budget: int, max_run: int = MAX_RUN) -> Iterator[Reply]:
        """Make requests until `budget` records are fetched in all or none is left, and yield each reply."""
        if not _is_whole(budget) or not 1 <= budget <= MAX_BUDGET:
            raise SurveyError(f"The budget must be a whole number of records from 1 to {MAX_BUDGET:,}.")
        if max_run < 1:
            raise SurveyError("A request must be allowed one record or more.")
        for reply in self._requests(source, budget, max_run):
            self.sample.add(reply)
            yield reply
        self._check_outputs()
        self._check_inputs()

    def estimate(self) -> Estimate:
        self._check_inputs()
        return Estimate(self.sample, self.method, self.seed)

    def _plan(self, left: int, max_run: int) -> list[Request]:
        """Return the next round's requests. They keep the order of the allotment, so a round can stop anywhere."""
        sample, reach = self.sample, self.sample.reach()
        random = np.random.default_rng([self.seed, 1, sample.fetches])
        allotted, run = self._allot((reach - sample.sizes).clip(min=0), left, max_run, random)
        turns: dict[int, list[int]] = defaultdict(list)
        for turn, cell in enumerate(allotted):
            turns[cell].append(turn)
        if sample.takes_offset is False:
            return [(cell, 0, len(own)) for cell, own in turns.items()]
        requests: dict[int, Request] = {}
        for cell, own in turns.items():
            taken = 0
            for offset, limit in rows_in_cell(sample.seen[cell], int(reach[cell]), len(own), run, random):
                requests[own[taken]] = cell, offset, limit
                taken += limit
        return [requests[turn] for turn in sorted(requests)]

    def _allot(self, room: NDArray, left: int, max_run: int, random: np.random.Generator) -> tuple[list[int], int]:
        """Return the cell of each record of the next round, and how many may come in one request."""
        sample = self.sample
        stakes, run = sample.counts.astype(float), 1
        if sample.records and sample.takes_offset is not False and not self.method.is_uniform:
            sampled, cells = np.flatnonzero(sample.sizes), np.array(sample.cells)
            tallies = Outputs(self.form, sample.records).tallies(cells, sample.counts)
            if self.method == Method.ACT:
                stakes *= np.sqrt(hedged_impurities(tallies, sampled, self.form.positions, sample.counts))
            order = np.lexsort((np.array(sample.offsets), cells))
            if not any(tally.follows_order(order) for tally in tallies):
                run = max(1, min(max_run, len(cells) // _RECORDS_TO_A_LONGER_RUN))
        # Without offsets a cell can be asked only once. Runs need larger rounds, to have something to join.
        step = left if sample.takes_offset is False else len(sample.records) // (2 if run > 1 else 4)
        records = min(left, max(_LEAST_ROUND, step))
        if self.method.is_uniform:
            return uniformly(room, records, random), run
        return by_priority(stakes, sample.sizes + self._head_starts, room, records), run

    def _requests(self, source: Source, budget: int, max_run: int) -> Iterator[Reply]:
        sample = self.sample
        if not getattr(source, "takes_offset", True):
            sample.takes_offset = False
        if (limit := getattr(source, "max_results", None) or 0) != sample.max_results:
            yield Reply("limit", 0, int(limit), [])
        for cell in range(sample.counted, self.form.size):
            yield Reply("count", cell, _checked_count(source.count(self.form.query(cell))), [])
        if hasattr(source, "wait_for_records"):
            yield from self._recounts(source)
        while (left := budget - sample.spent) > 0:
            if sample.planned:
                cell, offset, limit = sample.planned[0]
                kind: Kind = "top" if sample.takes_offset is False else "fetch"
                yield self._page(source, kind, cell, offset, min(limit, left))
                continue
            self._check_inputs()
            if len(sample.records) >= _RECORDS_TO_MISS_AN_OUTPUT:
                self._check_outputs()
            if sample.takes_offset is None and sample.repeats >= _REPEATS_TO_A_PROBE:
                cell = int(sample.counts.argmax())
                end = 2 * int(sample.counts[cell])
                yield self._page(source, "probe", cell, end, 1)
            elif requests := self._plan(left, max_run):
                yield Reply("plan", 0, 0, [], requests)
            elif reopening := self._reopening(source):
                yield reopening
            else:
                return

    def _recounts(self, source: Source) -> Iterator[Reply]:
        """Count the empty cells a second time, since a source that is out of order often just finds nothing."""
        sample = self.sample
        if sample.latest == "count" and not sample.counts.all():
            if sample.counts.any():
                self._require_records(source)
            yield Reply("doubt", 0, 0, [])
        while sample.to_recount:
            cell = sample.to_recount[0]
            yield Reply("recount", cell, _checked_count(source.count(self.form.query(cell))), [])
        if not sample.counts.any():
            yield Reply("doubt", 0, 0, [])  # for when the survey goes on
            raise SourceError("The source finds nothing for any search. Check its address and the inputs' values.")

    def _page(self, source: Source, kind: Kind, cell: int, offset: int, limit: int) -> Reply:
        """Make the next request toward a page. Each step is a reply, so that a pause between them loses nothing."""
        if self.sample.latest == "empty":
            self._require_records(source)
            return Reply("check", 0, 0, [])
        records = self._fetch(source, cell, offset, limit)
        is_believed = bool(records) or self.sample.latest == "check"
        return Reply(kind if is_believed else "empty", cell, offset, records)

    def _require_records(self, source: Source) -> None:
        largest = int(self.sample.counts.argmax())
        if wait_for_records := getattr(source, "wait_for_records", None):
            wait_for_records(self.form.query(largest))
        elif not self._fetch(source, largest, 0, 1):
            raise SourceError("The source sends empty pages where it has counted records. Go on when it is back.")

    def _reopening(self, source: Source) -> Reply | None:
        """Before empty pages end a survey short of its budget, see whether they still are empty."""
        if (page := self.sample.first_empty_page()) is None:
            return None
        offset, cell = page
        return Reply("reopen", cell, offset, []) if self._fetch(source, cell, offset, 1) else None

    def _fetch(self, source: Source, cell: int, offset: int, limit: int) -> list[Record]:
        records = source.fetch(self.form.query(cell), offset, limit)
        if not isinstance(records, Sequence) or not all(isinstance(record, Mapping) for record in records):
            raise SourceError("The source's records must be a list of objects, each mapping attributes to values.")
        return [as_record(record) for record in records[:limit]]

    def _check_outputs(self) -> None:
        records = self.sample.records
        for name in self.form.outputs:
            if records and not any(name in record for record in records):
                fields = ", ".join(map(quoted, list(records[0])[:30]))
                raise SourceError(f"No record so far has the output {quoted(name)}. The first has: {fields}.")

    def _check_inputs(self) -> None:
        """Notice an input that the source ignores: all its values count alike, and records come with another."""
        sample = self.sample
        counts = sample.counts.reshape(self.form.shape)
        for axis, name in enumerate(self.form.inputs):
            if counts.shape[axis] < 2 or np.ptp(counts, axis=axis).any():
                continue
            asked = self.form.positions[sample.cells, axis].tolist()
            pairs = {(at, record[name]) for at, record in zip(asked, sample.records, strict=True) if name in record}
            # However the source spells its values, one spelling can't answer to two of ours.
            if len(pairs) > len({text for _, text in pairs}):
                raise SourceError(f"The source ignores the input {quoted(name)}: all its values find the same records.")


def _is_whole(number: object) -> bool:
    return isinstance(number, Integral) and not isinstance(number, bool)


def _checked_count(count: Any) -> int:
    if not _is_whole(count) or not 0 <= count <= MAX_COUNT:
        raise SourceError(f"The source gave {quoted(str(count))} as a count, which is not a number of records.")
    return int(count)


def estimate_supports(
    source: Source,
    inputs: Mapping[str, Iterable[Any]],
    outputs: Iterable[str],
    budget: int,
    seed: int = 0,
    *,
    method: str = Method.ACT,
    cuts: Mapping[str, Iterable[float]] | None = None,
    max_run: int = MAX_RUN,
    journal: str | PathLike[str] | None = None,
) -> Estimate:
    """Estimate what is common in a source that can only be searched, from at most `budget` fetched records.

    `inputs` maps each field of the search form to its values (see `bins` for numbers; None is missing), and `outputs`
    lists the other attributes of interest. A numeric output is binned at its `cuts`, or else at its quartiles.
    A request takes up to `max_run` records in a row, and only while the order of results seems unrelated to the
    outputs. With a `journal` file, a second call goes on where the first one stopped.
    """
    survey = Survey(Form(inputs, outputs, cuts), method, seed)
    for _ in journaled(survey, source, budget, max_run, journal):
        pass
    estimate = survey.estimate()
    if estimate.bias_warning:
        warnings.warn(f"{estimate.bias_warning} See biased_cells.", BiasWarning, stacklevel=2)
    return estimate


def journaled(
    survey: Survey, source: Source, budget: int, max_run: int, path: str | PathLike[str] | None, name: str = ""
) -> Iterator[Reply]:
    """Run a new survey from where its journal stops, if it has one, and add each reply to it."""
    if path is None:
        yield from survey.run(source, budget, max_run)
        return
    header = {"source": name, "method": survey.method, "seed": survey.seed}
    with open_journal(path, header | survey.form.to_dict()) as (replies, append):
        for reply in replies:
            survey.sample.add(reply)
        for reply in survey.run(source, budget, max_run):
            append(reply)
            yield reply
