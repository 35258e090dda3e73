"""A patient, bounded HTTP client for one address."""

import json
import logging
import random
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any, NamedTuple, Self

import anyio
import httpx
from anyio.from_thread import start_blocking_portal
from pydantic import BaseModel, ConfigDict, Field

from mining.deep_web.errors import SourceError

_MAX_REDIRECTS = 5
_LONGEST_PAUSE = 86_400.0  # so that one absurd Retry-After can't shut a source for good
_PASSING_FAULTS = {408, 425, 429, 500, 502, 503, 504}
_NOTHING_FOUND = {204, 404}
_SECONDS_OR_A_MOMENT = 10**9  # X-RateLimit-Reset is either a pause or a time since 1970

# At the level INFO, httpx logs every address, with any key among its parameters.
logging.getLogger("httpx").setLevel(logging.WARNING)

Sleep = Callable[[float], None]


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    requests_per_second: float = Field(default=5, ge=0.001)
    reply_seconds: float = Field(default=30, gt=0, le=300)
    reply_bytes: int = Field(default=10_000_000, gt=0)
    attempts: int = Field(default=6, ge=1, le=20)
    backoff_seconds: float = Field(default=1, ge=0)
    wait_seconds: float = Field(default=300, ge=0)  # the longest Retry-After that is waited out


@dataclass
class Pace:
    """What a client must remember between requests, and a job between its slices."""

    not_before: float = 0  # seconds since 1970
    failures: int = 0  # of the request at hand
    requests: int = 0  # as sent, with repeats and redirects


class Page(NamedTuple):
    body: Any
    headers: httpx.Headers
    found_nothing: bool = False  # as its status says; then it has no body


class _PassingFault(Exception):
    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Client:
    """Sends searches to `url` and nowhere else. No message repeats a parameter, a header or a reply's text."""

    def __init__(
        self, url: str, method: str, headers: Mapping[str, str], limits: Limits, pace: Pace, sleep: Sleep
    ) -> None:
        """`sleep` may raise in place of waiting: a new client with the same `pace` goes on rightly."""
        self._url, self._method, self._limits, self._pace, self._sleep = httpx.URL(url), method, limits, pace, sleep
        self._latest_result: tuple[httpx.URL, Mapping[str, Any]] | None = None  # where a search was sent to see other
        self._stack = ExitStack()
        # Only an event loop can cap a whole exchange: a blocking socket's timeout starts again with every byte.
        self._portal = self._stack.enter_context(start_blocking_portal())
        headers = {"Accept": "application/json", "Accept-Encoding": "gzip", "User-Agent": "agq-survey", **headers}
        client = httpx.AsyncClient(headers=httpx.Headers(headers, "utf-8"), timeout=None)
        self._client = self._stack.enter_context(self._portal.wrap_async_context_manager(client))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def search(self, parameters: Mapping[str, Any], is_empty: Callable[[Page], bool] | None = None) -> Page:
        """Give `is_empty` for a search that is known to have records. An empty page is then a passing fault."""
        limits, pace = self._limits, self._pace
        while True:
            if (pause := pace.not_before - time.time()) > max(limits.wait_seconds, 1 / limits.requests_per_second):
                pace.failures = 0
                raise SourceError(f"The source asks for a pause of {pause:,.0f} s. Go on after that.")
            self._take_turn(self._sleep)
            earlier, pace.failures = pace.failures, 0
            try:
                page = self._attempt(parameters)
                if is_empty and is_empty(page):
                    raise _PassingFault("sends empty pages where it has counted records")
                return page
            except _PassingFault as fault:
                backoff = limits.backoff_seconds * 2**earlier * random.uniform(0.75, 1.25)
                pause = max(fault.retry_after, min(backoff, limits.wait_seconds))
                pace.not_before = max(pace.not_before, time.time() + pause)
                if earlier + 1 >= limits.attempts:
                    raise SourceError(f"The source {fault}, at attempt {earlier + 1} of {limits.attempts}.") from None
                pace.failures = earlier + 1

    def _attempt(self, parameters: Mapping[str, Any]) -> Page:
        if self._method == "GET":
            request = self._client.build_request("GET", self._url.copy_merge_params(parameters))
        else:
            request = self._client.build_request("POST", self._url, json=parameters)
        seconds_left = self._limits.reply_seconds
        for redirects in range(_MAX_REDIRECTS + 1):
            if redirects:
                self._take_turn(time.sleep)
            began = time.monotonic()
            response, body = self._portal.call(self._exchange, request, seconds_left)
            seconds_left -= time.monotonic() - began
            if response.next_request is None:
                return _page(response, body)
            target = response.next_request.url
            if not _stays(request.url, target):
                raise SourceError("The source redirects to another host, which is refused. Declare its new address.")
            request = self._redirected(request, response.status_code, target, parameters)
        raise SourceError(f"The source redirects more than {_MAX_REDIRECTS} times.")

    def _redirected(
        self, request: httpx.Request, status: int, target: httpx.URL, parameters: Mapping[str, Any]
    ) -> httpx.Request:
        """Send the same search to the new address. A browser would drop its terms, and so find every record."""
        if request.method == "POST" and status == HTTPStatus.SEE_OTHER:
            if self._latest_result and self._latest_result[0] == target and self._latest_result[1] != parameters:
                raise SourceError("The source redirects different searches to one address. Declare its new address.")
            self._latest_result = target, parameters
            return self._client.build_request("GET", target)
        body = parameters if request.method == "POST" else None
        return self._client.build_request(request.method, target.copy_merge_params(request.url.params), json=body)

    def _take_turn(self, sleep: Sleep) -> None:
        if (early := self._pace.not_before - time.time()) > 0:
            sleep(early)
        self._pace.not_before = time.time() + 1 / self._limits.requests_per_second
        self._pace.requests += 1

    async def _exchange(self, request: httpx.Request, seconds: float) -> tuple[httpx.Response, bytearray]:
        response = None
        try:
            with anyio.fail_after(seconds):
                response = await self._client.send(request, stream=True)
                return response, await self._body(response) if response.is_success else bytearray()
        except TimeoutError:
            raise _PassingFault(f"took more than {self._limits.reply_seconds:g} s to reply") from None
        except httpx.ConnectError as error:
            raise _PassingFault(f"can't be reached ({error})") from None
        except (httpx.LocalProtocolError, httpx.InvalidURL):
            raise SourceError("A declared header or a redirect holds characters that HTTP doesn't allow.") from None
        except httpx.RequestError:
            raise _PassingFault("broke off or garbled its reply") from None
        finally:
            if response is not None:
                await response.aclose()

    async def _body(self, response: httpx.Response) -> bytearray:
        # One layer of gzip swells a network chunk at most a thousandfold before it is measured.
        if response.headers.get("Content-Encoding", "").lower() not in ("", "identity", "gzip"):
            raise SourceError("The source's reply is compressed in a way that was not asked for.")
        body = bytearray()
        async for chunk in response.aiter_bytes():
            if len(body) + len(chunk) > self._limits.reply_bytes:
                raise SourceError(f"The source's reply has more than {self._limits.reply_bytes:,} bytes, the limit.")
            body += chunk
        return body


