"""The client for asyncio."""

import asyncio
import logging
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any, Generic, Literal, Self, TypedDict, Unpack
from urllib.parse import quote, urlencode

from . import websocket
from .comparisons import ComparedMarket, Comparison, EventSummary, Opportunity
from .errors import OddspineError, Refusal, Unavailable, is_permanent
from .filters import CompareOptions, Filter, ListFilter, Names, OpportunityOptions, Settings, as_query, as_request
from .findingview import FindingView
from .gateways import PAGE_LIMIT, STREAM_PATH, Gateways, parse_urls
from .live import Live, LiveFindings, LiveQuotes
from .past import History, MainLine, Results
from .prices import Format, Price, convert, write_number
from .quotes import Quote, Verdict
from .quoteview import QuoteView
from .stream import Dial, Stream, V
from .tokens import Token, Tokens
from .view import T, Update

_CHECK_TIMEOUT_S = 3
# A check that waits has the longest bet delay on top.
_WAITING_CHECK_TIMEOUT_S = 70
_RESULTS_PAUSE_S = 0.5

_log = logging.getLogger("oddspine")


class _AsyncLive(Live, Generic[T]):
    """It starts when it is awaited or entered. Iterating yields updates until it is closed, and raises if it is refused."""

    def __init__(self, stream: Stream[Any]) -> None:
        self._stream = stream

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        await self._stream.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._stream.close()

    async def __aiter__(self) -> AsyncIterator[Update[T]]:
        stream = self._stream
        if not stream.ended:
            await stream.start()
        while True:
            with stream.lock:
                update = stream.view.next_update()
            if update:
                yield update
            elif stream.error:
                raise stream.error
            elif stream.ended:
                return
            else:
                stream.moved.clear()
                await stream.moved.wait()


class AsyncSubscription(_AsyncLive[Quote], LiveQuotes):
    """A live view of the markets that a filter picks. It keeps up whether or not its updates are read."""


class AsyncWatch(_AsyncLive[T], LiveFindings[T]):
    """A live view of opportunities, or of compared markets."""


class Options(TypedDict, total=False):
    token: Token
    format: Format
    """How prices are written. The default is decimal."""
    depth: int | Literal["all"]
    interval_ms: int
    """Lets a change wait for newer ones to replace it. A suspension never waits."""
    every_revision: bool
    """Has a subscription yield each revision from a sync to the next disconnection. Otherwise a slow reader gets the newest."""
    tls: ssl.SSLContext


