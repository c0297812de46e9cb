"""A real service, with a provider that the tests speak for."""

import base64
import contextlib
import hmac
import json
import os
import queue
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest

from oddspine import Client, OddspineError

SECRET = "a secret that is long enough for HS256"
TIMEOUT_S = 30  # It only ends a test that has already failed.


def eventually(holds):
    deadline = time.monotonic() + TIMEOUT_S
    while True:
        with contextlib.suppress(OddspineError):
            if value := holds():
                return value
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def mint(lifetime_s=3600):
    def encode(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    claims = {"exp": int(time.time()) + lifetime_s, "check": True}
    signed = encode(b'{"alg":"HS256"}') + b"." + encode(json.dumps(claims).encode())
    return (signed + b"." + encode(hmac.digest(SECRET.encode(), signed, "sha256"))).decode()


def moneyline(id, home, away):
    event = {"id": "e1", "sport": "tennis", "home": "Ann Roth", "away": "Bea Ito", "start": 4102444800000}
    selections = [{"id": "h", "name": "Ann Roth", "price": home}, {"id": "a", "name": "Bea Ito", "price": away}]
    return {"id": id, "bookmaker": id, "market_type": "moneyline", "event": event, "selections": selections}


class Provider:
    """Gives each link a snapshot, and then what is put in changes, or else heartbeats."""

    def __init__(self):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.markets = {"m1": moneyline("m1", "1.9", "1.9"), "m2": moneyline("m2", "1.8", "2")}
        self.changes = queue.Queue()
        self.seq = 0
        self.format = "decimal"
        self.stopped = False
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def serve(self):
        self.listener.settimeout(0.1)
        while not self.stopped:
            with contextlib.suppress(OSError), self.listener.accept()[0] as link:
                link.settimeout(TIMEOUT_S)
                self.send(link, "snapshot", list(self.markets.values()))
                while not self.stopped:
                    self.send_next(link)

    def send_next(self, link):
        try:
            market = self.changes.get(timeout=0.1)
        except queue.Empty:
            return self.send(link, "heartbeat", [])
        self.markets[market["id"]] = market
        self.seq += 1
        return self.send(link, "delta", [market])

    def send(self, link, kind, markets):
        link.sendall(json.dumps({"type": kind, "seq": self.seq, "format": self.format, "markets": markets}).encode() + b"\n")

    def stop(self):
        self.stopped = True
        self.thread.join()
        self.listener.close()


class Service:
    def __init__(self, program, folder):
        self.provider = Provider()
        self.process = None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.url = f"127.0.0.1:{os.environ.get('ODDSPINE_TEST_PORT') or free.getsockname()[1]}"
        feed = {"name": "acme", "kind": "native", "target": f"tcp://127.0.0.1:{self.provider.listener.getsockname()[1]}"}
        config = {
            "data": str(folder / "data"),
            "listen": self.url,
            "ops_listen": "127.0.0.1:0",
            "feeds": [feed],
            "auth": {"jwt": {"secret": SECRET}},
        }
        (folder / "oddspine.yaml").write_text(json.dumps(config))
        self.command = [program, "serve", "--config", folder / "oddspine.yaml"]

    def start(self):
        self.process = subprocess.Popen(self.command)
        with Client(self.url, token=mint()) as client:
            eventually(lambda: client.market("acme:m2").status == "open")

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @contextlib.contextmanager
    def frozen(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    if built := os.environ.get("ODDSPINE_TEST_PROGRAM"):
        return built
    path = tmp_path_factory.mktemp("program") / "oddspine"
    subprocess.run(["go", "build", "-o", path, "./cmd/oddspine"], cwd=Path(__file__).parents[3], check=True)
    return path


@pytest.fixture
def service(program, tmp_path):
    service = Service(program, tmp_path)
    try:
        service.start()
        yield service
    finally:
        service.provider.stop()
        service.stop()


@pytest.fixture
def client(service):
    with Client(service.url, token=mint()) as client:
        yield client
