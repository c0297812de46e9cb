"""A market at one revision, and the verdict on a bet in it. Times are Unix milliseconds."""

from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct

from .prices import Price


class Level(NamedTuple):
    """A price and the size on offer at it. A bookmaker states no size."""

    price: Price
    size: Decimal | None


class Fee(Struct, frozen=True):
    model: str
    rate: Decimal


class Cancel(Struct, frozen=True):
    """A span in which bets are void."""

    start: int | None = None
    end: int | None = None


class Selection(Struct, frozen=True, kw_only=True):
    """One outcome of a market. Its ladders have the best price first."""

    id: str
    name: str = ""
    key: str = ""
    status: str
    back: tuple[Level, ...] = ()
    lay: tuple[Level, ...] = ()
    last: Price | None = None
    volume: Decimal | None = None
    sp: Price | None = None
    projected_sp: Price | None = None
    void_factor: Decimal | None = None
    dead_heat_factor: Decimal | None = None
    adjustment_factor: Decimal | None = None


class Event(Struct, frozen=True, kw_only=True):
    """The game or race that a market is about."""

    id: str = ""
    provider_id: str = ""
    sport: str = ""
    league: str = ""
    name: str = ""
    home: str = ""
    away: str = ""
    start: int | None = None
    date: str = ""
    venue: str = ""
    country: str = ""
    race: str = ""
    score: str = ""
    clock: str = ""


class Described(Struct, frozen=True, kw_only=True):
    """What a quote and a result have in common."""

    market: str
    revision: int
    status: str
    feed: str
    recorded: bool = False
    source: str = ""
    canonical: str = ""
    name: str = ""
    market_type: str = ""
    canonical_type: str = ""
    line: Decimal | None = None
    period: str = ""
    stat: str = ""
    participant: str = ""
    main: bool = False
    bookmaker: str = ""
    bookmaker_name: str = ""
    link: str = ""
    fee: Fee | None = None
    rules: tuple[str, ...] = ()
    winners: int | None = None
    each_way_divisor: Decimal | None = None
    size_unit: str = ""
    certainty: int | None = None
    cancels: tuple[Cancel, ...] = ()
    result_incomplete: bool = False
    event: Event = Event()
    selections: tuple[Selection, ...]

    def selection(self, id: str) -> Selection:
        """Raises KeyError if the market has no such selection."""
        for selection in self.selections:
            if selection.id == id:
                return selection
        raise KeyError(id)


class Quote(Described, frozen=True, kw_only=True):
    """Whether its prices may be used now is for the subscription to say."""

    generation: int = 0
    reasons: tuple[str, ...] = ()
    in_play: bool = False
    behind_play: bool = False
    bet_delay_ms: int = 0
    epoch: int = 0
    seq: int = 0
    event_time: int = 0
    ingest_time: int = 0
    updated_at: int = 0
    total_matched: Decimal | None = None
    expires_at: int = 0
    """On the gateway's clock. In a subscription it is 0."""


class Verdict(Struct, frozen=True, kw_only=True):
    """The writer's answer to a check. It is true only if the bet is accepted."""

    accepted: bool
    reason: str
    revision: int = 0
    price: Price | None = None
    bet_delay_ms: int = 0
    legs: tuple["Verdict", ...] = ()

    def __bool__(self) -> bool:
        return self.accepted
