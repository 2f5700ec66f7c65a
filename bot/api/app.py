"""Adding the API to the web application: its token, limits, validation and JSON errors."""

import asyncio
import hmac
import time

from aiohttp import web
from pydantic import BaseModel, ValidationError

from adapters.base import Refused
from bot.api.endpoints import ENDPOINTS, Endpoint, turn_json
from bot.api.openapi import document
from bot.service import metrics
from bot.service.fair_queue import Overloaded
from bot.service.log import described, log
from bot.service.turns import TurnResult
from bot.service.worker import Worker
from bot.store.database import StoreUnavailable
from core.errors import NotIndexed

ROOT = "/api/v1"
MAX_BYTES = 256 * 1024  # RapidPro's own limit
_BODY_SECONDS = 10
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "2"},
}


def mount_api(app: web.Application, worker: Worker) -> None:
    token = worker.settings.api_token
    api = _Api(worker, token.get_secret_value()).handle if token else _off
    app.router.add_route("*", ROOT + "/{name:.*}", api)


async def _off(_: web.Request) -> web.Response:
    return _problem(404, "The API is off. Set BOTSA_API_TOKEN to turn it on.")


class _Api:
    def __init__(self, worker: Worker, token: str) -> None:
        self._worker, self._token = worker, token.encode()
        self._endpoints = {endpoint.name: endpoint for endpoint in ENDPOINTS}
        self._document = document(ROOT, ENDPOINTS)
        self._second, self._calls = 0, 0

    async def handle(self, request: web.Request) -> web.Response:
        name = request.match_info["name"]
        endpoint = self._endpoints.get(name)
        if endpoint is None and name != "openapi.json":
            return _problem(404, f"There is no such endpoint. See {ROOT}/openapi.json.")
        if request.method != (method := "POST" if endpoint else "GET"):
            return _problem(405, f"Use {method}.", Allow=method)
        if endpoint is None:
            return web.json_response(self._document)
        try:
            self._authenticate(request)
            body = await _read(request, endpoint)
            self._limit_rate(getattr(body, "text", ""))
            result = await endpoint.handler(self._worker, body)
            if not isinstance(result, TurnResult):
                return web.json_response(result)
            response = web.json_response(turn_json(result))
            return await self._worker.intake.respond(request, response, result)
        except Refused as refusal:
            status, cause = refusal.status, str(refusal)
        except Overloaded:
            status, cause = 503, "Too many messages are waiting. Repeat the call."
        except NotIndexed as error:
            status, cause = 503, f"{error} Repeat the call."
        except StoreUnavailable as error:
            status, cause = 503, f"{error.public} Repeat the call."
        except Exception as error:
            log.error("request_crashed", **described(error))
            status, cause = 500, "Something went wrong. The service's log says where."
        metrics.REFUSALS.labels("api", status).inc()
        log.warning("refused", channel="api", status=status)
        return _problem(status, cause)

    def _authenticate(self, request: web.Request) -> None:
        scheme, _, given = request.headers.get("Authorization", "").partition(" ")
        is_right = hmac.compare_digest(given.strip().encode(errors="replace"), self._token)
        if scheme.lower() != "bearer" or not is_right:
            raise Refused(401, "Send the header 'Authorization: Bearer' with BOTSA_API_TOKEN.")

    def _limit_rate(self, text: str) -> None:
        """Counted after the token, so that a stranger cannot use up the caller's allowance."""
        second, rate = int(time.monotonic()), self._worker.settings.api_rate
        self._second, self._calls = second, self._calls + 1 if second == self._second else 1
        if self._calls > rate and not self._worker.intake.looks_urgent(text):
            raise Refused(429, f"The limit is {rate:,} calls a second (BOTSA_API_RATE).")


async def _read(request: web.Request, endpoint: Endpoint) -> BaseModel:
    too_large = Refused(413, f"The body is over the limit of {MAX_BYTES // 1024} KB.")
    if (request.content_length or 0) > MAX_BYTES:
        raise too_large
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            body = endpoint.request.model_validate_json(await request.read())
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (TimeoutError, ConnectionError, web.RequestPayloadError):
        raise Refused(400, "The body did not arrive whole.") from None
    except ValidationError as error:
        found = error.errors(include_input=False)[:5]  # the input can hold a number
        causes = (
            f"{str(one['loc'][0])[:40] if one['loc'] else 'body'}: {one['msg']}" for one in found
        )
        raise Refused(
            400 if found[0]["type"] == "json_invalid" else 422, "; ".join(causes)
        ) from None
    if request.headers.get("X-Mailroom-Mode") == "simulation":  # RapidPro's simulator
        return body.model_copy(update={"simulation": True})
    return body


def _problem(status: int, cause: str, **headers: str) -> web.Response:
    return web.json_response({"error": cause}, status=status, headers=_HEADERS.get(status, headers))
