"""Runs the vectors that all clients share, on a simulated network and simulated clocks."""

import asyncio
import json
import selectors
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from oddspine import AsyncClient, Quote, Refusal
from oddspine.clock import Instant
from oddspine.prices import convert
from oddspine.websocket import explain_close

FOLDER = Path(__file__).parents[2] / "client" / "testdata" / "vectors"
VECTORS = [vector for path in sorted(FOLDER.glob("*.json")) for vector in json.loads(path.read_text())]


class JumpingSelector(selectors.SelectSelector):
    """In place of waiting, it moves the time on."""

    time = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "nothing is left to happen"
        self.time += timeout
        return []


def simulated_loop():
    selector = JumpingSelector()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.time
    return loop


class Peer:
    def __init__(self, sent):
        self.frames = asyncio.Queue()
        self.sent = sent

    async def receive(self):
        frame = await self.frames.get()
        if isinstance(frame, Exception):
            raise frame
        return frame

    async def send(self, frame):
        request = json.loads(frame)
        self.sent.append(f"{request['op']} {request.get('cursor', '')}{request.get('token', '')}".strip())

    def abort(self):
        pass


class World:
    def __init__(self, vector):
        self.knocks = asyncio.Queue()
        self.sent = []
        self.frozen = 0
        self.set = 0
        self.tokens = iter(vector.get("tokens", ()))
        urls = [f"127.0.0.1:{i + 1}" for i in range(vector.get("gateways", 1))]
        token = self.next_token if "tokens" in vector else vector.get("token")
        self.client = AsyncClient(urls, token=token, every_revision=vector.get("every_revision", False))
        self.client._gateways.now = self.now
        self.client._dial = self.dial
        self.sub = self.client.subscribe()

    def now(self):
        steady = asyncio.get_running_loop().time() * 1000 + self.frozen
        return Instant(steady, steady + self.set)

    async def next_token(self):
        return next(self.tokens, "")

    async def dial(self, url, token, _):
        answer = asyncio.Future()
        self.knocks.put_nowait((urlsplit(url).port - 1, token, answer))
        return await answer

    async def admit(self, want):
        began = self.now().steady
        gateway, token, answer = await asyncio.wait_for(self.knocks.get(), 3600)
        assert (gateway, token) == (want["gateway"], want.get("token", ""))
        assert want["after"][0] <= round(self.now().steady - began) <= want["after"][1]
        self.peer = Peer(self.sent)
        if "status" in want:
            answer.set_exception(Refusal("no", want["status"], retry_after=want.get("retry_after", 0)))
        else:
            answer.set_result(self.peer)

    async def act(self, step):
        if "connect" in step:
            await self.admit(step["connect"])
        elif "frame" in step:
            self.peer.frames.put_nowait(json.dumps(step["frame"]).encode())
        elif "close" in step:
            self.peer.frames.put_nowait(explain_close(step["close"], ""))
        self.frozen += step.get("freeze", 0)
        self.set += step.get("set_clock", 0)
        await asyncio.sleep(step.get("wait", 0) / 1000 + 1e-6)

    def drain(self):
        events, cause = [], ""
        while update := self.sub._stream.view.next_update():
            cause += str(update.error or "")
            revision = f"@{update.value.revision}" if update.value else ""
            if update.kind != "synced":
                events.append(f"{update.kind} {update.id}{revision}".strip())
        return sorted(events), cause

    def expect(self, step, stopped):
        assert self.sent == step.get("sent", [])
        self.sent.clear()
        events, cause = self.drain()
        assert events == sorted(step.get("events", []))
        assert step.get("cause", "") in cause
        assert stopped in str(self.sub.error) if stopped else self.sub.error is None
        if "view" in step:
            assert {id: self.summarize(quote) for id, quote in self.sub.quotes.items()} == step["view"]
        if "quote" in step:
            assert self.sub.quotes[step["quote"]["market"]] == convert(step["quote"], Quote)

    def summarize(self, quote):
        state = "usable" if self.sub.usable(quote.market, "h") else "unusable"
        return f"{quote.revision} {quote.selection('h').back[0].price} {state}"


async def play(vector):
    world = World(vector)
    starting = asyncio.ensure_future(world.sub)
    stopped = ""
    for number, step in enumerate(vector["steps"], 1):
        print("step", number)
        await world.act(step)
        stopped += step.get("stopped", "")
        world.expect(step, stopped)
    await starting
    await world.client.close()


def test_there_are_vectors():
    assert len(VECTORS) > 30


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_vector(vector):
    with asyncio.Runner(loop_factory=simulated_loop) as runner:
        runner.run(play(vector))
