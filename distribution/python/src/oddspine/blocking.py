"""The blocking client. It runs an AsyncClient on a thread of its own, so it works in a notebook too."""

import asyncio
import functools
import os
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, Unpack

from .aio import AsyncClient, Options
from .comparisons import ComparedMarket, Opportunity
from .filters import CompareOptions, Filter, OpportunityOptions
from .live import Live, LiveFindings, LiveQuotes
from .past import Results
from .quotes import Quote
from .view import T, Update

P = ParamSpec("P")
R = TypeVar("R")

_loop_lock = threading.Lock()


@functools.cache
def _start_loop(process: int) -> asyncio.AbstractEventLoop:
    """All clients share one. A process that was forked has lost its parent's thread, and gets another."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=f"oddspine-{process}", daemon=True).start()
    return loop


def _run(call: Coroutine[Any, Any, R]) -> R:
    with _loop_lock:
        loop = _start_loop(os.getpid())
    future = asyncio.run_coroutine_threadsafe(call, loop)
    try:
        return future.result()
    finally:
        future.cancel()  # It is still running only after an interrupt.


class _BlockingLive(Live, Generic[T]):
    """Iterating yields updates until it is closed, and raises if it is refused."""

    def __init__(self, live: Live) -> None:
        self._stream = live._stream
        _run(self._stream.start())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        _run(self._stream.close())

    def __iter__(self) -> Iterator[Update[T]]:
        return self.updates()

    def updates(self, timeout: float | None = None) -> Iterator[Update[T]]:
        """With a timeout, it also ends once none has come for so many seconds."""
        stream = self._stream
        while True:
            with stream.lock:
                stream.lock.wait_for(lambda: stream.view.kept or stream.view.waiting or stream.ended, timeout)
                update = stream.view.next_update()
            if update:
                yield update
            elif stream.error:
                raise stream.error
            else:
                return


class Subscription(_BlockingLive[Quote], LiveQuotes):
    """A live view of the markets that a filter picks. It keeps up whether or not its updates are read."""


class Watch(_BlockingLive[T], LiveFindings[T]):
    """A live view of opportunities, or of compared markets."""


def _blocking(method: Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, R]]) -> Callable[Concatenate["Client", P], R]:
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return _run(method(self._client, *args, **kwargs))

    functools.update_wrapper(call, method)
    return call


class Client:
    """Has the arguments and the calls of an AsyncClient. Any thread may use it."""

    def __init__(self, urls: str | Sequence[str], **options: Unpack[Options]) -> None:
        self._client = AsyncClient(urls, **options)

    close = _blocking(AsyncClient.close)
    market = _blocking(AsyncClient.market)
    markets = _blocking(AsyncClient.markets)
    events = _blocking(AsyncClient.events)
    event = _blocking(AsyncClient.event)
    compare = _blocking(AsyncClient.compare)
    opportunities = _blocking(AsyncClient.opportunities)
    history = _blocking(AsyncClient.history)
    lines = _blocking(AsyncClient.lines)
    check = _blocking(AsyncClient.check)
    results = _blocking(AsyncClient.results)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def subscribe(self, **filter: Unpack[Filter]) -> Subscription:
        """Returns once it holds the current quotes, and from then on reconnects by itself."""
        return Subscription(self._client.subscribe(**filter))

    def watch_opportunities(self, **options: Unpack[OpportunityOptions]) -> Watch[Opportunity]:
        return Watch(self._client.watch_opportunities(**options))

    def watch_comparisons(self, **options: Unpack[CompareOptions]) -> Watch[ComparedMarket]:
        return Watch(self._client.watch_comparisons(**options))

    def follow_results(self, after: str | None = None) -> Iterator[Results]:
        """Yields each page that moves the cursor on, and waits for more. It raises only what trying again cannot mend."""
        pages = self._client.follow_results(after)
        while True:
            yield _run(anext(pages))
