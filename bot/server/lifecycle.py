"""One worker's life: open, serve, and on SIGTERM finish what is under way."""

import asyncio
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable

import uvloop
from aiohttp import web

from bot.server.app import make_app
from bot.server.supervisor import BACKLOG
from bot.service.background_jobs import report_own_faults, run_jobs_while_leader
from bot.service.fair_queue import DEADLINE_SECONDS
from bot.service.log import configure_log, described, log
from bot.service.worker import Worker
from bot.settings import Settings

_SENDS_DRAIN_SECONDS = 15
_STOP_SECONDS = 25  # for the requests and then the sends that are under way


def run_worker(settings: Settings, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    configure_log()
    uvloop.run(_serve(Worker(settings), listener, on_ready))


async def _serve(worker: Worker, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    stop = _stop_signal()
    try:
        await asyncio.gather(*(adapter.open() for adapter in worker.adapters.values()))
        # No access log: the unsigned gateways' addresses hold a secret.
        app = make_app(worker)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=DEADLINE_SECONDS + 3)
        await runner.setup()
        await web.SockSite(runner, listener, backlog=BACKLOG).start()
        dispatchers = [
            asyncio.create_task(dispatcher.run()) for dispatcher in worker.dispatchers.values()
        ]
        upkeep = [
            asyncio.create_task(worker.reloader.follow()),
            asyncio.create_task(report_own_faults(worker)),
            asyncio.create_task(run_jobs_while_leader(worker)),
        ]
        on_ready()

        stopped = asyncio.create_task(stop.wait())
        ended, _ = await asyncio.wait(
            [stopped, *dispatchers, *upkeep], return_when="FIRST_COMPLETED"
        )
        log.info("draining")
        _exit_by_force_after(_STOP_SECONDS)
        for task in upkeep:
            task.cancel()
        await runner.cleanup()
        await asyncio.wait(upkeep)
        for dispatcher in worker.dispatchers.values():
            dispatcher.drain()
        if dispatchers:
            await asyncio.wait(dispatchers, timeout=_SENDS_DRAIN_SECONDS)
    finally:
        await worker.close()
    # A worker without its dispatchers or background jobs must not go on looking healthy.
    for error in filter(None, (task.exception() for task in ended)):
        log.error("worker_crashed", **described(error))
        sys.exit(1)


def _exit_by_force_after(seconds: float) -> None:
    """A thread that waits on a hung database cannot be stopped. Nothing acknowledged is lost."""

    def exit_now() -> None:
        log.error("stopped_by_force")
        for child in multiprocessing.active_children():
            child.kill()
        os._exit(1)

    timer = threading.Timer(seconds, exit_now)
    timer.daemon = True
    timer.start()


def _stop_signal() -> asyncio.Event:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)
    if parent := multiprocessing.parent_process():

        def orphaned() -> None:
            loop.remove_reader(parent.sentinel)
            stop.set()

        loop.add_reader(parent.sentinel, orphaned)
    return stop
