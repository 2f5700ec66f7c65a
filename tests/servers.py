"""Real servers on loopback: Redis, PostgreSQL and `botsa serve`. Use each in a `with` block."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from tests.fakes.inbound import Inbound
from tests.programs import free_port, listens, require, wait_until

BOTSA = [sys.executable, "-m", "bot"]
METRICS_TOKEN = "fake-metrics-token"
SETTING_PREFIXES = ("BOTSA_", "TWILIO_", "TELEGRAM_", "AFRICASTALKING_")


class Server:
    process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.kill()

    def launch(self, command, **options):
        self.process = subprocess.Popen(command, start_new_session=True, **options)

    def kill(self):
        """kill -9, of its children too."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


def _freeze(pid):
    """On a busy machine the signal takes a while, in which a server could still start a child."""
    os.kill(pid, signal.SIGSTOP)
    stat = Path(f"/proc/{pid}/stat")
    wait_until(lambda: stat.read_text().rpartition(")")[2].split()[0] in "TZ", pause=0.001)


class Redis(Server):
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.launch([require("redis-server"), *options], stdout=subprocess.DEVNULL)
        wait_until(lambda: listens(self.port))


class Postgres(Server):
    def __init__(self, *options):
        self._options = options
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self._programs = Path(require("initdb", *debian)).resolve().parent
        self._names = itertools.count()
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="botsa-postgres-"))
        self._quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": "/"}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "nobody")
            self._quietly["user"] = "nobody"
        options = ["-D", self.folder, "-U", "botsa", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([self._programs / "initdb", *options], check=True, **self._quietly)

    def __exit__(self, *error):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def url(self, name="postgres"):
        return f"postgresql://botsa@127.0.0.1:{self.port}/{name}"

    def start(self):
        options = ["-D", self.folder, "-p", str(self.port), "-h", "127.0.0.1", "-k", ""]
        self.launch([self._programs / "postgres", *options, *self._options], **self._quietly)
        wait_until(self._answers, 60)

    def kill(self):
        """Its immediate shutdown, which is a crash: the next start recovers from the log."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()

    @contextmanager
    def frozen(self):
        """It keeps its connections open, and answers on none."""
        pid = self.process.pid
        _freeze(pid)
        backends = list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
        try:
            for backend in backends:
                _freeze(backend)
            yield
        finally:
            for stopped in (*backends, pid):
                os.kill(stopped, signal.SIGCONT)

    def _answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True

    def new_database(self, template="template1"):
        name = f"botsa_{next(self._names)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            # From version 15, the default is to copy through the log, which takes twice as long.
            how = "STRATEGY FILE_COPY" if connection.info.server_version >= 150_000 else ""
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} {how}")
        return self.url(name)


def index_apart(shared, folder):
    """For an installation with so many indexes that it would push others out of a shared folder."""
    folder.mkdir(exist_ok=True)
    for file in shared.glob("*.npz"):
        if not file.name.startswith(("faq-", "languages-")):
            with suppress(FileExistsError):
                (folder / file.name).symlink_to(file)
    return folder


class Botsa(Server):
    """An installation. `run` works whether or not it is serving."""

    def __init__(self, folder, settings=None, *, workers=1, index=None):
        """Installations that name the same `index` folder build each index only once."""
        self.folder, self.workers, self.port = Path(folder), workers, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.data_dir = self.folder / "data"
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        if index and not (self.data_dir / "index").exists():
            (self.data_dir / "index").symlink_to(index)
        self.settings = {"BOTSA_DATA_DIR": str(self.data_dir), "BOTSA_METRICS_TOKEN": METRICS_TOKEN}
        self.settings |= settings or {}
        self.program = BOTSA  # how `start` runs it
        self._output = self.folder / f"serve-{self.port}.log"

    def shift_clock(self, seconds):
        """From its next start, or at once if that was after an earlier call."""
        link, new = self.folder / "clock", self.folder / "new-clock"
        new.symlink_to(str(seconds))
        new.replace(link)
        self.settings["SHIFTED_CLOCK"] = str(link)
        self.program = [sys.executable, "-P", Path(__file__).with_name("shifted_clock.py")]

    def _options(self):
        outside = {k: v for k, v in os.environ.items() if not k.startswith(SETTING_PREFIXES)}
        return {"env": outside | self.settings, "cwd": self.folder}

    def start(self, *, wait_for_index=True):
        options = ["--port", str(self.port), "--workers", str(self.workers)]
        with self._output.open("ab") as output:
            seen = output.tell()
            command = [*self.program, "serve", *options]
            self.launch(command, stdout=output, stderr=output, **self._options())

        def listening():
            assert self.process.poll() is None, self.output
            return b"is listening on" in self._output.read_bytes()[seen:]

        wait_until(listening, 240)
        if wait_for_index:
            self.wait_for_index()

    def wait_for_index(self):
        """Until each worker serves the stored FAQ. A connection may reach any of them."""

        def is_indexed():
            assert self.process.poll() is None, self.output
            return all(self.state()["faq"] == "ok" for _ in range(1 + 7 * (self.workers - 1)))

        wait_until(is_indexed, 240, pause=0.2)

    def state(self):
        return json.loads(self.get("/readyz").body)

    @contextmanager
    def indexing_paused(self):
        """From the birth of the process that builds the index, as if that took very long."""
        [child] = wait_until(self.children, 60, pause=0.01)
        os.kill(child, signal.SIGSTOP)
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                os.kill(child, signal.SIGCONT)

    def stop(self):
        """SIGTERM. Returns the exit code."""
        self.process.terminate()
        return self.process.wait(60)

    @property
    def output(self):
        return self._output.read_text()

    def events(self, name):
        """The service log's lines for one event."""
        lines = (json.loads(line) for line in self.output.splitlines() if line.startswith("{"))
        return [line for line in lines if line["event"] == name]

    def get(self, path, headers=None):
        return Inbound(path, headers or {}, b"", "GET").post(self.url)

    def metrics(self):
        return self.get("/metrics", {"Authorization": f"Bearer {METRICS_TOKEN}"}).body

    def children(self, named="spawn_main"):
        """The ids of the worker and job processes that the first process has started."""
        found = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                is_ours = int(stat.read_text().rpartition(")")[2].split()[1]) == self.process.pid
                if is_ours and named in stat.with_name("cmdline").read_text():
                    found.append(int(stat.parent.name))
        return found

    def run(self, *arguments, input="", check=True):
        command = [*BOTSA, *map(str, arguments)]
        done = subprocess.run(
            command, input=input, capture_output=True, text=True, timeout=600, **self._options()
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def spawn(self, *arguments, stdin=None):
        command = [*BOTSA, *map(str, arguments)]
        return subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.PIPE, text=True, **self._options()
        )

    def turns(self):
        return [json.loads(line) for line in self.run("logs", "--json").stdout.splitlines()]
