"""A child process for heavy work, which in a thread would take the GIL from the webhooks."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import ParamSpec, Self, TypeVar

from bot.service.log import configure_log, described, log
from bot.service.memory import tune_memory
from core.errors import BotsaError

_P = ParamSpec("_P")
_T = TypeVar("_T")
_IDLE_SECONDS = 180  # then the process ends, and gives its memory back


class JobFailed(BotsaError):
    pass


class JobProcess:
    """One thread at a time may run jobs. Any thread may close it, which kills a running job."""

    def __init__(self, niceness: int = 10, time_limit: float | None = 1800) -> None:
        self._niceness, self._time_limit = niceness, time_limit
        self._child: tuple[BaseProcess, Connection] | None = None
        self._used_at = 0.0
        self._lock, self._closed = threading.RLock(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, job: Callable[_P, _T], *args: _P.args, **named: _P.kwargs) -> _T:
        try:
            # Not as the process's arguments: `start` would wait for ever on a child that died.
            pipe = self._pipe()
            pipe.send((job, args, named))
            if not pipe.poll(self._time_limit):
                raise EOFError
            result: _T | BotsaError = pipe.recv()
        except (EOFError, OSError):
            self._kill()
            raise JobFailed("The work stopped early. The machine may be out of memory.") from None
        self._used_at = time.monotonic()
        if isinstance(result, BotsaError):
            raise result
        return result

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _pipe(self) -> Connection:
        with self._lock:
            if self._closed:
                raise EOFError
            about_to_end = time.monotonic() - self._used_at > _IDLE_SECONDS - 10
            if not self._child or about_to_end or not self._child[0].is_alive():
                self._kill()
                spawn = multiprocessing.get_context("spawn")
                ours, theirs = spawn.Pipe()
                process = spawn.Process(target=_work, args=(self._niceness, theirs), daemon=True)
                process.start()
                theirs.close()
                self._child = (process, ours)
            return self._child[1]

    def _kill(self) -> None:
        with self._lock:
            if child := self._child:
                self._child = None
                child[0].kill()
                child[0].join(1)


def _work(niceness: int, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server ends this process when it stops
    os.nice(niceness)
    tune_memory()
    configure_log()
    with suppress(EOFError, OSError):
        while pipe.poll(_IDLE_SECONDS):
            job, args, named = pipe.recv()
            try:
                result = job(*args, **named)
            except BotsaError as error:
                result = error
            except Exception as error:
                log.error("job_crashed", **described(error))
                result = JobFailed("Something went wrong. The service's log says where.")
            pipe.send(result)
