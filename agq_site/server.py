"""The web server: waitress, changed so that no download keeps anybody else waiting.

By itself, waitress has a request's thread wait for a slow client, and it has only a few threads. Here the reply waits
instead, in nameless temporary files, and downloads are worked out in threads of their own.
"""

import threading
import time
from collections.abc import Hashable
from typing import Any
from weakref import WeakValueDictionary

import waitress
from django.db import connections
from django.urls import Resolver404, resolve
from waitress.channel import ClientDisconnected, HTTPChannel
from waitress.server import BaseWSGIServer
from waitress.task import ThreadedTaskDispatcher, WSGITask

from agq_site import environment
from agq_site.wsgi import application
from learners.tables import MAX_BYTES
from oracle_ui.records.downloads import Download

THREADS = 8
MOST_DOWNLOADS = 12  # that are being worked out at once
MOST_DOWNLOADS_ALIKE = 3  # of one kind from one dataset
# These may wait for a job as downloads do, so they are served like them.
WAITING_CALLS = {
    ("GET", "api-sql"),
    ("POST", "api-releases"),
    ("POST", "new-release"),
    ("POST", "api-erase"),
    ("POST", "data"),
}
MOST_UNSENT_BYTES = 10**9  # of all replies together
SMALL_BYTES = 2**20
PAUSED_SECONDS = 10
ABANDONED_SECONDS = 120


def create_server(host: str, port: int) -> Any:
    public = environment.public_url()
    sockets: dict[int, Any] = {}
    server = waitress.create_server(
        application,
        map=sockets,
        _dispatcher=Dispatcher(),
        host=host,
        port=port,
        ident="AGQ",
        url_scheme=public.scheme if public else "http",  # TLS ends at the proxy that AGQ_URL names
        clear_untrusted_proxy_headers=False,  # AGQ's own middleware decides whom to believe
        max_request_body_size=MAX_BYTES + 2**20,
        connection_limit=500,
        channel_timeout=ABANDONED_SECONDS,
        cleanup_interval=1,
        asyncore_use_poll=True,  # with their files, the connections may be more than `select` can number
    )
    for listener in sockets.values():  # a host name may stand for several addresses
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = Channel
    return server


class Dispatcher(ThreadedTaskDispatcher):
    """A download may take long, or wait for a job, so it takes none of the threads that serve everything else."""

    def __init__(self) -> None:
        super().__init__()
        self.set_thread_count(THREADS)
        self.turns = threading.Semaphore(MOST_DOWNLOADS)
        self.turns_by_kind: WeakValueDictionary[Hashable, threading.Semaphore] = WeakValueDictionary()

    def add_task(self, channel: "Channel") -> None:
        kind = _kind_of_download(channel.requests[0])
        if kind is None:
            super().add_task(channel)
            return
        with self.lock:
            turns_alike = self.turns_by_kind.setdefault(kind, threading.Semaphore(MOST_DOWNLOADS_ALIKE))
        threading.Thread(target=self._download, args=[channel, turns_alike], daemon=True).start()

    def _download(self, channel: "Channel", turns_alike: threading.Semaphore) -> None:
        with turns_alike, self.turns:
            try:
                channel.service()
            finally:
                connections.close_all()


def _kind_of_download(request: Any) -> Hashable:
    if request.error:  # it has no address
        return None
    try:
        match = resolve(request.path)
    except Resolver404:
        return None
    is_download = issubclass(getattr(match.func, "view_class", object), Download)
    if is_download or (request.command, match.url_name) in WAITING_CALLS:
        return match.url_name, match.kwargs.get("dataset_id")
    return None


class Task(WSGITask):
    def execute(self) -> None:
        try:
            super().execute()
        except ConnectionAbortedError as error:  # a view breaks its reply off on purpose, which is no fault to log
            raise ClientDisconnected from error


class Channel(HTTPChannel):
    """One client's connection."""

    task_class = Task

    def readable(self) -> bool:
        # Waitress closes a connection when it can next write to it, which for a paused download is never.
        if self.will_close and self.total_outbufs_len:
            self.handle_close()
        return super().readable()

    def writable(self) -> bool:
        return self.socket is not None and super().writable()

    def _flush_outbufs_below_high_watermark(self) -> None:
        """Waitress calls this before it adds to a reply. Wait only if too much is unsent though nobody has paused."""
        while self.connected and not self._make_room() and self.total_outbufs_len > SMALL_BYTES:
            with self.outbuf_lock:
                self.outbuf_lock.wait(0.1)

    def _make_room(self) -> bool:
        """End paused downloads, the longest paused first, until what is unsent is within its limit."""
        channels = [channel for channel in list(self.server.active_channels.values()) if not channel.will_close]
        unsent = sum(channel.total_outbufs_len for channel in channels)
        if unsent <= MOST_UNSENT_BYTES:
            return True
        for channel in sorted(channels, key=lambda channel: channel.last_activity):
            is_paused = channel.total_outbufs_len > SMALL_BYTES and channel.last_activity < time.time() - PAUSED_SECONDS
            if is_paused and unsent > MOST_UNSENT_BYTES:
                unsent -= channel.total_outbufs_len
                channel.will_close = True
                self.server.pull_trigger()
        return unsent <= MOST_UNSENT_BYTES
