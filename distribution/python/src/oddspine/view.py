"""What a stream knows, whatever it carries. It does no I/O and reads no clock."""

from abc import ABC, abstractmethod
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from .clock import GatewayClock, Instant
from .errors import Refusal, Unavailable

T = TypeVar("T")
Message: TypeAlias = dict[str, Any]
Kind: TypeAlias = Literal["changed", "removed", "synced", "disconnected", "expired", "renewed"]

# A link is dead after so long without a frame. Before the sync, the gateway may still be loading.
_SILENCE_MS = 3000
_SYNC_SILENCE_MS = 10_000


@dataclass(frozen=True, slots=True)
class Update(Generic[T]):
    """One thing that happened to a stream."""

    kind: Kind
    id: str = ""
    """The market or opportunity that has changed or was removed, or the feed that has expired or was renewed."""
    value: T | None = None
    """What has changed, as it now is."""
    error: Exception | None = None
    """Why it is disconnected."""


@dataclass(slots=True)
class Renewal:
    """What the last heartbeat to name a feed said of it."""

    expires_at: int
    step: int


@dataclass(slots=True)
class Link:
    """What holds for one connection only."""

    since: int
    """The view's step when it began."""
    heard: Instant | None = None
    synced: bool = False
    replay: bool = False
    clock: GatewayClock | None = None
    feeds: dict[str, Renewal] = field(default_factory=dict)
    told: dict[str, Kind] = field(default_factory=dict)

    def fault(self, now: Instant) -> str:
        """Says why it cannot be trusted now. Timers are late in a process that was stopped, so it goes by the clocks."""
        if self.heard is None:
            return ""
        if now.slept_since(self.heard):
            return "the machine slept, or its clock was set forward"
        return f"silent for {self._timeout() // 1000} s" if self.time_left(now) <= 0 else ""

    def _timeout(self) -> int:
        return _SILENCE_MS if self.clock else _SYNC_SILENCE_MS

    def time_left(self, now: Instant) -> float:
        """Until it has been silent for too long."""
        return (self.heard or now).steady + self._timeout() - now.steady

    def gateway_time(self, now: Instant) -> float | None:
        """Returns None unless prices may be used."""
        return self.clock.at(now.steady) if self.clock and not self.fault(now) else None


class View(ABC, Generic[T]):
    def __init__(self, lossless: bool) -> None:
        self.cursor = ""
        self.link = Link(since=0)
        # It counts the messages that give an expiry, which orders a quote's own and its feed's.
        self.step = 0
        self.beats = 0
        # A reader of every revision has its updates kept. Otherwise one waits for each subject. That is
        # a kind with a feed, or else an ID with whether the reader has yet to hear of it.
        self.kept: deque[Update[T]] | None = deque() if lossless else None
        self.waiting: OrderedDict[str | tuple[Kind, str], Update[T] | bool] = OrderedDict()

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def get(self, id: str) -> T | None: ...

    @abstractmethod
    def apply(self, frame: bytes, apply_other: Callable[[Message], None]) -> None:
        """Takes in the messages about its contents, and passes on the rest in their turn."""

    def finish_sync(self, resumed: bool) -> None:
        self.link.synced = True
        self.tell(Update("synced"))

    def disconnect(self, cause: Exception | None) -> None:
        """Expires everything at once, since a suspension could not reach us."""
        self.tell(Update("disconnected", error=cause))
        for feed, told in self.link.told.items():
            if told == "renewed":
                self.tell(Update("expired", feed))
        self.link = Link(since=self.step)

    def apply_control(self, message: Message, now: Instant) -> None:
        match message.get("type"):
            case "synced":
                self.finish_sync(message.get("resumed") is True)
            case "heartbeat" if self.link.synced:
                self.renew(message, now)
            case "replay":
                self.link.replay = True
            case "error":
                raise Refusal(message["message"], code=message["code"])

    def renew(self, heartbeat: Message, now: Instant) -> None:
        link = self.link
        link.clock = link.clock or GatewayClock(heartbeat["time"], now.steady)
        if not link.clock.observe(heartbeat["time"], now.steady):
            raise Unavailable("the gateway's clock was set back")
        self.cursor = heartbeat["cursor"]
        self.beats += 1
        self.step += 1
        for feed, expires_at in heartbeat["expires"].items():
            link.feeds[feed] = Renewal(expires_at, self.step)

    def review_feeds(self, now: Instant) -> float | None:
        """Tells of the feeds that have expired or been renewed, and returns the time until the next runs out."""
        link = self.link
        if link.clock is None:
            return None
        left = {feed: renewal.expires_at - link.clock.at(now.steady) for feed, renewal in link.feeds.items()}
        for feed, ms in left.items():
            state: Kind = "renewed" if ms > 0 else "expired"
            if link.told.get(feed) != state:
                link.told[feed] = state
                self.tell(Update(state, feed))
        return min((ms for ms in left.values() if ms > 0), default=None)

    def tell(self, update: Update[T]) -> None:
        """A change of state goes last, so that the last one read is the true one."""
        if self.kept is not None:
            self.kept.append(update)
            return
        self.waiting[update.kind, update.id] = update
        self.waiting.move_to_end((update.kind, update.id))

    def tell_change(self, id: str, is_new: bool) -> None:
        """It keeps its place, so that a busy market is not put off for ever."""
        if self.kept is not None:
            self.kept.append(self._update_of(id))
        elif self.waiting.setdefault(id, is_new) is True and self.get(id) is None:
            del self.waiting[id]

    def next_update(self) -> Update[T] | None:
        if self.kept:
            return self.kept.popleft()
        if not self.waiting:
            return None
        subject, update = self.waiting.popitem(last=False)
        return update if isinstance(update, Update) else self._update_of(str(subject))

    def _update_of(self, id: str) -> Update[T]:
        value = self.get(id)
        return Update("removed" if value is None else "changed", id, value)
