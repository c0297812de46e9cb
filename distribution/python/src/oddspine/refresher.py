"""Replaces a connection's token in-band, ahead of its expiry. Times are milliseconds on the steady clock."""

import math

from .errors import Unavailable
from .gateways import Gateways
from .view import Message

_AUTH_ID = "auth"
TICK_MS = 250
"""How soon sleep, silence and a token's refresh are noticed."""


class Refresher:
    def __init__(self, gateways: Gateways, token: str) -> None:
        self._gateways = gateways
        self.token = token
        """The one that the gateway has taken."""
        self._offered = ""
        self._ends = math.inf
        self._due = math.inf

    def observe(self, message: Message) -> bool:
        """Returns whether a message was about the token."""
        kind = message.get("type")
        is_reply = message.get("id") == _AUTH_ID
        if kind == "error" and is_reply:
            # The old token stands, and there is time for another try.
            self._gateways.tokens.discard(self._offered)
            return True
        if kind != "authorized":
            return False
        if is_reply:
            self.token = self._offered
        self._ends = self._gateways.now().steady + message.get("expires_at", math.inf) - message["time"]
        self._plan()
        return True

    def _plan(self) -> None:
        """Waits for the last third, or the last minute, of the time that is left."""
        now = self._gateways.now().steady
        left = self._ends - now
        if self._gateways.tokens.renewable:
            self._due = now + max(left * 2 / 3, left - 60_000, TICK_MS)

    def pause(self) -> float:
        """How long to wait before asking again. The time may be set anew meanwhile."""
        return min(TICK_MS, self._due - self._gateways.now().steady + 1)

    async def request_if_due(self) -> Message | None:
        tokens = self._gateways.tokens
        if self._gateways.now().steady < self._due:
            return None
        tokens.discard(self.token)
        try:
            token = await tokens.get()
        except Unavailable:
            token = self.token  # If the function fails for good, the connection after this one reports it.
        self._plan()
        if token == self.token:
            return None
        self._offered = token
        return {"op": "auth", "id": _AUTH_ID, "token": token}
