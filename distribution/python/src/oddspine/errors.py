"""What the client raises."""

from http import HTTPStatus

import msgspec

_LONGEST_RETRY_AFTER_S = 300


class OddspineError(Exception):
    """The base of all that the client raises about a gateway."""


class Unavailable(OddspineError):
    """No gateway gave a usable answer, or a connection was lost."""


class Refusal(OddspineError):
    """A gateway's own explanation of why it refused."""

    def __init__(self, detail: str, status: int = 0, code: str = "", retry_after: float = 0) -> None:
        super().__init__(detail, status, code, retry_after)
        self.detail = detail
        self.status = status
        """The HTTP status, or 0 within a stream."""
        self.code = code
        """That of a refusal within a stream, such as bad_request."""
        self.retry_after = retry_after
        """How many seconds the gateway asked to be left alone."""

    def __str__(self) -> str:
        return f"{self.detail} (HTTP {self.status})" if self.status else f"{self.detail} ({self.code})"

    @property
    def permanent(self) -> bool:
        """Whether the same request, with the same token, would be refused again."""
        return self.status in (400, 401, 403, 410, 413, 414) or self.code in ("bad_request", "limit", "unknown_op")


class NotFound(Refusal):
    """There is no such market, event or history."""


class CursorExpired(Refusal):
    """Results that follow the cursor are past the retention, and have been deleted."""


class _Problem(msgspec.Struct):
    detail: str


def refusal_of(status: int, body: bytes, retry_after: str) -> Refusal:
    """Reads an HTTP reply that is not a success."""
    seconds = min(int(retry_after), _LONGEST_RETRY_AFTER_S) if retry_after.isdecimal() else 0
    try:
        detail = msgspec.json.decode(body, type=_Problem).detail
    except msgspec.DecodeError:
        # A proxy's error page leaves only the status to go by.
        return Refusal("the reply is not a gateway's", status, retry_after=seconds)
    kinds: dict[int, type[Refusal]] = {HTTPStatus.NOT_FOUND: NotFound, HTTPStatus.GONE: CursorExpired}
    return kinds.get(status, Refusal)(detail, status, retry_after=seconds)


def is_permanent(cause: BaseException) -> bool:
    return isinstance(cause, Refusal) and cause.permanent


def is_unauthorized(cause: BaseException) -> bool:
    return isinstance(cause, Refusal) and cause.status == HTTPStatus.UNAUTHORIZED
