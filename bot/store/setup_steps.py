"""Which steps towards going live were done, where nothing else shows it."""

from sqlalchemy import select

from bot.store.database import Database
from bot.store.schema import properties

_PREFIX = "done: "


def mark_done(database: Database, step: str) -> None:
    with database.write() as connection:
        database.set_property(connection, _PREFIX + step, "")


def done_steps(database: Database) -> set[str]:
    with database.read() as connection:
        names = select(properties.c.name).where(properties.c.name.startswith(_PREFIX))
        return {name.removeprefix(_PREFIX) for name in connection.scalars(names)}
