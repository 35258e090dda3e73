"""An HTTP search endpoint that answers in JSON, as a source."""

from decimal import Decimal
from itertools import count
from typing import Any

from cachetools import LRUCache

from learners.rules import Condition, Missing, Range, Values
from learners.tables.errors import quoted
from mining.deep_web.errors import SourceError
from mining.deep_web.form import Query, rule_of
from mining.deep_web.sources.client import Client, Page
from mining.deep_web.sources.declarations import HttpDeclaration, Parameters, expanded

_PAGES_KEPT = 200


class HttpSource:
    def __init__(self, declaration: HttpDeclaration, client: Client) -> None:
        self._client, self._declared, self._paging = client, declaration, declaration.paging
        self.takes_offset = bool(self._paging.offset or self._paging.page)
        self.max_results = declaration.max_results
        fixed = declaration.parameters
        self._fixed = {name: expanded(value) if isinstance(value, str) else value for name, value in fixed.items()}
        self._pages: LRUCache[tuple[object, int], list[Any]] = LRUCache(_PAGES_KEPT)

    def count(self, query: Query) -> int:
        # Many endpoints take a limit of 0 for "no limit".
        page = self._client.search(self._parameters(query) | self._limit(1))
        if page.found_nothing:
            return 0
        declared = self._declared
        found = page.headers.get(declared.count_header) if declared.count_header else _at(page.body, declared.count)
        if isinstance(found, bool) or not (text := str(found).removesuffix(".0")).isdecimal() or len(text) > 18:
            raise SourceError(f"The reply has no whole number at {quoted(declared.count or declared.count_header)}.")
        return int(text)

    def fetch(self, query: Query, offset: int, limit: int) -> list[Any]:
        paging, parameters = self._paging, self._parameters(query)
        if not self.takes_offset:
            return self._records(parameters | self._limit(min(offset + limit, paging.max_limit)))[offset:][:limit]
        limit = min(limit, paging.max_limit)
        if paging.offset:
            return self._records(parameters | {paging.offset: offset} | self._limit(limit))[:limit]
        size = paging.page_size or self._size_of_page_holding(offset, limit)
        number, start = divmod(offset, size)
        parameters |= {paging.page: number + (paging.first_page or 0)} | self._limit(size)
        if not paging.page_size:
            return self._records(parameters)[start : start + limit]
        key = (rule_of(query), number)
        if len(self._pages.get(key, ())) <= start:  # an empty page may have been a passing fault
            self._pages[key] = self._records(parameters)
        return self._pages[key][start : start + limit]

    def wait_for_records(self, query: Query) -> None:
        """Return once a search that is known to have records shows one."""
        self._client.search(self._parameters(query) | self._limit(1), is_empty=lambda page: not self._records_of(page))

    def _size_of_page_holding(self, offset: int, limit: int) -> int:
        fits = (size for size in count(limit) if offset % size + limit <= size or size == self._paging.max_limit)
        return next(fits)

    def _records(self, parameters: Parameters) -> list[Any]:
        return self._records_of(self._client.search(parameters))

    def _records_of(self, page: Page) -> list[Any]:
        records = [] if page.found_nothing else _at(page.body, self._declared.records)
        if not isinstance(records, list):
            raise SourceError(f"The reply has no list of records at {quoted(self._declared.records)}.")
        return records

    def _limit(self, records: int) -> Parameters:
        return {self._paging.limit: records} if self._paging.limit else {}

    def _parameters(self, query: Query) -> Parameters:
        parameters = dict(self._fixed)
        for condition in rule_of(query).conditions:
            parameters |= self._sent_for(condition)
        return parameters

    def _sent_for(self, condition: Condition) -> Parameters:
        field = self._declared.inputs.get(condition.column)
        match condition:
            case Values(values=(value,)) if field:
                return {field.parameter or condition.column: value}
            case Missing() if field and isinstance(field.missing, dict):
                return field.missing
            case Range(gte=None, lt=None) if field and field.cuts:
                # A bin is over its lower cut and up to its upper one, whichever way the form puts its bounds.
                ends = [(field.gt, condition.gt, 0), (field.gte, condition.gt, field.step)]
                ends += [(field.lte, condition.lte, 0), (field.lt, condition.lte, field.step)]
                return {name: _sum(cut, step) for name, cut, step in ends if name and cut is not None}
        raise SourceError(f"The source declares no way to search {quoted(condition.column)} for that.")


def _sum(cut: object, step: float) -> float:
    total = Decimal(str(cut)) + Decimal(str(step))  # 0.2 + 0.1 must be sent as 0.3
    return int(total) if total == int(total) else float(total)


def _at(body: Any, path: str) -> Any:
    """Follow a path such as `hits.total` into a reply. An empty path is the reply itself."""
    for key in filter(None, path.split(".")):
        if isinstance(body, list) and key.isdecimal() and int(key) < len(body):
            body = body[int(key)]
        else:
            body = body.get(key) if isinstance(body, dict) else None
    return body
