"""Live odds from Oddspine gateways. Start with Client, or with AsyncClient under asyncio."""

from .aio import AsyncClient, AsyncSubscription, AsyncWatch
from .blocking import Client, Subscription, Watch
from .comparisons import (
    Best,
    ComparedMarket,
    ComparedSelection,
    ComparedSource,
    Comparison,
    EventSummary,
    Fair,
    Leg,
    Opportunity,
    SourcePrices,
)
from .errors import CursorExpired, NotFound, OddspineError, Refusal, Unavailable
from .past import History, MainLine, Point, Result, Results
from .prices import Format, Price
from .quotes import Event, Fee, Level, Quote, Selection, Verdict
from .view import Update

__all__ = [
    "AsyncClient",
    "AsyncSubscription",
    "AsyncWatch",
    "Best",
    "Client",
    "ComparedMarket",
    "ComparedSelection",
    "ComparedSource",
    "Comparison",
    "CursorExpired",
    "Event",
    "EventSummary",
    "Fair",
    "Fee",
    "Format",
    "History",
    "Leg",
    "Level",
    "MainLine",
    "NotFound",
    "OddspineError",
    "Opportunity",
    "Point",
    "Price",
    "Quote",
    "Refusal",
    "Result",
    "Results",
    "Selection",
    "SourcePrices",
    "Subscription",
    "Unavailable",
    "Update",
    "Verdict",
    "Watch",
]
