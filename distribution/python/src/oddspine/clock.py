"""The local clocks, and an estimate of a gateway's. All are in milliseconds."""

import time
from typing import NamedTuple

# The wall clock may gain so much on the steady one between two frames.
_SLEEP_MS = 500
# The gateway's clock may run slower than ours by one part in so many.
_DRIFT_RATIO = 1000


class Instant(NamedTuple):
    steady: float
    """Never jumps, but may stand still while the machine sleeps."""
    wall: float
    """Runs through sleep, but may be wrong or be set."""

    def slept_since(self, before: "Instant") -> bool:
        return (self.wall - before.wall) - (self.steady - before.steady) > _SLEEP_MS


def now() -> Instant:
    return Instant(time.monotonic() * 1000, time.time() * 1000)


class GatewayClock:
    """Goes by the heartbeat that was least delayed, so that a backlog never passes for a slow clock."""

    def __init__(self, gateway: int, steady: float) -> None:
        self._gateway = gateway
        self._steady = steady
        self._last = gateway

    def at(self, steady: float) -> float:
        elapsed = steady - self._steady
        return self._gateway + elapsed - elapsed / _DRIFT_RATIO

    def observe(self, gateway: int, steady: float) -> bool:
        """Returns False if the gateway's clock was set back, which no estimate can tell from a delay."""
        if gateway < self._last:
            return False
        self._last = gateway
        if gateway > self.at(steady):
            self._gateway = gateway
            self._steady = steady
        return True
