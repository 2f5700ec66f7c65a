"""Finding and starting the real programs that tests run against."""

import asyncio
import os
import shutil
import socket
import time
from contextlib import suppress
from itertools import cycle, islice

import pytest

# Each process has its own, below those that the system hands out. One of those could go to any
# connection while the server that it was chosen for is starting or restarting.
_FIRST_PORT = 10_000 + os.getpid() % 220 * 100
_PORTS = cycle(range(_FIRST_PORT, _FIRST_PORT + 100))


def require(name, *folders):
    """The program's path. Without it the test is skipped, except in CI, where it fails."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *map(str, folders)])
    if not (found := shutil.which(name, path=path)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


def free_port():
    for port in islice(_PORTS, 100):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    pytest.fail("no port is free")


def wait_until(condition, seconds=30, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(pause)
    return result


async def until(condition, seconds=10):
    """As `wait_until`, for what needs this event loop to come true."""
    for _ in range(seconds * 200):
        if condition():
            return
        await asyncio.sleep(0.005)
    pytest.fail("it never happened")


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
