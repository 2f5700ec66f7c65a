"""A worker's memory over many edits of the starter FAQ: python -m benchmarks.edits [EDITS]

Each edit adds an entry, and is followed by traffic that fills the new engine's caches.
"""

import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

import uvloop

from benchmarks import traffic
from benchmarks.timings import generated
from core.faq.entry import Entry
from core.faq.files import write_faq
from tests.fakes.twilio import FakeTwilio
from tests.programs import wait_until
from tests.servers import Botsa

_MESSAGES = 200


def is_served(botsa: Botsa, entry: Entry) -> bool:
    reply = traffic.api_call("ask", text=entry.question).post(botsa.url)
    return entry.original.answer.encode() in reply.body


def main(edits: int = 40) -> None:
    settings = FakeTwilio().settings | traffic.UNCAPPED | traffic.API
    requests, waits = traffic.signed_webhooks(seed=1), []
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        botsa = Botsa(folder, settings)
        botsa.run("ask", "hello")  # or building the dictionary would add to the first figure
        stack.enter_context(botsa)

        def report(done: int) -> None:
            uvloop.run(traffic.highest_rate(botsa.url, requests, _MESSAGES))
            if done % 5 == 0:
                memory = traffic.resident_megabytes(botsa.process.pid)
                print(f"| {done} | {memory:.0f} |", flush=True)

        print("| edits | memory, MB |\n| --- | --- |")
        report(0)
        for done, entry in enumerate(generated(edits), 1):
            Path(folder, "edit.csv").write_bytes(write_faq([entry], "edit.csv"))
            botsa.run("faq", "import", "edit.csv")
            started = time.perf_counter()
            wait_until(partial(is_served, botsa, entry), 300, pause=0.2)
            waits.append(time.perf_counter() - started)
            report(done)
    print(f"\nAn edit was served after {median(waits):.1f} s (median).")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
