"""What users read of a stream. Any thread may call these, and none of them waits for the network."""

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from typing import TYPE_CHECKING, Any, Generic

from . import frames
from .findingview import FindingView
from .quotes import Quote
from .quoteview import QuoteView
from .stream import Stream
from .view import T

if TYPE_CHECKING:
    from pandas import DataFrame


class Live:
    _stream: Stream[Any]

    @property
    def connected(self) -> bool:
        """Whether it is synced, and hearing from its gateway."""
        return self._stream.view.link.gateway_time(self._stream.gateways.now()) is not None

    @property
    def replay(self) -> bool:
        """Whether the gateway in use plays past prices, for a back-test."""
        return bool(self._stream.view.link.replay)

    @property
    def error(self) -> Exception | None:
        """Why it has ended, if a gateway refused it for good."""
        return self._stream.error


class _Quotes(Mapping[str, Quote]):
    def __init__(self, stream: Stream[QuoteView]) -> None:
        self._stream = stream

    def __getitem__(self, market: str) -> Quote:
        with self._stream.lock:
            quote = self._stream.view.get(market)
        if quote is None:
            raise KeyError(market)
        return quote

    def __iter__(self) -> Iterator[str]:
        with self._stream.lock:
            return iter(sorted(self._stream.view.markets))

    def __len__(self) -> int:
        return len(self._stream.view)

    # A market can go between two calls, so these two take all at once.
    def items(self) -> ItemsView[str, Quote]:
        return self._copy().items()

    def values(self) -> ValuesView[Quote]:
        return self._copy().values()

    def _copy(self) -> dict[str, Quote]:
        view = self._stream.view
        with self._stream.lock:
            return {id: quote for id in sorted(view.markets) if (quote := view.get(id))}


class LiveQuotes(Live):
    _stream: Stream[QuoteView]

    @property
    def quotes(self) -> Mapping[str, Quote]:
        """The current quotes by ID, usable or not. The mapping follows the stream, and a quote never changes."""
        return _Quotes(self._stream)

    def usable(self, market: str, selection: str | None = None) -> bool:
        """Whether a market's prices, or one selection's, may be used now."""
        with self._stream.lock:
            return self._stream.view.usable(market, selection, self._stream.gateways.now())

    def usable_quote(self, market: str, selection: str | None = None) -> Quote | None:
        """The very quote of which usable is true, or None."""
        view = self._stream.view
        with self._stream.lock:
            return view.get(market) if view.usable(market, selection, self._stream.gateways.now()) else None

    def to_pandas(self, *, exact: bool = False) -> "DataFrame":
        """Has a row for each selection, with its best prices and whether they are usable. Numbers are floats unless exact."""
        view = self._stream.view
        with self._stream.lock:
            now = self._stream.gateways.now()
            quotes = [(quote, view.usable(id, None, now)) for id in sorted(view.markets) if (quote := view.get(id))]
        return frames.of_quotes(quotes, exact)


class LiveFindings(Live, Generic[T]):
    _stream: Stream[FindingView[T]]

    def get(self, id: str) -> T | None:
        """One opportunity or compared market, if it may be used now."""
        view = self._stream.view
        with self._stream.lock:
            return view.get(id) if view.usable(id, self._stream.gateways.now()) else None

    def usable(self) -> list[T]:
        """All that may be used now: opportunities with the best first, and markets in order of ID."""
        view = self._stream.view
        with self._stream.lock:
            now = self._stream.gateways.now()
            ids = sorted(view.findings, key=lambda id: (-float(view.findings[id].message.get("edge", 0)), id))
            return [value for id in ids if view.usable(id, now) and (value := view.get(id))]