class AsyncClient:
    """Calls the gateways of one service, in order. Making one does no I/O."""

    def __init__(self, urls: str | Sequence[str], **options: Unpack[Options]) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unknown option {min(unknown)!r}: use {', '.join(Options.__annotations__)}")
        self._gateways = Gateways(parse_urls(urls), Tokens(options.get("token")), options.get("tls"))
        self._dial: Dial = websocket.dial
        self._format = options.get("format", "decimal")
        self._every_revision = options.get("every_revision", False)
        self._view = as_query({"format": self._format, "depth": options.get("depth")})
        self._pace = as_query({"interval_ms": options.get("interval_ms"), "conflate": "false" if self._every_revision else None})
        self._streams: list[Stream[Any]] = []

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Closes its subscriptions and watches too."""
        for stream in self._streams:
            await stream.close()
        await self._gateways.close()

    def _new_stream(self, name: str, options: Mapping[str, Any], view: V) -> Stream[V]:
        path = f"{STREAM_PATH}?{urlencode(self._view | self._pace)}"
        stream = Stream(self._gateways, self._dial, path, as_request(name, options), view)
        self._streams = [*(other for other in self._streams if not other.ended), stream]
        return stream

    def subscribe(self, **filter: Unpack[Filter]) -> AsyncSubscription:
        """Once awaited or entered, it holds the current quotes, and from then on reconnects by itself."""
        return AsyncSubscription(self._new_stream("quotes", filter, QuoteView(self._every_revision)))

    def watch_opportunities(self, **options: Unpack[OpportunityOptions]) -> AsyncWatch[Opportunity]:
        return AsyncWatch(self._new_stream("opportunities", options, FindingView(Opportunity)))

    def watch_comparisons(self, **options: Unpack[CompareOptions]) -> AsyncWatch[ComparedMarket]:
        return AsyncWatch(self._new_stream("compare", options, FindingView(ComparedMarket)))

    async def _list(self, path: str, query: Mapping[str, Any], key: str, model: type[T]) -> list[T]:
        return [convert(entry, model) async for page in self._gateways.pages(path, as_query(query), key) for entry in page[key]]

    async def market(self, id: str) -> Quote:
        """Fetches one quote, or raises NotFound."""
        return convert(await self._gateways.call(f"/v1/markets/{_escape(id)}", self._view), Quote)

    async def markets(self, **filter: Unpack[ListFilter]) -> list[Quote]:
        """Fetches quotes, in order of ID."""
        return await self._list("/v1/markets", {**self._view, **filter}, "markets", Quote)

    async def events(
        self,
        search: str | None = None,
        *,
        feeds: Names | None = None,
        sports: Names | None = None,
        leagues: Names | None = None,
        in_play: bool | None = None,
    ) -> list[EventSummary]:
        query = {"q": search, "feeds": feeds, "sports": sports, "leagues": leagues, "in_play": in_play}
        return await self._list("/v1/events", query, "events", EventSummary)

    async def event(self, id: str, **settings: Unpack[Settings]) -> Comparison:
        """Fetches one event with its sources compared, or raises NotFound."""
        pages = await self._whole(f"/v1/events/{_escape(id)}", {**self._view, **settings}, "markets", "other_markets")
        return convert(pages, Comparison)

    async def _whole(self, path: str, query: Mapping[str, Any], *lists: str) -> dict[str, Any]:
        """Returns the first page, with some lists of the others added to its own."""
        pages = [page async for page in self._gateways.pages(path, as_query(query), lists[0])]
        return pages[0] | {key: [entry for page in pages for entry in page[key]] for key in lists}

    async def compare(self, **options: Unpack[CompareOptions]) -> list[ComparedMarket]:
        return await self._list("/v1/compare", {**self._view, **options}, "markets", ComparedMarket)

    async def opportunities(self, **options: Unpack[OpportunityOptions]) -> list[Opportunity]:
        """Fetches arbitrages and value bets, the best first."""
        return await self._list("/v1/opportunities", {**self._view, **options}, "opportunities", Opportunity)

    async def history(
        self,
        market: str,
        *,
        start: datetime | int | None = None,
        end: datetime | int | None = None,
        every_ms: int | None = None,
        last: int | None = None,
        selections: Names | None = None,
    ) -> History:
        """Fetches every point in a range, or only the last so many. A time is a datetime or Unix milliseconds."""
        path = f"/v1/markets/{_escape(market)}/history"
        query = {"format": self._format, "from": _ms(start), "to": _ms(end), "every": every_ms, "selections": selections}
        if last is not None:
            return convert(await self._gateways.call(path, as_query(query | {"last": last})), History)
        return convert(await self._whole(path, query | {"limit": 10_000}, "points"), History)

    async def lines(self, event: str, *, bookmakers: Names | None = None, market_types: Names | None = None) -> list[MainLine]:
        """Fetches each bookmaker's main moneyline, spread and total of an event, with the newest points of each."""
        query = as_query({"format": self._format, "bookmakers": bookmakers, "market_types": market_types, "last": 10_000})
        reply = await self._gateways.call(f"/v1/events/{_escape(event)}/lines", query)
        return convert(reply.get("lines"), list[MainLine])

    async def check(
        self,
        *,
        market: str | None = None,
        selection: str | None = None,
        price: Price | str | None = None,
        revision: int | None = None,
        side: Literal["back", "lay"] | None = None,
        policy: Literal["exact", "better", "any"] | None = None,
        size: Decimal | int | str | None = None,
        legs: Sequence[Mapping[str, Any]] = (),
        ref: str | None = None,
        meta: object = None,
        wait: bool = False,
    ) -> Verdict:
        """Asks whether a bet, or a multiple of legs with the same keys, can be struck now. An exception means no bet."""
        bet = {
            "market": market,
            "selection": selection,
            "price": price,
            "revision": revision,
            "side": side,
            "policy": policy,
            "size": size,
        }
        record = {"format": self._format, "ref": ref, "meta": meta, "wait": wait or None}
        body = _write_bet(bet | record | {"legs": [_write_bet(leg) for leg in legs] or None})
        # A check strikes no bet, so it is safe to put to one gateway after another.
        reply = await self._gateways.call("/v1/check", {}, body, _WAITING_CHECK_TIMEOUT_S if wait else _CHECK_TIMEOUT_S)
        verdict = convert(reply, Verdict)
        if verdict.accepted and (verdict.reason != "ok" or len(verdict.legs) != len(legs) or not all(verdict.legs)):
            raise Unavailable("the verdict contradicts itself")
        return verdict

    async def results(self, after: str | None = None, *, limit: int = PAGE_LIMIT) -> Results:
        """Fetches the page of the results log that follows a cursor, or else the oldest kept."""
        return convert(await self._gateways.call("/v1/results", as_query({"after": after or None, "limit": limit})), Results)

    async def follow_results(self, after: str | None = None) -> AsyncGenerator[Results, None]:
        """Yields each page that moves the cursor on, and waits for more. It raises only what trying again cannot mend."""
        while True:
            pause = _RESULTS_PAUSE_S
            try:
                page = await self.results(after)
            except OddspineError as error:
                if is_permanent(error):
                    raise
                _log.warning("cannot read results, and will try again: %s", error)
                pause = max(pause, error.retry_after if isinstance(error, Refusal) else 0)
            else:
                if page.next != after:
                    after = page.next
                    yield page
                    continue
            await asyncio.sleep(pause)


def _escape(id: str) -> str:
    if id.strip(".") == "":
        raise ValueError(f"{id!r} is not an ID")
    return quote(id, safe="")


def _ms(time: datetime | int | None) -> int | None:
    return round(time.timestamp() * 1000) if isinstance(time, datetime) else time


def _write_bet(bet: Mapping[str, Any]) -> dict[str, Any]:
    return {key: write_number(value) if key in ("price", "size") else value for key, value in bet.items() if value is not None}
