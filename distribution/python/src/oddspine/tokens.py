"""A client's current token."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import TypeAlias

from .errors import Refusal, Unavailable

Token: TypeAlias = str | Callable[[], str | Awaitable[str]] | None
"""An API key or a JWT, or a function that gives a fresh one."""

_TIMEOUT_S = 10


class Tokens:
    def __init__(self, token: Token) -> None:
        self._source = token if callable(token) else None
        self._current = _checked(token) if isinstance(token, str) else ""
        self._turn = asyncio.Lock()

    @property
    def renewable(self) -> bool:
        return self._source is not None

    async def get(self) -> str:
        """Returns "" for no token."""
        if self._current or self._source is None:
            return self._current
        try:
            async with asyncio.timeout(_TIMEOUT_S), self._turn:
                self._current = self._current or _checked(await _call(self._source))
        except Exception as error:
            raise Unavailable(f"the token function failed: {error!r}") from error
        return self._current

    def discard(self, token: str) -> None:
        """Has the next get ask for another, unless this one was replaced already."""
        if self.renewable and self._current == token:
            self._current = ""

    def discard_if_refused(self, token: str, cause: BaseException) -> None:
        if isinstance(cause, Refusal) and (cause.status == HTTPStatus.UNAUTHORIZED or cause.code == "unauthorized"):
            self.discard(token)


async def _call(source: Callable[[], str | Awaitable[str]]) -> str:
    # A plain function may block, and prices must go on arriving meanwhile.
    token = source() if inspect.iscoroutinefunction(source) else await asyncio.to_thread(source)
    return await token if inspect.isawaitable(token) else token


def _checked(token: str) -> str:
    if not token or not all("!" <= character <= "~" for character in token):
        raise ValueError("a token must be printable ASCII, with no space or line break")
    return token


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}
