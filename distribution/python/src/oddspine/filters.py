"""The keyword arguments that pick markets and say how they are compared. The gateway judges them."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, TypeAlias, TypedDict

from .prices import write_number

Names: TypeAlias = str | Sequence[str]


class ListFilter(TypedDict, total=False):
    """In a list, a market must pass each that is given."""

    events: Names
    sports: Names
    feeds: Names
    market_types: Names
    leagues: Names
    bookmakers: Names
    stats: Names
    periods: Names
    in_play: bool
    canonical: bool
    main: bool


class Filter(ListFilter, total=False):
    """A stream takes each market that markets, events, sports or feeds names. The others narrow that."""

    markets: Names


class Settings(TypedDict, total=False):
    bookmakers: Names
    reference: Names
    method: Literal["multiplicative", "power", "shin"]
    max_age_ms: int
    stake: Decimal | int | str


class CompareOptions(Filter, Settings, total=False):
    pass


class OpportunityOptions(CompareOptions, total=False):
    kind: Literal["arbitrage", "value"]
    min_edge: Decimal | float | str
    outliers: bool


_WHERE_LISTS = ("market_types", "leagues", "bookmakers", "stats", "periods")
_WHERE = (*_WHERE_LISTS, "in_play", "canonical", "main")
_LISTS = ("markets", "events", "sports", "feeds", "reference", "selections", *_WHERE_LISTS)


def as_query(options: Mapping[str, Any]) -> dict[str, Any]:
    """Leaves out those that are None. An empty list would pick everything, which nobody means by it."""
    query: dict[str, Any] = {}
    for name, value in options.items():
        if value is None:
            continue
        if name in _LISTS:
            query[name] = [value] if isinstance(value, str) else list(value)
            if not query[name]:
                raise ValueError(f"{name} is empty: leave it out to take all")
        else:
            query[name] = write_number(value) if isinstance(value, Decimal | float) else value
    return query


def as_request(view: str, options: Mapping[str, Any]) -> dict[str, Any]:
    request = as_query(options)
    where = {name: request.pop(name) for name in _WHERE if name in request}
    return {**request, "op": "subscribe", "id": "view", "view": view, "where": where}
