"""Every console request passes here: who is asking, whether they may, and safe headers."""

import asyncio
import gzip
import hmac
import secrets
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar
from urllib.parse import parse_qsl

from aiohttp import web
from aiohttp.typedefs import Handler
from multidict import MultiDict

from bot.console.rendering import ROOT
from bot.console.request_context import NOBODY, SESSION_COOKIE, Fields, RequestContext, Route
from bot.console.state import Console, Pool
from bot.store.auth_tokens import signed_in
from bot.store.database import StoreUnavailable
from core.errors import BotsaError, NotIndexed
from core.tables.limits import MAX_BYTES, MEGABYTE

_T = TypeVar("_T")
MAX_FORM_BYTES = 4 * MEGABYTE
_MAX_STRANGER_BYTES = 8 * 1024
_MAX_FIELDS = 500
_MOST_WAITING = {"pages": 200}  # in one pool; the slow ones take 8
_SIGNED_OUT = "You are signed out, so nothing was done. Sign in, and what you typed comes back."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Middleware:
    def __init__(self, console: Console, routes: Sequence[Route]) -> None:
        self._console = console
        self._forms = {route.path: route for route in routes if route.method == "GET"}
        self._waiting: Counter[Pool] = Counter()
        self.not_found = self.handler(Route("GET", "", _no_such_page, "operator", "pages", False))

    def handler(self, route: Route) -> Handler:
        return partial(self._handle, route)

    async def _handle(self, route: Route, request: web.Request) -> web.Response:
        known = request.cookies.get(SESSION_COOKIE)
        query = Fields(MultiDict(request.query))
        ctx = RequestContext(self._console, request, known or secrets.token_urlsafe(24), query)
        try:
            response = await self._admit(route, ctx)
        except Refusal as refusal:
            response = _stop_page(ctx, refusal.status, str(refusal))
        except StoreUnavailable as error:
            response = _stop_page(ctx, 503, f"{error.public} Try again in a moment.")
        except NotIndexed as error:
            response = _stop_page(ctx, 503, f"{error} Try again in a minute.")
        if not known and SESSION_COOKIE not in response.cookies and route.access == "anyone":
            ctx.set_cookie(response, SESSION_COOKIE, ctx.token)  # for the form's CSRF token
        response.headers.update(_HEADERS)
        return response

    async def _admit(self, route: Route, ctx: RequestContext) -> web.Response:
        await self._run("pages", _identify, ctx)
        if route.access != "anyone" and ctx.operator is NOBODY:
            if route.method == "POST" or ctx.is_poll:
                raise Refusal(401, _SIGNED_OUT)
            wanted = ctx.request.raw_path.removeprefix(ROOT)
            return ctx.go("/sign-in", next=wanted)
        if route.access == "admin" and not ctx.operator.is_admin:
            raise Refusal(403, "Only an admin can do that.")
        if route.method == "POST":
            await self._read_form(route, ctx)
        return await self._run(route.pool, partial(self._answer, route), ctx)

    async def _read_form(self, route: Route, ctx: RequestContext) -> None:
        if ctx.request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            raise Refusal(403, "That form came from another site, so nothing was done.")
        most = _MAX_STRANGER_BYTES if ctx.operator is NOBODY else MAX_FORM_BYTES
        most = MAX_BYTES + _MAX_STRANGER_BYTES if route.upload else most
        limit = f"{most // MEGABYTE} MB" if most >= MEGABYTE else f"{most // 1024} KB"
        too_large = Refusal(413, f"That is larger than the limit of {limit}.")
        if (ctx.request.content_length or 0) > most:
            raise too_large
        request = ctx.request.clone(client_max_size=most)
        try:
            async with asyncio.timeout(1800 if route.upload else 120):  # links can be slow
                if route.upload:
                    sent = await request.post()
                    file = sent.get("file")
                    ctx.upload = file if isinstance(file, web.FileField) else None
                    pairs = [(name, text) for name, text in sent.items() if isinstance(text, str)]
                else:
                    pairs = await self._run("pages", _parse_form, await request.read())
        except web.HTTPRequestEntityTooLarge:
            raise too_large from None
        except (TimeoutError, ConnectionError, ValueError, LookupError, web.RequestPayloadError):
            raise Refusal(400, "The form did not arrive whole. Go back and try again.") from None
        ctx.form = Fields(MultiDict(pairs))
        if not hmac.compare_digest(ctx.form["csrf"].encode(), ctx.csrf.encode()):
            raise Refusal(403, "That form is out of date. Go back, reload the page and try again.")

    async def _run(self, pool: Pool, work: Callable[..., _T], argument: object) -> _T:
        if self._waiting[pool] >= _MOST_WAITING.get(pool, 8):
            raise Refusal(503, "The console is busy. Try again in a moment.")
        self._waiting[pool] += 1
        try:
            threads = self._console.pools[pool]
            return await asyncio.get_running_loop().run_in_executor(threads, work, argument)
        finally:
            self._waiting[pool] -= 1

    def _answer(self, route: Route, ctx: RequestContext) -> web.Response:
        try:
            return _for_the_wire(ctx, route.handler(ctx))
        except StoreUnavailable:
            raise
        except BotsaError as error:
            if route.method == "POST" and (form := self._forms.get(route.path)):
                ctx.error = str(error)
                return self._answer(form, ctx)
            if isinstance(error, NotIndexed):
                raise
            missing = route.method == "GET" and not ctx.error
            raise Refusal(404 if missing else 422, str(error)) from None


def _identify(ctx: RequestContext) -> None:
    with ctx.database.read() as connection:
        ctx.operator = signed_in(connection, ctx.token) or NOBODY


def _parse_form(body: bytes) -> list[tuple[str, str]]:
    return parse_qsl(body.decode(), keep_blank_values=True, max_num_fields=_MAX_FIELDS)


def _no_such_page(_: RequestContext) -> web.Response:
    raise Refusal(404, "There is no such page.")


def _stop_page(ctx: RequestContext, status: int, message: str) -> web.Response:
    back_to = ctx.request.headers.get("Referer", "").partition(ROOT)[2]
    response = ctx.part("stopped.html", message=message, status=status, back_to=back_to)
    response.set_status(status)
    return response


def _for_the_wire(ctx: RequestContext, response: web.Response) -> web.Response:
    headers, body = ctx.request.headers, response.body
    if not isinstance(body, bytes) or not response.content_type.startswith("text/"):
        return response
    if ctx.is_poll:
        response.headers["ETag"] = tag = f'"{zlib.crc32(body):08x}"'
        if headers["X-Poll"] == tag:
            return web.Response(status=204)
    # Not for a request that another site caused: it could learn secrets from the size (BREACH).
    foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if "gzip" in headers.get("Accept-Encoding", "") and not foreign:
        response.body = gzip.compress(body, 5)
        response.headers["Content-Encoding"] = "gzip"
    return response
