"""Price history and results. Times are Unix milliseconds."""

from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from msgspec import Struct

from . import frames
from .prices import Price
from .quotes import Described

if TYPE_CHECKING:
    from pandas import DataFrame


class BestPrices(Struct, frozen=True):
    id: str
    status: str
    back: Price | None
    lay: Price | None
    last: Price | None = None


class Point(Struct, frozen=True, kw_only=True):
    """A market as it was served from some time on."""

    time: int
    revision: int
    status: str
    reasons: tuple[str, ...]
    in_play: bool
    line: Decimal | None = None
    source: str = ""
    selections: tuple[BestPrices, ...]


class SelectionName(Struct, frozen=True):
    id: str
    name: str


class History(Struct, frozen=True, kw_only=True):
    market: str
    selections: tuple[SelectionName, ...]
    opening: Point | None = None
    opening_unknown: bool = False
    closing: Point | None = None
    previous: Point | None = None
    points: tuple[Point, ...]

    def to_pandas(self, *, exact: bool = False) -> "DataFrame":
        """Has a row for each selection at each point. Numbers are floats unless exact."""
        return frames.of_history(self, exact)


class MainLine(History, frozen=True, kw_only=True):
    """One bookmaker's main line of a bet, from market to market."""

    feed: str
    bookmaker: str = ""
    bookmaker_name: str = ""
    market_type: str
    period: str = ""
    stat: str = ""


class Result(Described, frozen=True, kw_only=True):
    """How a market stood when it was settled, or when that was corrected or rolled back."""

    id: str
    time: int
    supersedes: str | None


class Results(Struct, frozen=True):
    """A part of the results log, oldest first, with the cursor from which to go on."""

    results: tuple[Result, ...]
    next: str

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def to_pandas(self, *, exact: bool = False) -> "DataFrame":
        """Has a row for each selection of each result. Numbers are floats unless exact."""
        return frames.of_results(self.results, exact)
