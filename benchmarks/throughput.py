"""Signed Twilio webhooks a second, beside the `minilm` peer. The client shares the same cores."""

import argparse
import os
import statistics
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import uvloop

from benchmarks import traffic
from core import starter
from tests.fakes.twilio import FakeTwilio
from tests.programs import free_port, listens, wait_until
from tests.servers import Botsa, Postgres, Redis

_WARM_UP = 300


def peer_rate(python: str, peers: Path, faq: Path, count: int, settings: dict) -> float:
    port, requests = free_port(), traffic.signed_webhooks(seed=1)
    program = Path(__file__).with_name("peer_server.py")
    with subprocess.Popen(
        [python, program, peers.parent, faq, str(port)], env=os.environ | settings
    ) as server:
        try:
            wait_until(lambda: listens(port) or server.poll() is not None, 600)
            url = f"http://127.0.0.1:{port}"
            uvloop.run(traffic.highest_rate(url, requests, _WARM_UP))
            return uvloop.run(traffic.highest_rate(url, requests, count))
        finally:
            server.kill()


def measure(name: str, botsa: Botsa, count: int, peer: float | None) -> None:
    requests = traffic.signed_webhooks(seed=1)
    with botsa:
        uvloop.run(traffic.highest_rate(botsa.url, requests, _WARM_UP))
        rate = uvloop.run(traffic.highest_rate(botsa.url, requests, count))
        waits = uvloop.run(traffic.waits_at(botsa.url, requests, rate / 2, count // 2))
        memory = traffic.resident_megabytes(botsa.process.pid)
        asks = uvloop.run(traffic.highest_rate(botsa.url, traffic.api_questions(seed=3), count))
    stored = len(botsa.turns())
    if stored != _WARM_UP + count + count // 2:
        raise SystemExit(f"Only {stored} turns were stored.")
    cuts, times = statistics.quantiles(waits, n=100), f"{rate / peer:.1f}" if peer else ""
    row = f"| {name} | {rate:.0f} | {times} | {cuts[49]:.0f} / {cuts[98]:.0f} | {memory:.0f} |"
    print(row, flush=True)
    times = f"{asks / peer:.1f}" if peer else ""
    print(f"| {name}, the API's `ask` | {asks:.0f} | {times} | | |", flush=True)


def soak(botsa: Botsa, count: int) -> None:
    print("\n| messages | a second | memory, MB |\n| --- | --- | --- |")
    requests, step = traffic.signed_webhooks(seed=2), count // 10
    with botsa:
        for done in range(step, count + 1, step):
            rate = uvloop.run(traffic.highest_rate(botsa.url, requests, step))
            memory = traffic.resident_megabytes(botsa.process.pid)
            print(f"| {done:,} | {rate:.0f} | {memory:.0f} |", flush=True)
        botsa.stop()
    print(f"\n{(botsa.data_dir / 'botsa.db').stat().st_size / count:.0f} bytes on disk a turn")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, help="the benchmark's peers.py")
    parser.add_argument("--peer-python", help="a Python that has sentence-transformers")
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--soak", type=int, help="instead, watch memory over this many messages")
    options = parser.parse_args()

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "index").mkdir()

        def installation(name: str, workers: int, **more: str) -> Botsa:
            settings = FakeTwilio().settings | traffic.UNCAPPED | traffic.API | more
            return Botsa(folder / name, settings, workers=workers, index=folder / "index")

        first = installation("first", 2)
        first.run("ask", "hello")  # so that no server builds the dictionary while it is timed
        if options.soak:
            soak(first, options.soak)
            return
        print("| server | a second | times the peer | p50 / p99 at half that, ms | memory, MB |")
        print("| --- | --- | --- | --- | --- |")
        peer = None
        if options.peers:
            faq = Path(starter.__file__).with_name("faq.csv")
            # By default numpy's threads and PyTorch's fight over cores. The better rate counts.
            for name, settings in (("as installed", {}), ("one numpy thread", traffic.ONE_THREAD)):
                rate = peer_rate(
                    options.peer_python, options.peers, faq, options.messages // 8, settings
                )
                print(f"| `minilm` peer, {name} | {rate:.0f} | | | |", flush=True)
                peer = max(peer or 0, rate)
        measure("SQLite, 1 worker", installation("one", 1), options.messages, peer)
        measure("SQLite, 2 workers", first, options.messages, peer)
        stores = {
            "BOTSA_DATABASE_URL": stack.enter_context(Postgres()).url(),
            "BOTSA_REDIS_URL": stack.enter_context(Redis()).url,
        }
        shared = installation("shared", 2, **stores)
        measure("PostgreSQL and Redis, 2 workers", shared, options.messages, peer)


if __name__ == "__main__":
    main()
