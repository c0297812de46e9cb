"""The opportunities or compared markets that a watch holds. Each connection starts with none."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

import msgspec

from .clock import Instant
from .prices import convert
from .view import Message, T, View

_decoder = msgspec.json.Decoder(list[Message])


@dataclass(slots=True)
class _Finding(Generic[T]):
    message: Message
    value: T | None = None


class FindingView(View[T]):
    def __init__(self, model: type[T]) -> None:
        super().__init__(lossless=False)
        self._model = model
        self.findings: dict[str, _Finding[T]] = {}

    def __len__(self) -> int:
        return len(self.findings)

    def get(self, id: str) -> T | None:
        finding = self.findings.get(id)
        if finding and finding.value is None:
            finding.value = convert(finding.message, self._model)
        return finding.value if finding else None

    def usable(self, id: str, now: Instant) -> bool:
        """It lasts while each of its feeds is renewed, and until a price in it is too old."""
        finding = self.findings.get(id)
        time = self.link.gateway_time(now)
        if finding is None or time is None or time >= finding.message.get("stale_at", float("inf")):
            return False
        return all(feed in self.link.feeds and time < self.link.feeds[feed].expires_at for feed in finding.message["feeds"])

    def apply(self, frame: bytes, apply_other: Callable[[Message], None]) -> None:
        for message in _decoder.decode(frame):
            match message.get("type"):
                case "opportunity" | "comparison":
                    is_new = message["id"] not in self.findings
                    self.findings[message["id"]] = _Finding(message)
                    self.tell_change(message["id"], is_new)
                case "withdrawn":
                    self._withdraw(message["id"])
                case _:
                    apply_other(message)

    def _withdraw(self, id: str) -> None:
        if self.findings.pop(id, None):
            self.tell_change(id, is_new=False)

    def disconnect(self, cause: Exception | None) -> None:
        for id in list(self.findings):
            self._withdraw(id)
        super().disconnect(cause)
