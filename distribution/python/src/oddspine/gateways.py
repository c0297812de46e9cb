"""The gateways of one service, and HTTP calls to whichever answers."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import httpx
import msgspec

from . import clock
from .errors import NotFound, OddspineError, Refusal, Unavailable, is_permanent, is_unauthorized, refusal_of
from .tokens import Tokens, bearer

MAX_REPLY_BYTES = 64 << 20
STREAM_PATH = "/v1/stream"
PAGE_LIMIT = 500
_READ_TIMEOUT_S = 10


def parse_urls(urls: str | Sequence[str]) -> list[str]:
    parsed = [_parse_url(url) for url in ([urls] if isinstance(urls, str) else urls)]
    if not parsed:
        raise ValueError("no gateway URL is given")
    return parsed


def _parse_url(text: str) -> str:
    if any(character in text for character in "@?#"):
        # The text is left out, as it may hold a secret.
        raise ValueError("a gateway URL takes no user, password, query or fragment")
    url = urlsplit(text if "://" in text else f"http://{text}")
    scheme = {"http": "http", "ws": "http", "https": "https", "wss": "https"}.get(url.scheme)
    if not scheme or not url.hostname or url.port == 0:
        raise ValueError(f"invalid gateway URL {text[:200]!r}: use one like http://127.0.0.1:7410")
    return f"{scheme}://{url.netloc}{url.path.rstrip('/').removesuffix(STREAM_PATH)}"


@dataclass
class Gateways:
    urls: list[str]
    tokens: Tokens
    tls: ssl.SSLContext | None
    now: Callable[[], clock.Instant] = clock.now
    preferred: int = 0
    """The one that last answered."""
    _http: httpx.AsyncClient | None = field(default=None, init=False)

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()
            self._http = None

    async def call(
        self, path: str, query: Mapping[str, Any], body: object = None, within: float = _READ_TIMEOUT_S
    ) -> dict[str, Any]:
        """Asks one gateway after another, until one answers or refuses for good."""
        failures: list[OddspineError] = []
        first = self.preferred
        for offset in range(len(self.urls)):
            index = (first + offset) % len(self.urls)
            try:
                reply = await self._call_with_fresh_token(self.urls[index], path, query, body, within)
            except OddspineError as error:
                if is_permanent(error) or isinstance(error, NotFound):
                    raise
                failures.append(error)
            else:
                self.preferred = index
                return reply
        raise next((f for f in failures if isinstance(f, Refusal)), Unavailable("; ".join(map(str, failures))))

    async def pages(self, path: str, query: Mapping[str, Any], key: str) -> AsyncIterator[dict[str, Any]]:
        """Yields each page, which has a list under a key."""
        query = {"limit": PAGE_LIMIT, **query}
        while True:
            page = await self.call(path, query)
            after = page.get("next")
            if not isinstance(page.get(key), list) or (after and after == query.get("after")):
                raise Unavailable(f"the reply is not the next page of {key}")
            yield page
            if not after:
                return
            query["after"] = after

    async def _call_with_fresh_token(
        self, url: str, path: str, query: Mapping[str, Any], body: object, within: float
    ) -> dict[str, Any]:
        try:
            return await self._call_one(url, path, query, body, within)
        except Refusal as refusal:
            if not (is_unauthorized(refusal) and self.tokens.renewable):
                raise
        return await self._call_one(url, path, query, body, within)

    async def _call_one(self, url: str, path: str, query: Mapping[str, Any], body: object, within: float) -> dict[str, Any]:
        token = await self.tokens.get()
        self._http = self._http or httpx.AsyncClient(verify=self.tls or True, timeout=None)
        request = self._http.stream("GET" if body is None else "POST", url + path, params=query, json=body, headers=bearer(token))
        try:
            async with asyncio.timeout(within), request as reply:
                content = await _read(reply)
            if reply.is_success:
                return msgspec.json.decode(content, type=dict[str, Any])
        except TimeoutError:
            raise Unavailable(f"{url}: no answer within {within} s") from None
        except (httpx.HTTPError, msgspec.DecodeError) as error:
            raise Unavailable(f"{url}: {error or type(error).__name__}") from error
        refusal = refusal_of(reply.status_code, content, reply.headers.get("Retry-After", ""))
        self.tokens.discard_if_refused(token, refusal)
        raise refusal


async def _read(reply: httpx.Response) -> bytes:
    content = bytearray()
    async for chunk in reply.aiter_bytes():
        content += chunk
        if len(content) > MAX_REPLY_BYTES:
            raise Unavailable(f"the reply is larger than {MAX_REPLY_BYTES >> 20} MiB: ask for less depth")
    return bytes(content)
