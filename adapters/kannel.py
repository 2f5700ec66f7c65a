"""Kannel, and through it SMPP links and GSM modems. deploy/kannel.conf is the other half.

Both directions use POST, which keeps numbers, text and the password out of URLs and so out of
proxy logs, and which no HTTP client repeats by itself.
"""

import re
from typing import Literal
from urllib.parse import quote, urlsplit

from adapters import sms, wire
from adapters.base import (
    Adapter,
    Finding,
    OutcomeUnknown,
    Refused,
    Rejected,
    Request,
    Response,
    SendError,
)
from adapters.message import Address, DeliveryReport, Event, Message
from adapters.reply import Outgoing
from adapters.transport import ProviderResponse, Transport
from core.text import gsm

_BINARY, _UCS2 = "1", "2"
_ORIGIN = re.compile(r"https?://[\w.:\[\]-]{1,200}", re.ASCII)
# A report's status is a sum of bits: 34 is "not delivered" and "expired".
_STATES: dict[int, Literal["sent", "delivered", "failed"]] = {
    2: "failed",  # not delivered to the phone
    16: "failed",  # refused by the SMS centre
    1: "delivered",
    8: "sent",
}
_REPORT_MASK = str(sum(_STATES))


class Kannel(Adapter):
    name = "kannel"

    def __init__(
        self,
        *,
        secret: str,
        send_url: str | None = None,
        username: str | None = None,
        password: str | None = None,
        public_url: str | None = None,
    ) -> None:
        self._secret = wire.path_secret(secret, "BOTSA_KANNEL_SECRET")
        self._send_url = send_url
        self._login = {"X-Kannel-Username": username or "", "X-Kannel-Password": password or ""}
        self._public_url = public_url.rstrip("/") if public_url else None
        self._last_origin = ""  # for the reports on alerts, which answer no message

    async def open(self) -> None:
        self._transport = Transport(self._send_url or "")

    async def close(self) -> None:
        await self._transport.close()

    def receive(self, request: Request) -> Event | None:
        path = wire.after_secret(request, self._secret)
        query = wire.fields(request.raw_path.partition("?")[2])
        match path:
            case ["report", reference]:
                return _report(wire.required(query, "status"), reference)
        wire.require_post(request)
        headers = request.headers
        route = {
            "to": wire.optional(headers, "X-Kannel-To"),
            "smsc": wire.optional(headers, "X-Kannel-SMSC"),
            "origin": request.origin if _ORIGIN.fullmatch(request.origin) else "",
        }
        self._last_origin = route["origin"]
        address = Address(self.name, "sms", wire.required(headers, "X-Kannel-From"), route)
        message_id = wire.required(query, "id")
        coding = headers.get("X-Kannel-Coding", "0")
        if coding == _BINARY:
            return sms.marked_if_notice(Message(message_id, address, kind="unreadable"))
        if coding not in ("0", _UCS2):
            raise Refused(400, "X-Kannel-Coding must be 0, 1 or 2")
        text = request.body.decode("utf-16-be" if coding == _UCS2 else "utf-8", errors="replace")
        sent_at = wire.unix_time(query.get("time"))
        message = Message(message_id, address, wire.printable(text), sent_at=sent_at)
        return sms.marked_if_notice(message)

    def replies_inline(self, message: Message) -> bool:
        return True

    def respond(self, event: Event | None, reply: Outgoing | None, reference: str) -> Response:
        if not (isinstance(event, Message) and reply and reply.text):
            return Response(b"", {"Content-Type": "text/plain"})  # omit-empty sends nothing
        return Response(*self._encoded(event.address, reply, reference))

    def _encoded(
        self, address: Address, reply: Outgoing, reference: str
    ) -> tuple[bytes, dict[str, str]]:
        coding, charset = ("0", "UTF-8") if gsm.is_gsm(reply.text) else (_UCS2, "UTF-16BE")
        headers = {"Content-Type": f"text/plain; charset={charset}", "X-Kannel-Coding": coding}
        headers["X-Kannel-Validity"] = str(reply.valid_minutes)
        if reference and (
            origin := self._report_origin(address.route.get("origin", self._last_origin))
        ):
            path = f"/webhooks/kannel/{self._secret}/report/{quote(reference, safe='')}"
            headers["X-Kannel-DLR-Url"] = f"{origin}{path}?status=%d"
            headers["X-Kannel-DLR-Mask"] = _REPORT_MASK
        return reply.text.encode(charset), headers

    def _report_origin(self, called: str) -> str:
        """Kannel is often on a private network, so the address that it called is the surest."""
        public, host = self._public_url or "", called.partition("://")[2]
        # Behind the public proxy the call looks like plain HTTP, which would expose the secret.
        proxied = host.removesuffix(":443") == urlsplit(public).netloc.removesuffix(":443")
        return public if proxied or not host else called

    async def send(self, address: Address, reply: Outgoing, reference: str) -> str:
        if len(address.sender.split()) != 1:
            raise Rejected("bad_number")  # Kannel would read it as several recipients
        body, headers = self._encoded(address, reply, reference)
        headers["X-Kannel-To"] = address.sender
        for header, key in (("X-Kannel-From", "to"), ("X-Kannel-SMSC", "smsc")):
            if value := address.route.get(key):
                headers[header] = value
        answer = await self._post(body, headers)
        if answer.status >= 400:
            raise Rejected(f"http_{answer.status}")
        if answer.status != 202:  # not Kannel's own answer
            raise OutcomeUnknown("unreadable_answer")
        return ""  # Kannel gives no id; its reports carry the reference

    async def _post(self, body: bytes, headers: dict[str, str]) -> ProviderResponse:
        if not self._send_url:
            raise Rejected("no_send_url")
        return await self._transport.call(
            "POST", self._send_url, data=body, headers=headers | self._login
        )

    async def check(self) -> list[Finding]:
        try:
            # With no recipient, Kannel checks the login and then refuses to send.
            answer = await self._post(b"check", {"Content-Type": "text/plain"})
        except SendError as error:
            fix = "Start smsbox, and set BOTSA_KANNEL_SEND_URL to its /cgi-bin/sendsms address."
            return [Finding(False, f"Kannel did not answer ({error}). {fix}")]
        if answer.status == 400:
            return [Finding(True, "Kannel accepts the credentials.")]
        if answer.status in (401, 403):
            text = "Kannel refused BOTSA_KANNEL_USERNAME or BOTSA_KANNEL_PASSWORD."
            return [Finding(False, f"{text} They must match its sendsms-user group.")]
        text = f"BOTSA_KANNEL_SEND_URL answered {answer.status}."
        return [Finding(False, f"{text} It must be smsbox's /cgi-bin/sendsms address.")]


def _report(status: str, reference: str) -> DeliveryReport | None:
    bits = int(status) if re.fullmatch("[0-9]{1,3}", status) else 0
    for bit, state in _STATES.items():
        if bits & bit:
            error = f"dlr_{bits}" if state == "failed" else ""
            return DeliveryReport(state, reference, error=error)
    return None
