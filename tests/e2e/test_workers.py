"""Several workers, and stores that fail."""

import fcntl
import json
import os
import resource
import signal
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from bot.content.contents import Change
from bot.content.publishing import publish
from bot.content.repository import ContentRepository
from bot.service.fair_queue import MAX_WAITING
from bot.settings import Settings
from bot.store.database import open_database
from tests.content import entry
from tests.fakes import africastalking, flow, twilio
from tests.fakes.inbound import Inbound
from tests.programs import listens, wait_until
from tests.servers import Postgres

SHARES_NOTHING = True
FAQ = "question,answer\nWhen does the library open?,At nine.\nHow do I renew a book?,At the desk.\n"


def ask(botsa, text="MENU", sender="+26770000001", **more):
    return twilio.text(botsa.url, text, sender, **more).post(botsa.url)


@contextmanager
def writers_held_up(botsa):
    with (botsa.data_dir / "botsa.db-lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def test_an_import_reaches_every_worker_and_a_dead_one_is_replaced(serve, fake_twilio):
    botsa = serve(fake_twilio.settings, workers=2)
    (botsa.folder / "faq.csv").write_text(FAQ)
    botsa.run("faq", "import", "faq.csv", "--replace")
    wait_until(lambda: len(botsa.events("published")) == 2, 120)
    os.kill(botsa.children()[0], signal.SIGKILL)
    wait_until(lambda: botsa.events("worker_died"))
    for number in range(12):
        assert b"At nine." in ask(botsa, "when does the library open", f"+267{number:08}").body
    counted = b'botsa_turns_total{channel="twilio",decision="answer"} 12.0'
    assert counted in botsa.metrics()
    assert botsa.stop() == 0


def test_with_the_database_down_nothing_is_acknowledged_until_it_is_back(serve, fake_twilio):
    with Postgres() as postgres:
        botsa = serve(fake_twilio.settings | {"BOTSA_DATABASE_URL": postgres.url()})
        postgres.kill()
        assert ask(botsa, id="SM1").status == 503
        ready = botsa.get("/readyz")
        assert (ready.status, b"cannot be reached" in ready.body) == (503, True)
        assert botsa.get("/healthz").status == 200
        assert b"botsa_database_up 0.0" in botsa.metrics()
        postgres.start()
        wait_until(lambda: botsa.get("/readyz").status == 200)
        assert ask(botsa, id="SM1").status == 200
        assert len(botsa.turns()) == 1


def test_with_no_room_to_write_nothing_is_acknowledged(serve, fake_twilio):
    botsa, unlimited = serve(fake_twilio.settings), resource.RLIM_INFINITY
    ask(botsa)
    resource.prlimit(botsa.process.pid, resource.RLIMIT_FSIZE, (8192, unlimited))
    assert (ask(botsa).status, botsa.get("/readyz").status) == (503, 503)
    resource.prlimit(botsa.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert ask(botsa).status == 200
    assert len(botsa.turns()) == 2


def test_overload_is_kept_or_refused_while_the_rest_wait(serve, fake_twilio, fake_africastalking):
    settings = fake_twilio.settings | fake_africastalking.settings | {"BOTSA_API_TOKEN": flow.TOKEN}
    botsa = serve(settings | {"BOTSA_EMERGENCY_NUMBER": "997", "BOTSA_ENCODER": "off"}, faq=FAQ)
    count = MAX_WAITING + 20

    def call(number):
        body = json.dumps({"id": str(number), "sender": "one program", "text": "MENU"}).encode()
        headers = {"Authorization": f"Bearer {flow.TOKEN}"}
        return Inbound("/api/v1/messages", headers, body).post(botsa.url)

    def dial(number):
        return africastalking.ussd(sender=f"+268{number:08}").post(botsa.url).body.decode()

    with ThreadPoolExecutor(3 * count) as pool, writers_held_up(botsa):
        calls = {str(n): pool.submit(call, n) for n in range(count)}
        wait_until(lambda: sum(future.done() for future in calls.values()) >= 19)
        screens = [pool.submit(dial, n) for n in range(count // 2 + 20)]
        busy = wait_until(lambda: [future.result() for future in screens if future.done()])
        texts = {
            f"SM{n}": pool.submit(ask, botsa, sender=f"+267{n:08}", id=f"SM{n}") for n in range(20)
        }
    assert busy[0].startswith("END In an emergency") and busy[0].endswith("Emergency: 997")
    assert {future.result().status for future in calls.values()} == {200, 503}
    assert all(b"Pick a number" in future.result().body for future in texts.values())
    acknowledged = {id for id, future in (calls | texts).items() if future.result().status == 200}
    assert acknowledged <= {turn["message_id"] for turn in botsa.turns()}
    assert "more messages arrived than Botsa could" in botsa.run("doctor", check=False).stdout


def test_a_reply_that_no_response_carried_leaves_through_the_outbox(serve, fake_twilio):
    botsa = serve(fake_twilio.settings | {"BOTSA_ENCODER": "off"}, faq=FAQ)
    question = "when does the library open"
    with writers_held_up(botsa), pytest.raises(TimeoutError):
        twilio.text(botsa.url, question, "+26770000002").post(botsa.url, seconds=1)
    wait_until(lambda: fake_twilio.sent)
    with writers_held_up(botsa):
        assert [ask(botsa, question, id="SM1").status for _ in range(2)] == [503, 503]
    wait_until(lambda: len(fake_twilio.sent) == 2)
    assert twilio.twiml(ask(botsa, question, id="SM1").body) is None
    assert all("At nine." in sent.text for sent in fake_twilio.sent)


def test_sigterm_finishes_what_is_under_way(serve, fake_twilio):
    botsa = serve(fake_twilio.settings)
    with ThreadPoolExecutor() as pool, writers_held_up(botsa):
        under_way = pool.submit(ask, botsa)
        time.sleep(1)  # nothing shows from outside that it has arrived
        botsa.process.terminate()
        wait_until(lambda: not listens(botsa.port))
        assert not under_way.done()
    assert b"Pick a topic" in under_way.result().body
    assert botsa.process.wait(30) == 0


def test_sigterm_ends_the_service_while_postgresql_hangs(serve, fake_twilio):
    with Postgres() as postgres:
        botsa = serve(fake_twilio.settings | {"BOTSA_DATABASE_URL": postgres.url()}, faq=FAQ)
        with postgres.frozen():
            assert ask(botsa).status == 503
            assert b"botsa_database_up 0.0" in botsa.metrics()
            botsa.stop()
        assert botsa.events("stopped_by_force")


def test_publishing_goes_on_after_its_child_is_killed_at_birth(serve):
    botsa = serve({"BOTSA_ENCODER": "off"}, faq=FAQ)
    wait_until(lambda: not botsa.children(), 120)
    (botsa.folder / "faq.csv").write_text(f"{FAQ}Is there a fine?,No. {uuid.uuid4()}\n")
    with botsa.spawn("faq", "import", "faq.csv"):
        os.kill(wait_until(botsa.children)[0], signal.SIGKILL)
    wait_until(lambda: botsa.events("build_failed"))
    wait_until(lambda: botsa.events("published"), 120)
    with open_database(Settings(data_dir=botsa.data_dir)) as database:
        for number in range(6):  # each cuts short the training for the one before
            room = entry(f"e{number}", f"Where is room {number}?", "Upstairs.")
            publish(ContentRepository(database), [Change(room.id, None, room)], "test", "")
            time.sleep(0.4)
    wait_until(lambda: botsa.events("published")[-1]["entries"] == 9, 120)
    assert botsa.stop() == 0
    assert "Traceback" not in botsa.output
    assert "BrokenPipe" not in botsa.output


def test_only_a_token_opens_the_counts(serve, fake_twilio):
    botsa = serve(fake_twilio.settings | {"BOTSA_METRICS_TOKEN": ""})
    ask(botsa)
    local = botsa.get("/metrics").body.decode()  # which a proxy that adds no header looks like
    figures = {line.split()[0] for line in local.splitlines() if not line.startswith("#")}
    health = ("database_up", "build_failed", "classifier_up", "counts_hidden")
    assert figures == {f"botsa_{name}" for name in health}
    assert botsa.get("/metrics", {"X-Forwarded-For": "203.0.113.9"}).status == 401
    assert botsa.get("/metrics", {"Host": "helpline.example.org"}).status == 401
    guarded = serve({"BOTSA_METRICS_TOKEN": "t" * 20})
    tokens = ("", "x" * 20, "t" * 20)
    statuses = [guarded.get("/metrics", {"Authorization": f"Bearer {t}"}).status for t in tokens]
    assert statuses == [401, 401, 200]
