"""Decides whether, where and when a stream connects next. Times are milliseconds on the steady clock."""

import random

from .errors import Refusal, is_permanent, is_unauthorized

# The pause is between half and all of a bound, which doubles each time that every gateway has failed.
_SHORTEST_PAUSE = 100
_LONGEST_PAUSE = 3000
# A connection must last so long for the pause to start over.
_STEADY = 5000
# Each gateway may be behind the cursor so often. A service that lost its state may never reach it.
_BEHIND_ROUNDS = 2


class Retry:
    def __init__(self, gateways: int, first: int, can_renew_token: bool) -> None:
        self.gateway = first
        self._can_renew_token = can_renew_token
        self._barred_until = [0.0] * gateways
        self._failures = 0
        self._behind = 0
        self.refused_token = False

    @property
    def keeps_cursor(self) -> bool:
        return self._behind < _BEHIND_ROUNDS * len(self._barred_until)

    @property
    def tried_all(self) -> bool:
        return self._failures >= len(self._barred_until)

    def was_live(self, lasted: float) -> None:
        self._behind = 0
        if lasted >= _STEADY:
            self._failures = 0

    def gives_up(self, cause: Exception) -> bool:
        """Allows a refused token one more try, if a fresh one can be had."""
        deserves_fresh_token = is_unauthorized(cause) and self._can_renew_token and not self.refused_token
        self.refused_token = is_unauthorized(cause)
        return is_permanent(cause) and not deserves_fresh_token

    def move_on(self, cause: Exception, now: float) -> float:
        """Takes the next of the gateways that may be tried soonest, and returns the pause before that."""
        if isinstance(cause, Refusal):
            self._barred_until[self.gateway] = now + 1000 * cause.retry_after
            self._behind += cause.code == "behind"
        waits = [max(until - now, 0) for until in self._barred_until]
        in_turn = [(self.gateway + offset + 1) % len(waits) for offset in range(len(waits))]
        self.gateway = min(in_turn, key=waits.__getitem__)
        rounds = min(self._failures // len(waits), 16)
        self._failures += 1
        return waits[self.gateway] + min(_SHORTEST_PAUSE << rounds, _LONGEST_PAUSE) * random.uniform(0.5, 1)
