"""Data frames, for those who have the pandas extra. An empty one has its columns too."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .quotes import Described, Level, Quote, Selection

if TYPE_CHECKING:
    from pandas import DataFrame

    from .past import History, Result

_MARKET = ("market", "revision", "status", "feed", "bookmaker", "canonical", "name", "market_type", "line", "period", "stat")
_EVENT = ("sport", "league", "home", "away", "start")
_DESCRIPTION = (*_MARKET, "participant", "event_id", "event", *_EVENT, "selection", "selection_name", "key", "selection_status")
_LADDERS = ("back", "back_size", "lay", "lay_size")
_FACTORS = ("sp", "void_factor", "dead_heat_factor", "adjustment_factor")
_NUMBERS = ("line", "last", "volume", *_LADDERS, *_FACTORS)
_TIMES = ("time", "start")


def of_quotes(quotes: Iterable[tuple[Quote, bool]], exact: bool) -> DataFrame:
    """Takes each quote with whether it is open and in date."""
    rows = [
        (
            *_describe(q, s),
            usable and s.status == "active",
            q.in_play,
            *_best(s.back),
            *_best(s.lay),
            s.last,
            s.volume,
            q.ingest_time,
        )
        for q, usable in quotes
        for s in q.selections
    ]
    return _frame(rows, (*_DESCRIPTION, "usable", "in_play", *_LADDERS, "last", "volume", "time"), exact)


def of_results(results: Iterable[Result], exact: bool) -> DataFrame:
    rows = [
        (r.id, r.time, r.supersedes, *_describe(r, s), *(getattr(s, name) for name in _FACTORS), r.certainty, r.result_incomplete)
        for r in results
        for s in r.selections
    ]
    return _frame(rows, ("id", "time", "supersedes", *_DESCRIPTION, *_FACTORS, "certainty", "result_incomplete"), exact)


def of_history(history: History, exact: bool) -> DataFrame:
    names = {s.id: s.name for s in history.selections}
    rows = [
        (p.time, p.revision, p.status, p.in_play, p.line, p.source, s.id, names.get(s.id, ""), s.status, s.back, s.lay, s.last)
        for p in history.points
        for s in p.selections
    ]
    point = ("time", "revision", "status", "in_play", "line", "source")
    return _frame(rows, (*point, "selection", "selection_name", "selection_status", "back", "lay", "last"), exact)


def _describe(m: Described, s: Selection) -> tuple[Any, ...]:
    market = (getattr(m, name) for name in _MARKET)
    event = (getattr(m.event, name) for name in _EVENT)
    return (*market, m.participant, m.event.id, m.event.name, *event, s.id, s.name, s.key, s.status)


def _best(ladder: tuple[Level, ...]) -> tuple[object, object]:
    return ladder[0] if ladder else (None, None)


def _frame(rows: Iterable[tuple[Any, ...]], columns: tuple[str, ...], exact: bool) -> DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("a data frame needs pandas: install oddspine[pandas]") from error
    frame = pandas.DataFrame(rows, columns=columns)
    for name in columns:
        if name in _TIMES:
            frame[name] = pandas.to_datetime(frame[name], unit="ms", utc=True)
        elif name in _NUMBERS and not exact:
            frame[name] = frame[name].astype(float)
    return frame
