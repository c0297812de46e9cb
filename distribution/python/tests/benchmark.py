"""Compares a subscription with a bare websockets loop that only calls json.loads on the same frames.

Run it with: python tests/benchmark.py
"""

import asyncio
import json
import multiprocessing
import random
import socket
import statistics
import sys
import time
from pathlib import Path

from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

sys.path.insert(0, str(Path(__file__).parents[1] / "src"))
from oddspine import AsyncClient

MARKETS = 2000
DELTAS = 200_000
ROUNDS = 5


def frames(per_frame):
    """Returns the sync, and then the changes. They have the shape of a gateway's."""
    stamp = {"seq": 1, "event_time": 1798171200000, "ingest_time": 1798171200004}
    selections = [{"id": id, "name": id, "status": "active", "back": [["2.5", None]], "lay": []} for id in "hda"]
    quote = {"type": "quote", "revision": 1, "status": "open", "feed": "f", "expires_at": 9e12, "selections": selections} | stamp
    beat = {"type": "heartbeat", "time": 1798171200010, "cursor": "c", "expires": {}}
    sync = [quote | {"market": f"f:m{i}"} for i in range(MARKETS)] + [{"type": "synced", "resumed": False}, beat]
    rng = random.Random(1)
    revisions = [1] * MARKETS
    changes = []
    for revision in range(2, DELTAS + 2):
        i = rng.randrange(MARKETS)
        selection = {"id": rng.choice("hda"), "back": [[f"{rng.uniform(1.1, 9):.2f}", None]]}
        changes.append(
            {"type": "delta", "market": f"f:m{i}", "revision": revision, "prev": revisions[i], "selections": [selection]} | stamp
        )
        revisions[i] = revision
    batches = [changes[i : i + per_frame] for i in range(0, DELTAS, per_frame)]
    return [json.dumps(messages, separators=(",", ":")) for messages in (sync, *batches, [{"type": "replay"}])]


def run_server(listener, per_frame):
    sync, *changes = frames(per_frame)

    async def play(connection):
        await connection.recv()
        await connection.send(sync)
        await asyncio.sleep(0.5)
        for frame in changes:
            await connection.send(frame)
        await connection.wait_closed()

    async def main():
        async with serve(play, sock=listener, compression=None) as server:
            await server.serve_forever()

    asyncio.run(main())


async def bare(address):
    async with connect(f"ws://{address}", max_size=None, compression=None, open_timeout=60) as connection:
        await connection.send("{}")
        json.loads(await connection.recv())
        began = time.process_time()
        async for frame in connection:
            if json.loads(frame)[0]["type"] == "replay":
                break
        return time.process_time() - began


async def ours(address):
    async with AsyncClient(address) as client, client.subscribe() as sub:
        began = time.process_time()
        while not sub.replay:  # noqa: ASYNC110 - The last frame makes no update.
            await asyncio.sleep(0.01)
        return time.process_time() - began


def main():
    for per_frame in (1, 10, 100):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            server = multiprocessing.Process(target=run_server, args=(listener, per_frame), daemon=True)
            server.start()
            address = f"127.0.0.1:{listener.getsockname()[1]}"
            times = [(asyncio.run(bare(address)), asyncio.run(ours(address))) for _ in range(ROUNDS)]
            server.terminate()
        ratio = statistics.median(theirs / own for theirs, own in times)
        cost = statistics.median(own for _, own in times) / DELTAS * 1e6
        print(f"{per_frame} changes a frame: {cost:.1f} µs of CPU each, {ratio:.2f} times as fast as the bare loop")


if __name__ == "__main__":
    main()