def _stays(here: httpx.URL, there: httpx.URL) -> bool:
    upgrade = (here.scheme, here.port, there.scheme, there.port) == ("http", None, "https", None)
    return here.host == there.host and (upgrade or (here.scheme, here.port) == (there.scheme, there.port))


def _page(response: httpx.Response, body: bytearray) -> Page:
    status = response.status_code
    pause = _pause_asked_for(response.headers)
    if status in _PASSING_FAULTS or (status == HTTPStatus.FORBIDDEN and pause is not None):
        raise _PassingFault(f"answered with status {status}", pause or 0)
    if status in _NOTHING_FOUND:
        return Page(None, response.headers, found_nothing=True)
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        raise SourceError(f"The source refused the request with status {status}. Check its credentials.")
    if not response.is_success:
        raise SourceError(
            f"The source answered with status {status}. Check its address and parameters, and declare max_results "
            "if it refuses deep pages."
        )
    try:
        return Page(json.loads(body), response.headers)
    except (ValueError, RecursionError):
        raise SourceError("The source's reply is not JSON.") from None


def _pause_asked_for(headers: httpx.Headers) -> float | None:
    if "Retry-After" in headers:
        return _pause(headers["Retry-After"])
    if headers.get("X-RateLimit-Remaining") != "0":
        return None
    reset = headers.get("X-RateLimit-Reset", "")
    if reset.isdecimal() and float(reset) > _SECONDS_OR_A_MOMENT:
        reset = str(float(reset) - time.time())
    return _pause(reset)


def _pause(retry_after: str) -> float:
    """Return the seconds that a Retry-After header asks for, as a number or until a date."""
    try:
        return min(max(0, float(retry_after)), _LONGEST_PAUSE)
    except ValueError:
        pass
    try:
        moment = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return 0
    return min(max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()), _LONGEST_PAUSE)
