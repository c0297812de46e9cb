"""Keeps a view up to date through one connection after another."""

import asyncio
import ssl
import threading
from collections.abc import Awaitable, Callable
from typing import Generic, TypeAlias, TypeVar

import msgspec

from .clock import Instant
from .errors import OddspineError, Unavailable
from .gateways import Gateways
from .refresher import TICK_MS, Refresher
from .retry import Retry
from .view import Message, View
from .websocket import Socket

Dial: TypeAlias = Callable[[str, str, ssl.SSLContext | None], Awaitable[Socket]]
V = TypeVar("V", bound=View)  # type: ignore[type-arg]

# So many updates, besides one for each market, may wait for a reader of every revision.
_MAX_REVISIONS = 1 << 16


class Stream(Generic[V]):
    """Any thread may read its view while it holds the lock. All else is for the event loop."""

    def __init__(self, gateways: Gateways, dial: Dial, path: str, request: Message, view: V) -> None:
        self.gateways = gateways
        self.view = view
        self.lock = threading.Condition(threading.Lock())
        """It is notified, and moved is set, when updates come or the stream ends."""
        self.moved = asyncio.Event()
        self.ended = False
        self.error: Exception | None = None
        self._dial = dial
        self._path = path
        self._request = request
        self._retry = Retry(len(gateways.urls), gateways.preferred, gateways.tokens.renewable)
        self._started = False
        self._live_since: float | None = None
        self._task: asyncio.Task[None] | None = None
        self._expiry: asyncio.TimerHandle | None = None

    async def start(self) -> None:
        """Returns once the view is live, or raises if no gateway gives it at the first try."""
        self._task = self._task or asyncio.create_task(self._run())
        try:
            while not self._started and not self.ended:
                self.moved.clear()
                await self.moved.wait()
        except asyncio.CancelledError:
            await self.close()
            raise
        if self.error:
            raise self.error

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _run(self) -> None:
        try:
            while True:
                await self._wait_after(await self._connect())
        except Exception as error:
            self.error = error
        finally:
            with self.lock:
                self._disconnect(self.error)
                self.ended = True

    def _disconnect(self, cause: Exception | None) -> None:
        self.view.disconnect(cause)
        self._review_feeds()
        self._notify()

    def _notify(self) -> None:
        self.lock.notify_all()
        self.moved.set()

    async def _wait_after(self, cause: OddspineError) -> None:
        """Raises the cause if there is no point in going on."""
        retry = self._retry
        now = self.gateways.now().steady
        if self._live_since is not None:
            retry.was_live(now - self._live_since)
            self._live_since = None
        if retry.gives_up(cause):
            raise cause
        pause = retry.move_on(cause, now)
        if not self._started and retry.tried_all and not retry.refused_token:
            raise cause
        with self.lock:
            self._disconnect(cause)
            if not retry.keeps_cursor:
                self.view.cursor = ""
        await asyncio.sleep(pause / 1000)
        while self._backlog() > _MAX_REVISIONS // 2:  # noqa: ASYNC110 - The reader may be another thread.
            await asyncio.sleep(TICK_MS / 1000)

    def _backlog(self) -> int:
        return len(self.view.kept or ()) - len(self.view)

    async def _connect(self) -> OddspineError:
        """Follows one gateway, and returns why that ended."""
        refresher = Refresher(self.gateways, "")
        try:
            refresher.token = await self.gateways.tokens.get()
            socket = await self._dial(self.gateways.urls[self._retry.gateway] + self._path, refresher.token, self.gateways.tls)
            await self._follow(socket, refresher)
        except OddspineError as cause:
            self.gateways.tokens.discard_if_refused(refresher.token, cause)
            return cause
        return Unavailable("the connection has ended")

    async def _follow(self, socket: Socket, refresher: Refresher) -> None:
        self.view.link.heard = self.gateways.now()
        # A slow token function must delay no expiry, so each of these runs by itself.
        tasks = [
            asyncio.create_task(job) for job in (self._read(socket, refresher), self._watch(), self._refresh(socket, refresher))
        ]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            socket.abort()
            for task in tasks:
                task.cancel()
            outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        for outcome in outcomes:
            if isinstance(outcome, Exception):
                raise outcome

    async def _watch(self) -> None:
        while True:
            now = self.gateways.now()
            if fault := self.view.link.fault(now):
                raise Unavailable(fault)
            await asyncio.sleep(min(TICK_MS, self.view.link.time_left(now) + 1) / 1000)

    async def _refresh(self, socket: Socket, refresher: Refresher) -> None:
        while True:
            await asyncio.sleep(refresher.pause() / 1000)
            if request := await refresher.request_if_due():
                await socket.send(msgspec.json.encode(request))

    async def _read(self, socket: Socket, refresher: Refresher) -> None:
        """It never waits for the reader of updates, or old prices would sit in the socket and pass for new."""
        try:
            await socket.send(msgspec.json.encode(self._request | {"cursor": self.view.cursor}))
            while True:
                self._take(await socket.receive(), refresher)
        finally:
            # No reader may find the view usable between here and the disconnection.
            self.view.link.clock = None

    def _take(self, frame: bytes, refresher: Refresher) -> None:
        view = self.view
        now = self.gateways.now()
        beats = view.beats

        def apply_other(message: Message) -> None:
            if not refresher.observe(message):
                view.apply_control(message, now)

        with self.lock:
            try:
                self._apply(frame, now, apply_other)
            except Exception:
                view.link.clock = None
                raise
            if view.beats != beats:
                self._note_heartbeat(now.steady)
            self._notify()

    def _apply(self, frame: bytes, now: Instant, apply_other: Callable[[Message], None]) -> None:
        link = self.view.link
        if fault := link.fault(now):
            raise Unavailable(fault)
        link.heard = now
        try:
            self.view.apply(frame, apply_other)
        except (msgspec.DecodeError, LookupError, TypeError) as error:
            self.view.cursor = ""  # It might come to cover what is missing.
            raise Unavailable(f"unreadable frame: {error!r}") from error
        if self._backlog() > _MAX_REVISIONS:
            raise Unavailable(f"revisions were lost: more than {_MAX_REVISIONS} updates wait to be read")

    def _note_heartbeat(self, steady: float) -> None:
        if self._live_since is None:
            self._live_since = steady
            self._started = True
            self.gateways.preferred = self._retry.gateway
        self._review_feeds()

    def _review_feeds(self) -> None:
        if self._expiry:
            self._expiry.cancel()
        left = self.view.review_feeds(self.gateways.now())
        if left is not None:
            self._expiry = asyncio.get_running_loop().call_later(max(left, 1) / 1000, self._expire)

    def _expire(self) -> None:
        with self.lock:
            self._review_feeds()
            self._notify()
