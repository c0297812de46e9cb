"""Sources side by side, as the gateway compares them. Times are Unix milliseconds."""

from decimal import Decimal

from msgspec import Struct

from .prices import Price
from .quotes import Event, Level


class EventSummary(Event, frozen=True, kw_only=True):
    in_play: bool = False
    feeds: tuple[str, ...] = ()
    market_count: int = 0
    canonical_count: int = 0


class Fair(Struct, frozen=True):
    probability: Decimal
    price: Price


class Origin(Struct, frozen=True, kw_only=True):
    """Where a price is from, in the terms of a check."""

    source: str
    market: str
    selection: str
    revision: int


class Best(Origin, frozen=True, kw_only=True):
    price: Price
    size: Decimal | None
    net: Price | None = None


class SourcePrices(Origin, frozen=True, kw_only=True):
    status: str
    usable: bool
    back: tuple[Level, ...]
    lay: tuple[Level, ...]
    probabilities: dict[str, Decimal] | None
    net: Price | None
    edge: Decimal | None


class ComparedSelection(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    status: str
    best_back: Best | None
    best_lay: Best | None
    best_net: Best | None
    fair: Fair | None
    prices: tuple[SourcePrices, ...]


class Standing(Struct, frozen=True, kw_only=True):
    source: str
    feed: str
    status: str
    reasons: tuple[str, ...]
    revision: int
    expires_at: int
    usable: bool
    recorded: bool = False


class ComparedSource(Standing, frozen=True, kw_only=True):
    markets: tuple[str, ...]
    bookmaker: str = ""
    bookmaker_name: str = ""
    updated_at: int = 0
    rules: tuple[str, ...] = ()
    size_unit: str
    margin: Decimal | None
    outlier: bool


class ComparedMarket(Standing, frozen=True, kw_only=True):
    market: str
    name: str
    market_type: str
    line: Decimal | None = None
    period: str = ""
    stat: str = ""
    participant: str = ""
    main: bool = False
    event: EventSummary | None = None
    best_margin: Decimal | None
    sources: tuple[ComparedSource, ...]
    selections: tuple[ComparedSelection, ...]


class Comparison(Struct, frozen=True):
    """One event with its canonical markets, and the IDs of those that belong to none."""

    event: EventSummary
    markets: tuple[ComparedMarket, ...]
    other_markets: tuple[str, ...]


class Leg(Origin, frozen=True, kw_only=True):
    key: str
    name: str
    side: str
    price: Price
    net: Price
    share: Decimal
    size: Decimal | None
    size_unit: str = ""
    bookmaker: str = ""
    bookmaker_name: str = ""
    updated_at: int = 0
    rules: tuple[str, ...] = ()
    link: str = ""


class Opportunity(Struct, frozen=True, kw_only=True):
    """An arbitrage or a value bet."""

    id: str
    kind: str
    market: str
    name: str
    market_type: str
    line: Decimal | None = None
    period: str = ""
    stat: str = ""
    participant: str = ""
    main: bool = False
    event: EventSummary
    edge: Decimal
    fair: Fair | None = None
    legs: tuple[Leg, ...]
    max_stake: Decimal | None = None
    stake_unit: str = ""
    rules_differ: bool = False
    push: bool = False
    outlier: bool = False
    recorded: bool = False
    since: int
    expires_at: int
