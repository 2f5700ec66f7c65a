"""The desk's opening hours, as an admin set them."""

from pydantic import TypeAdapter
from sqlalchemy import Connection

from bot.conversation.opening_hours import OpeningHours
from bot.store.database import Database

_PROPERTY = "opening hours"
_JSON: TypeAdapter[OpeningHours | None] = TypeAdapter(OpeningHours | None)


def stored_hours(database: Database) -> OpeningHours | None:
    with database.read() as connection:
        return _JSON.validate_json(database.get_property(connection, _PROPERTY) or "null")


def set_hours(database: Database, connection: Connection, hours: OpeningHours | None) -> None:
    database.set_property(connection, _PROPERTY, _JSON.dump_json(hours).decode())
