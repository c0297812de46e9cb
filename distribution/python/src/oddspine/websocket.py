"""One WebSocket, with its failures in the client's own terms."""

import ssl
from typing import Protocol

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from .errors import OddspineError, Refusal, Unavailable, refusal_of
from .gateways import MAX_REPLY_BYTES
from .tokens import bearer

_DIAL_TIMEOUT_S = 3


class Socket(Protocol):
    async def receive(self) -> bytes: ...
    async def send(self, frame: bytes) -> None: ...
    def abort(self) -> None: ...


def explain_close(code: int, reason: str) -> OddspineError:
    match code:
        case 1009:
            return Refusal("the filter is too large for the gateway", code="limit")
        case 4001:
            return Refusal(reason or "the token is no longer good", code="unauthorized")
        case 1001 | 1012:
            return Unavailable("the gateway is stopping")
        case 1006:
            return Unavailable("the connection was cut")
    return Unavailable(f"{reason or 'the gateway closed the connection'} (close code {code})")


class _WebSocket:
    def __init__(self, connection: ClientConnection) -> None:
        self._connection = connection

    async def receive(self) -> bytes:
        try:
            return await self._connection.recv(decode=False)
        except ConnectionClosed as closed:
            raise self._explain(closed) from None

    async def send(self, frame: bytes) -> None:
        try:
            await self._connection.send(frame, text=True)
        except ConnectionClosed as closed:
            raise self._explain(closed) from None

    def abort(self) -> None:
        self._connection.transport.abort()

    @staticmethod
    def _explain(closed: ConnectionClosed) -> OddspineError:
        return explain_close(closed.rcvd.code, closed.rcvd.reason) if closed.rcvd else explain_close(1006, "")


async def dial(url: str, token: str, tls: ssl.SSLContext | None) -> Socket:
    """Takes an http or https URL."""
    try:
        connection = await connect(
            "ws" + url.removeprefix("http"),
            additional_headers=bearer(token),
            ssl=(tls or True) if url.startswith("https") else None,
            open_timeout=_DIAL_TIMEOUT_S,
            max_size=MAX_REPLY_BYTES,
            compression=None,
            ping_interval=None,  # Heartbeats show whether it is alive.
        )
    except InvalidStatus as error:
        reply = error.response
        raise refusal_of(reply.status_code, bytes(reply.body), reply.headers.get("Retry-After", "")) from None
    except (OSError, WebSocketException) as error:
        raise Unavailable(f"{url.partition('/v1/')[0]}: {error or 'no answer in time'}") from error
    return _WebSocket(connection)
