"""What a page's handler is given, and the ways in which it can answer."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Literal
from urllib.parse import quote, unquote

from aiohttp import web
from multidict import MultiDict

from bot.console.content_cache import ContentCache
from bot.console.rendering import ROOT, link, render
from bot.console.state import Console, Pool
from bot.store.activity import record
from bot.store.inbox import NEED_A_PERSON, alarms, count_open
from bot.store.operators import Operator

Access = Literal["anyone", "operator", "admin"]
Handler = Callable[["RequestContext"], web.Response]
NUMBER = r"\d{1,18}"  # as large as a database's integers go
SESSION_COOKIE = "botsa_session"
NOBODY = Operator("", "")
_FLASH_COOKIE = "botsa_news"
_LINE_BREAK = re.compile(r"\r\n|[\r\v\f]")
_CONTROLS = re.compile("[\0-\x08\x0e-\x1f\x7f\ud800-\udfff]+")


@dataclass(frozen=True, slots=True)
class Route:
    method: str
    path: str
    handler: Handler
    access: Access
    pool: Pool
    upload: bool


class Routes(list[Route]):
    """A POST that is refused is answered by the GET of its path, which shows the form again."""

    def get(
        self, path: str, access: Access = "operator", pool: Pool = "pages"
    ) -> Callable[[Handler], Handler]:
        return self._add("GET", path, access, pool, upload=False)

    def post(
        self, path: str, access: Access = "admin", pool: Pool = "pages", *, upload: bool = False
    ) -> Callable[[Handler], Handler]:
        return self._add("POST", path, access, pool, upload=upload)

    def _add(
        self, method: str, path: str, access: Access, pool: Pool, *, upload: bool
    ) -> Callable[[Handler], Handler]:
        def add(handler: Handler) -> Handler:
            pattern = path.replace("{number}", f"{{number:{NUMBER}}}")
            self.append(Route(method, pattern, handler, access, pool, upload))
            return handler

        return add


def _cleaned(value: str) -> str:
    """A control character inside a word stays visible: dropping it could turn 1-2 into 12."""
    value = _LINE_BREAK.sub("\n", value)

    def mark(found: re.Match[str]) -> str:
        sides = value[found.start() - 1 : found.start()], value[found.end() : found.end() + 1]
        return "\ufffd" if all(side.strip() for side in sides) else ""

    return _CONTROLS.sub(mark, value)


class Fields:
    """A query's or form's values. One that is missing is empty."""

    def __init__(self, values: MultiDict[str] | None = None) -> None:
        self._values = values or MultiDict()

    def __bool__(self) -> bool:
        return bool(self._values)

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def __getitem__(self, name: str) -> str:
        return self.get(name)

    def get(self, name: str, default: str = "") -> str:
        return _cleaned(self._values.get(name, default))

    def all(self, name: str) -> list[str]:
        return [_cleaned(value) for value in self._values.getall(name, [])]

    def number(self, name: str) -> int:
        return next(iter(self.numbers(name)), 0)

    def numbers(self, name: str) -> list[int]:
        words = " ".join(self.all(name)).split()
        return [int(word) for word in words if re.fullmatch(NUMBER, word)]

    def day(self, name: str) -> date | None:
        try:
            day = date.fromisoformat(self[name])
        except ValueError:
            return None
        return day if 1970 < day.year < 9999 else None

    def but(self, **changed: object) -> dict[str, object]:
        return {name: self[name] for name in self._values} | changed


@dataclass(frozen=True, slots=True)
class Waiting:
    """What every page shows of the inbox."""

    urgent: int = 0  # that nobody has taken, or that hold an unread emergency
    newest_urgent: float = 0
    by_reason: Counter[str] = field(default_factory=Counter)

    @property
    def total(self) -> int:
        return sum(self.by_reason[reason] for reason in NEED_A_PERSON)


@dataclass
class RequestContext:
    console: Console
    request: web.Request
    token: str  # the browser's cookie, which is a session's only once someone has signed in
    query: Fields
    operator: Operator = NOBODY
    form: Fields = field(default_factory=Fields)
    upload: web.FileField | None = None
    error: str = ""  # why the form that is being shown again was refused

    def __post_init__(self) -> None:
        self.worker = self.console.worker
        self.settings, self.database = self.worker.settings, self.worker.database
        self.repository = self.worker.repository

    @cached_property
    def content(self) -> ContentCache:
        return self.console.content()

    @cached_property
    def csrf(self) -> str:
        return hashlib.sha256(f"form {self.token}".encode(errors="replace")).hexdigest()

    @property
    def number(self) -> int:
        """The one in the path."""
        return int(self.request.match_info["number"])

    @property
    def is_poll(self) -> bool:
        return "X-Poll" in self.request.headers

    @property
    def origin(self) -> str:
        return self.settings.public_url or f"{self.request.scheme}://{self.request.host}"

    def today(self) -> date:
        return datetime.now(self.settings.timezone).date()

    def skip(self, per_page: int) -> int:
        return min(self.query.number("page"), 10**6) * per_page

    def record(self, action: str) -> None:
        with self.database.write() as connection:
            record(connection, self.operator.name, action)

    def part(self, template: str, **values: object) -> web.Response:
        html = render(template, ctx=self, query=self.query, form=self.form, **values)
        return web.Response(text=html, content_type="text/html", status=422 if self.error else 200)

    def page(self, template: str, **values: object) -> web.Response:
        waiting = Waiting()
        if self.operator is not NOBODY:
            with self.database.read() as connection:
                waiting = Waiting(*alarms(connection), count_open(connection))
        flash = "" if self.is_poll else unquote(self.request.cookies.get(_FLASH_COOKIE, ""))
        response = self.part(template, waiting=waiting, flash=flash, **values)
        if flash:
            self.set_cookie(response, _FLASH_COOKIE, "", 0)
        return response

    def go(self, path: str, flash: str = "", **query: object) -> web.Response:
        response = web.Response(status=303, headers={"Location": link(path, **query)})
        if flash:
            self.set_cookie(response, _FLASH_COOKIE, quote(flash[:300]), 60)
        return response

    def download(self, name: str, content: bytes) -> web.Response:
        return web.Response(
            body=content,
            content_type="text/csv" if name.endswith(".csv") else "application/octet-stream",
            headers={"Content-Disposition": f'attachment; filename="{name}"'},
        )

    def set_cookie(
        self, response: web.Response, name: str, value: str, seconds: int | None = None
    ) -> None:
        headers = self.request.headers
        over_tls = headers.get("Origin", "").startswith("https:") or (
            headers.get("X-Forwarded-Proto", self.request.scheme).startswith("https")
        )
        response.set_cookie(
            name, value, max_age=seconds, path=ROOT, httponly=True, samesite="Lax", secure=over_tls
        )


def fingerprint(*shown: object) -> str:
    """Sent with a form, to tell whether what it was made from has changed since."""
    return hashlib.sha256(repr(shown).encode(errors="replace")).hexdigest()[:24]
