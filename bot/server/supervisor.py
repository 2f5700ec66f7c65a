"""Listening on a port, and running one worker on it or several."""

import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from bot.service.memory import tune_memory
from bot.settings import Settings
from core.errors import BotsaError, SetupError

BACKLOG = 4096  # connections; the kernel may allow fewer
_SPAWN = multiprocessing.get_context("spawn")
_STOP_SECONDS = 28  # a little longer than a worker gives itself


def reserve_port(host: str, port: int, workers: int) -> list[socket.socket]:
    """A socket for each worker: the kernel then deals connections evenly between them.

    They listen at once, so a call that comes while the workers start waits, and is not refused.
    """

    def bound(*, shared: bool) -> socket.socket:
        listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, shared)
        listener.bind((host, port))
        listener.listen(BACKLOG)
        return listener

    try:
        alone = bound(shared=False)  # fails if another server, even a Botsa, has the port
        if workers == 1:
            return [alone]
        port = alone.getsockname()[1]
        alone.close()
        return [bound(shared=True) for _ in range(workers)]
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None


def serve(settings: Settings, listeners: list[socket.socket], on_ready: Callable[[], None]) -> None:
    if len(listeners) == 1:
        from bot.server.lifecycle import run_worker

        run_worker(settings, listeners[0], on_ready)
        return
    with tempfile.TemporaryDirectory(prefix="botsa-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        _supervise(settings, listeners, on_ready)


def _supervise(
    settings: Settings, listeners: list[socket.socket], on_ready: Callable[[], None]
) -> None:
    """Replace workers that die. Their sockets stay open here, so connections wait meanwhile."""
    from bot.service.log import configure_log, log

    configure_log()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit())
    running: dict[BaseProcess, socket.socket] = {}

    def start(listener: socket.socket) -> Connection:
        receiver, sender = _SPAWN.Pipe(duplex=False)
        process = _SPAWN.Process(target=_work, args=(settings, listener, sender))
        process.start()
        running[process] = listener
        return receiver

    try:
        for pipe in [start(listener) for listener in listeners]:
            if problem := _start_problem(pipe):
                raise SetupError(problem)
        on_ready()
        while True:
            wait([process.sentinel for process in running])
            for process in [process for process in running if not process.is_alive()]:
                log.error("worker_died", exit_code=process.exitcode)
                if problem := _start_problem(start(running.pop(process))):
                    log.error("worker_cannot_start", cause=problem)
                    time.sleep(1)
    finally:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, signal.SIG_IGN)
        for listener in listeners:
            listener.close()
        for process in running:
            process.terminate()
        deadline = time.monotonic() + _STOP_SECONDS
        for process in running:
            process.join(max(0, deadline - time.monotonic()))
            process.kill()


def _start_problem(pipe: Connection) -> str:
    try:
        return str(pipe.recv())
    except EOFError:
        return "A worker ended while it was starting."


def _work(settings: Settings, listener: socket.socket, pipe: Connection) -> None:
    tune_memory()  # before the imports, which it shortens
    from bot.server.lifecycle import run_worker

    try:
        run_worker(settings, listener, lambda: pipe.send(""))
    except BotsaError as error:
        pipe.send(str(error))
