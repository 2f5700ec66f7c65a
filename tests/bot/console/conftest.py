"""One real server for each kind of database, put back to the same state before every test."""

import pytest

from bot.content.contents import Change, Contents
from bot.content.publishing import publish
from bot.content.repository import ContentRepository
from bot.settings import Settings
from bot.store import schema
from bot.store.auth_tokens import issue
from bot.store.database import open_database
from bot.store.operators import add_operator, hash_password
from tests.bot.console.clinic import ENTRIES
from tests.console_client import PASSWORD, ConsoleClient
from tests.fakes import twilio
from tests.programs import wait_until
from tests.servers import Botsa, index_apart

_HASHED = hash_password(PASSWORD)
_CLEARED = ("turns", "senders", "tallies", "subject_tallies", "cases", "activity", "operators")

_SET_IN_THE_CONSOLE = schema.properties.c.name.regexp_match("^(done: |opening hours)")


class Clinic:
    def __init__(self, botsa, fake, database):
        self.botsa, self.fake, self.database = botsa, fake, database
        self.repository = ContentRepository(database)
        self._at_first = Contents({entry.id: entry for entry in ENTRIES}, self.contents.bodies)

    def reset(self):
        self.fake.sent.clear()
        with self.database.write() as connection:
            for name in (*_CLEARED, "sign_in_tries"):
                connection.execute(schema.metadata.tables[name].delete())
            connection.execute(schema.properties.delete().where(_SET_IN_THE_CONSOLE))
            for name, role in (("ada", "admin"), ("bo", "counsellor")):
                add_operator(self.database, connection, name, role, _HASHED)
        now, wanted = self.contents, self._at_first
        keys = [("entry", key) for key in now.by_id | wanted.by_id]
        self.repository.save(now, wanted, [*keys, *now.bodies | wanted.bodies], "tests", "Reset")

    @property
    def contents(self):
        return self.repository.read()

    @property
    def entries(self):
        return self.contents.by_id

    @property
    def overrides(self):
        """The kind and key of all that is stored beside the FAQ."""
        return {(kind, key) for kind, key in self.contents.bodies if kind != "starter"}

    def publish(self, *entries, note=""):
        """As a colleague would."""
        changes = [Change(one.id, self.entries.get(one.id), one) for one in entries]
        publish(self.repository, changes, "cy", note)

    def client(self, name):
        client = ConsoleClient(self.botsa.url)
        with self.database.write() as connection:
            client.cookies["botsa_session"] = issue(connection, "session", name)
        client.get("/pulse")
        return client

    def in_service(self):
        client = self.client("ada")
        wait_until(lambda: "is learning" not in client.get("/pulse"), 180)

    def text(self, words, sender="+26771234567"):
        """The bot's reply."""
        reply = twilio.twiml(twilio.text(self.botsa.url, words, sender).post(self.botsa.url).body)
        return reply and reply.text

    def rows(self, name):
        table = schema.metadata.tables[name]
        with self.database.read() as connection:
            return connection.execute(table.select().order_by(*table.primary_key)).all()

    def change(self, name, **values):
        with self.database.write() as connection:
            connection.execute(schema.metadata.tables[name].update().values(values))


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def served_clinic(request, tmp_path_factory, index):
    url = request.param != "sqlite" and request.getfixturevalue("postgres").new_database()
    with twilio.FakeTwilio() as fake:
        more = {"BOTSA_DATABASE_URL": url or "", "BOTSA_SEGMENT_COST": "0.5"}
        own_index = index_apart(index, request.config.cache.mkdir("console-index"))
        botsa = Botsa(tmp_path_factory.mktemp("clinic"), fake.settings | more, index=own_index)
        with open_database(Settings(data_dir=botsa.data_dir, database_url=url or None)) as database:
            clinic = Clinic(botsa, fake, database)
            clinic.reset()
            with botsa:
                yield clinic


@pytest.fixture
def clinic(served_clinic):
    served_clinic.reset()
    yield served_clinic
    assert not served_clinic.botsa.events("request_crashed")


@pytest.fixture
def answering(clinic):
    """For tests that depend on what the bot answers."""
    clinic.in_service()
    return clinic


@pytest.fixture
def ada(clinic):
    return clinic.client("ada")


@pytest.fixture
def bo(clinic):
    return clinic.client("bo")
