"""The HTTP surface: webhooks, health and metrics. The console adds its own routes."""

import asyncio
import hmac
from contextlib import suppress

from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CONTENT_TYPE_LATEST
from prometheus_client.core import GaugeMetricFamily

from adapters.base import Refused, Request, Response
from adapters.layout import fit
from adapters.message import Message
from bot.api.app import mount_api
from bot.console.app import mount_console
from bot.conversation.replies import busy_reply
from bot.service import metrics
from bot.service.fair_queue import Overloaded
from bot.service.log import described, log
from bot.service.worker import Worker
from bot.store.database import StoreUnavailable
from core.errors import NotIndexed

WORKER = web.AppKey("worker", Worker)
MAX_WEBHOOK_BYTES = 256 * 1024
_UNAVAILABLE = (Overloaded, NotIndexed, StoreUnavailable)
_BODY_SECONDS = 10
_PROBE_SECONDS = 5
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Via")


def make_app(worker: Worker) -> web.Application:
    app = web.Application(middlewares=[_private_errors], client_max_size=MAX_WEBHOOK_BYTES)
    app[WORKER] = worker
    app.router.add_route("*", "/webhooks/{channel}", _webhook)
    app.router.add_route("*", "/webhooks/{channel}/{rest:.*}", _webhook)
    app.router.add_get("/healthz", _health)
    app.router.add_get("/readyz", _readiness)
    app.router.add_get("/metrics", _metrics)
    mount_api(app, worker)
    mount_console(app, worker)
    return app


@web.middleware
async def _private_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except web.HTTPException:
        raise
    except _UNAVAILABLE as error:
        log.error("unavailable", cause=str(error) or "overloaded")
        return web.Response(status=503, text="Busy. Try again.\n", headers={"Retry-After": "2"})
    except Exception as error:
        log.error("request_crashed", **described(error))
        return web.Response(
            status=500, text="Something went wrong. The service's log says where.\n"
        )


async def _webhook(request: web.Request) -> web.Response:
    worker = request.app[WORKER]
    adapter = worker.adapters.get(request.match_info["channel"])
    if adapter is None:
        raise web.HTTPNotFound
    try:
        event = adapter.receive(await _read(request))
        handled = await worker.intake.accept(adapter, event) if event else None
    except Refused as refusal:
        metrics.REFUSALS.labels(adapter.name, refusal.status).inc()
        log.warning("refused", channel=adapter.name, status=refusal.status, reason=str(refusal))
        return web.Response(status=refusal.status, text=f"{refusal}\n")
    except _UNAVAILABLE as error:
        metrics.REFUSALS.labels(adapter.name, 503).inc()
        if not (isinstance(event, Message) and event.address.medium == "ussd"):
            raise
        # It never comes again, and after an error the network shows only its own message.
        log.error("unavailable", cause=str(error) or "overloaded")
        busy = busy_reply(worker.reloader.current.texts, worker.settings)
        return _as_web(adapter.respond(event, fit(busy, "ussd", 1).outgoing, ""))
    reply, reference = (handled.reply, handled.key) if handled else (None, "")
    response = _as_web(adapter.respond(event, reply, reference))
    return await worker.intake.respond(request, response, handled)


def _as_web(response: Response) -> web.Response:
    return web.Response(body=response.body, headers=response.headers)


async def _read(request: web.Request) -> Request:
    too_large = Refused(413, f"the body is over {MAX_WEBHOOK_BYTES} bytes")
    if (request.content_length or 0) > MAX_WEBHOOK_BYTES:
        raise too_large
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            body = await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (TimeoutError, ConnectionError, web.RequestPayloadError):
        raise Refused(400, "the body did not arrive whole") from None
    origin = f"{request.scheme}://{request.headers.get('Host', '')}"
    return Request(request.method, origin, request.raw_path, request.headers, body)


async def _health(_: web.Request) -> web.Response:
    return web.json_response({"alive": True})


async def _readiness(request: web.Request) -> web.Response:
    """Ready means that a message could be stored and answered now. The rest only adds notes."""
    worker = request.app[WORKER]
    try:
        await asyncio.wait_for(asyncio.to_thread(worker.database.probe), _PROBE_SECONDS)
        problem = ""
    except StoreUnavailable as error:
        problem = error.public
    except TimeoutError:
        problem = "The database does not answer."
    snapshot = worker.reloader.current
    is_ready = not problem and snapshot.engine is not None
    state = {"ready": is_ready, "database": problem or "ok"}
    if worker.settings.redis_url:
        state["redis"] = "ok" if await _redis_is_up(worker) else "down"
    state["faq"] = worker.reloader.state
    state["emergencies"] = "only the plainest are recognised" if snapshot.detector_fault else "ok"
    return web.json_response(state, status=200 if is_ready else 503)


async def _metrics(request: web.Request) -> web.Response:
    worker = request.app[WORKER]
    if not _may_read_metrics(request, worker):
        raise web.HTTPUnauthorized(
            text="Set BOTSA_METRICS_TOKEN, and send it as a bearer token.\n",
            headers={"WWW-Authenticate": "Bearer"},
        )

    # A proxy that adds no header passes for a local caller, so only a token opens the counts.
    has_token = worker.settings.metrics_token is not None

    def read_store() -> list[GaugeMetricFamily]:
        if not has_token:
            worker.database.probe()
            return []
        problems = [problem.alert for problem in worker.problems()]
        return metrics.stored_gauges(worker.database, worker.adapters, problems)

    try:
        gauges, is_up = await asyncio.wait_for(asyncio.to_thread(read_store), _PROBE_SECONDS), True
    except (StoreUnavailable, TimeoutError):
        gauges, is_up = [], False
    gauges += metrics.health_gauges(
        database_up=is_up,
        redis_up=await _redis_is_up(worker) if worker.settings.redis_url else None,
        build_failed=bool(worker.reloader.problem),
        classifier_up=not worker.reloader.current.detector_fault,
        counts_hidden=not has_token,
    )
    body = metrics.exposition(gauges, with_counters=has_token)
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})


async def _redis_is_up(worker: Worker) -> bool:
    """Within a limit, since a hung database can use up the threads."""
    with suppress(TimeoutError):
        return await asyncio.wait_for(asyncio.to_thread(worker.redis_cache.is_up), _PROBE_SECONDS)
    return False


def _may_read_metrics(request: web.Request, worker: Worker) -> bool:
    if token := worker.settings.metrics_token:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        return hmac.compare_digest(given, f"Bearer {token.get_secret_value()}".encode())
    loopback = ("127.0.0.1", "::1", "localhost")
    host = request.headers.get("Host", "").rsplit(":", 1)[0].strip("[]")
    proxied = any(header in request.headers for header in _PROXY_HEADERS)
    return request.remote in loopback and host in loopback and not proxied
