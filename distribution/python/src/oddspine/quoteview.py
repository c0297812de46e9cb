"""The quotes that a subscription holds."""

from collections.abc import Callable
from typing import Any, TypedDict

import msgspec

from .clock import Instant
from .errors import Unavailable
from .prices import convert
from .quotes import Quote, Selection
from .view import Message, View

# A removal is remembered for so many heartbeats, since a gateway that lags could undo it.
_REMOVAL_BEATS = 10
_CONTROL_KEYS = ("type", "id", "prev", "resumed", "time", "cursor", "expires", "code", "message")


def _new_decoder() -> msgspec.json.Decoder[list[Message]]:
    """Gives plain dicts, which are the quickest to merge, but checks their ladders as it reads them."""
    typed_dict: Any = TypedDict
    ladder = list[tuple[str, str | None]]
    selection = typed_dict(
        "Selection", dict.fromkeys(Selection.__struct_fields__, Any) | {"back": ladder, "lay": ladder}, total=False
    )
    fields = dict.fromkeys(Quote.__struct_fields__ + _CONTROL_KEYS, Any) | {"revision": int, "selections": list[selection]}  # type: ignore[valid-type]
    message = typed_dict("Message", fields, total=False)
    return msgspec.json.Decoder(list[message])  # type: ignore[valid-type]


_decoder = _new_decoder()


class _Held:
    """A market's fields, which deltas change in place. A Quote is made of them only when one is asked for."""

    __slots__ = ("expires_at", "fields", "quote", "selections", "step")

    def __init__(self, fields: Message, step: int) -> None:
        self.expires_at: int = fields.pop("expires_at")
        self.step = step
        self.fields = fields
        self.selections: dict[str, Message] = {selection["id"]: selection for selection in fields["selections"]}
        self.quote: Quote | None = convert(fields, Quote)


class QuoteView(View[Quote]):
    def __init__(self, lossless: bool) -> None:
        super().__init__(lossless)
        self.markets: dict[str, _Held] = {}
        # Each removal has its revision, and the count of heartbeats at the time.
        self._gone: dict[str, tuple[int, int]] = {}
        # These came during the sync, and are older than ours. Only its end says whether they count.
        self._older: dict[str, _Held] = {}

    def __len__(self) -> int:
        return len(self.markets)

    def get(self, id: str) -> Quote | None:
        held = self.markets.get(id)
        if held and held.quote is None:
            held.quote = convert(held.fields, Quote)
        return held.quote if held else None

    def usable(self, id: str, selection: str | None, now: Instant) -> bool:
        held = self.markets.get(id)
        time = self.link.gateway_time(now)
        if held is None or time is None or held.fields["status"] != "open" or time >= self._expiry_of(held):
            return False
        return selection is None or held.selections.get(selection, {}).get("status") == "active"

    def _expiry_of(self, held: _Held) -> int:
        """No quote outlasts its feed, because no update would tell of its end."""
        renewal = self.link.feeds.get(held.fields["feed"])
        if renewal and renewal.step > held.step:
            return renewal.expires_at
        if held.step <= self.link.since:
            return 0  # It was set on an earlier connection, perhaps by another clock.
        return min(held.expires_at, renewal.expires_at) if renewal else held.expires_at

    def apply(self, frame: bytes, apply_other: Callable[[Message], None]) -> None:
        for message in _decoder.decode(frame):
            kind = message.get("type")
            if kind == "delta":
                self._apply_delta(message)
            elif kind == "quote":
                self.step += 1
                self._offer(_Held(message, self.step))
            elif kind == "removed":
                self._remove(message["market"], message["revision"])
            else:
                apply_other(message)

    def _apply_delta(self, delta: Message) -> None:
        id = delta["market"]
        older = self._older.get(id) if self._older else None
        held = older or self.markets.get(id)
        if held is None or held.fields["revision"] != delta["prev"]:
            if older or delta["revision"] > self._revision_of(id):
                self.cursor = ""
                raise Unavailable(f"missed revision {delta['prev']} of {id[:200]!r}")
            return
        changes = delta.pop("selections", ())
        selections = held.selections
        # All are looked up before any is changed, so that a bad delta changes nothing.
        if len(changes) > 1 and any(change["id"] not in selections for change in changes):
            raise KeyError("a selection")
        for change in changes:
            selections[change["id"]].update(change)
        if "expires_at" in delta:
            self.step += 1
            held.step = self.step
            held.expires_at = delta.pop("expires_at")
        held.fields.update(delta)
        held.quote = None
        if older:
            self._offer(held)
        elif id not in self.waiting:
            self.tell_change(id, is_new=False)

    def _revision_of(self, id: str) -> int:
        """The highest that a market is known to have reached."""
        held = self.markets.get(id)
        return int(held.fields["revision"]) if held else self._gone.get(id, (0, 0))[0]

    def _offer(self, held: _Held) -> None:
        id = held.fields["market"]
        if held.fields["revision"] >= self._revision_of(id):
            self._store(held)
        elif not self.link.synced:
            self._older[id] = held

    def _store(self, held: _Held) -> None:
        id = held.fields["market"]
        before = self.markets.get(id)
        self.markets[id] = held
        self._gone.pop(id, None)
        self._older.pop(id, None)
        if before is None or before.fields["revision"] != held.fields["revision"]:
            self.tell_change(id, is_new=before is None)

    def _remove(self, id: str, revision: int) -> None:
        self._older.pop(id, None)
        if id in self.markets and revision >= self._revision_of(id):
            self._forget(id)
            self._gone[id] = (revision, self.beats)

    def _forget(self, id: str) -> None:
        del self.markets[id]
        self.tell_change(id, is_new=False)

    def finish_sync(self, resumed: bool) -> None:
        if not resumed:
            for held in list(self._older.values()):
                self._store(held)
            for id in [id for id, held in self.markets.items() if held.step <= self.link.since]:
                self._forget(id)
            self._gone.clear()
            self.cursor = ""
        self._older.clear()
        super().finish_sync(resumed)

    def renew(self, heartbeat: Message, now: Instant) -> None:
        super().renew(heartbeat, now)
        self._gone = {id: removal for id, removal in self._gone.items() if self.beats - removal[1] <= _REMOVAL_BEATS}

    def disconnect(self, cause: Exception | None) -> None:
        self._older.clear()
        super().disconnect(cause)
