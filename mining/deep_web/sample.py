"""What a source has told us so far. A sample follows from its replies alone, so storing them is enough to resume."""

import json
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mining.deep_web.form import Form, is_missing

Record = dict[str, str]
Request = tuple[int, int, int]  # cell, offset and limit
Kind = Literal["count", "fetch", "top", "probe", "limit", "plan", "empty", "check", "doubt", "recount", "reopen"]
_EMPTY_REPLIES_TO_A_WINDOW = 3


class Reply(NamedTuple):
    """One answered request.

    A `count` gives the cell's size as `number`. A `fetch` gives records from offset `number`, and a `top` the first
    records of a source that takes no offset. A `probe` asks past the cell's end, to learn whether offsets count.
    Two kinds took no request. A `limit` notes the `max_results` that the source declares, or 0 for none. A `plan`
    lists a round's `requests`, so that an interruption changes nothing about which records come.

    The other kinds keep a passing fault from being taken for the truth. An `empty` page is believed only if it comes
    again after a `check` that the source shows records at all. After a `doubt`, which took no request, each cell
    without records gets a `recount`. A `reopen` found a record where a page had been empty.
    """

    kind: Kind
    cell: int
    number: int
    records: list[Record]
    requests: Sequence[Request] = ()


class Sample:
    def __init__(self, form: Form) -> None:
        self.form = form
        self.counts = np.zeros(form.size, np.int64)
        self.counted = 0  # cells are counted in order
        self.to_recount: deque[int] = deque()
        self.latest: Kind | None = None
        self.fetches = 0
        self.spent = 0
        self.max_results = 0
        self.takes_offset: bool | None = None  # until the replies show it
        self._forget_records()

    def _forget_records(self) -> None:
        self.records: list[Record] = []
        # One entry a record: its cell, its offset there, and the request that brought it.
        self.cells: list[int] = []
        self.offsets: list[int] = []
        self.runs: list[int] = []
        self.sizes = np.zeros(self.form.size, np.int64)
        self.repeats = 0  # replies that began with the same record as their cell's first
        self._first: dict[int, Record] = {}
        self.planned: deque[Request] = deque()
        self.seen: dict[int, list[int]] = defaultdict(list)
        self._ends = self.counts.copy()
        self._highest = -1
        self._empty: list[tuple[int, int]] = []  # offset and cell
        self._reopened: set[tuple[int, int]] = set()

    def add(self, reply: Reply) -> None:
        kind, cell, number, records, requests = reply
        if kind == "limit":
            self.max_results = number
            self._drop_the_unreachable()
            return
        self.latest = kind
        if kind == "plan":
            self.planned = deque(requests)
        elif kind == "doubt":
            self.to_recount = deque(np.flatnonzero(self.counts == 0).tolist())
        elif kind == "count":
            self.counts[cell] = self._ends[cell] = number
            self.counted += 1
        elif kind == "recount":
            self.counts[cell] = self._ends[cell] = number
            self.to_recount.popleft()
        elif kind == "reopen":
            self.fetches += 1
            self._reopen(cell, number)
        elif kind in ("empty", "check"):
            self.fetches += 1
        else:
            self._add_page(kind, cell, number, records)

    def first_empty_page(self) -> tuple[int, int] | None:
        """Return the offset and cell of the empty page that is least likely to be the true end of the results."""
        return min(set(self._empty) - self._reopened, default=None)

    def _reopen(self, cell: int, offset: int) -> None:
        self._reopened.add((offset, cell))
        closed = [cell for _, cell in self._empty]
        self._ends[closed] = self.counts[closed]
        self._empty = []

    def _add_page(self, kind: Kind, cell: int, number: int, records: list[Record]) -> None:
        self.fetches += 1
        self.spent += len(records)
        if kind == "probe":
            self.takes_offset = not records
            if records:
                self._forget_records()
            return
        *_, limit = self.planned.popleft()
        if kind == "fetch" and 0 < len(records) < limit:  # the page ended there
            self.planned.appendleft((cell, number + len(records), limit - len(records)))
        if kind == "top":
            self.takes_offset = False
            self._ends[cell] = len(records)
            if not records:
                self._empty.append((0, cell))
        elif not records:
            self._ends[cell] = min(self._ends[cell], number)
            self._empty.append((number, cell))
            self._drop_the_unreachable()
        elif cell not in self._first:
            self._first[cell] = records[0]
        elif self._first[cell] == records[0]:
            self.repeats += 1
        else:
            self.takes_offset = True
        self._keep(cell, number, records)

    def _keep(self, cell: int, start: int, records: list[Record]) -> None:
        for offset, record in enumerate(records, start):
            self.records.append(record)
            self.cells.append(cell)
            self.offsets.append(offset)
            self.runs.append(self.fetches)
            self.seen[cell].append(offset)
            self._highest = max(self._highest, offset)
        self.sizes[cell] += len(records)

    def reach(self) -> NDArray[np.int64]:
        """Return how many of each cell's records can be fetched, as far as is known."""
        limits = [limit for limit in (self.max_results, self._window()) if limit]
        return np.minimum(self._ends, min(limits)) if limits else self._ends.copy()

    def _window(self) -> int | None:
        """Return the offset at which results seem to stop in every cell. One cell's stale count doesn't show that."""
        beyond = [(offset, cell) for offset, cell in self._empty if offset > self._highest >= 0]
        shown = len(beyond) >= _EMPTY_REPLIES_TO_A_WINDOW and len({cell for _, cell in beyond}) > 1
        return min(beyond)[0] if shown else None

    def _drop_the_unreachable(self) -> None:
        reach = self.reach().tolist()
        reachable = (request for request in self.planned if request[1] < reach[request[0]])
        self.planned = deque((cell, offset, min(limit, reach[cell] - offset)) for cell, offset, limit in reachable)


def as_record(fields: Mapping[str, Any], prefix: str = "") -> Record:
    """Return a record's fields as text. `{"a": {"b": 1}}` gives the field `a.b`, as in a JSON file."""
    record: Record = {}
    for name, value in fields.items():
        if isinstance(value, dict):
            record |= as_record(value, f"{prefix}{name}.")
        else:
            record[prefix + _storable(str(name))] = as_text(value)
    return record


def as_text(value: object) -> str:
    if isinstance(value, str):
        return _storable(value)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, list):
        return _storable(json.dumps(value, ensure_ascii=False, default=str))
    return "" if is_missing(value) else str(value).removesuffix(".0")


def _storable(text: str) -> str:
    """Replace what JSON can carry but UTF-8 and PostgreSQL can't: half a surrogate pair, and NUL."""
    return (text if text.isascii() else text.encode(errors="replace").decode()).replace("\0", "\ufffd")
