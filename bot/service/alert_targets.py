"""Where alerts go: a Telegram chat, a webhook, and on-call phones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import aiohttp

from adapters.base import Adapter, Moved, Rejected
from adapters.message import Address
from adapters.reply import Outgoing
from adapters.transport import Transport
from bot.settings import Settings
from bot.store.alerts import Alert
from bot.store.crypto import Crypto

REFERENCE_PREFIX = "alert-"  # of the delivery reports on alerts
_SMS_CHANNELS = ("twilio", "kannel", "africastalking")


@dataclass(frozen=True, slots=True)
class Target:
    id: str  # changes with the address, so that a corrected setting starts afresh
    kind: Literal["telegram", "webhook", "sms"]
    label: str  # for operators; never the address
    address: str = field(repr=False)


def configured_targets(settings: Settings, crypto: Crypto) -> list[Target]:
    def target(kind: Literal["telegram", "webhook", "sms"], label: str, address: str) -> Target:
        return Target(crypto.pseudonym("local", f"alert {address}"), kind, label, address)

    targets = []
    if chat := settings.alert_telegram_chat:
        targets.append(target("telegram", "the Telegram chat", chat.get_secret_value()))
    if url := settings.alert_webhook_url:
        targets.append(target("webhook", "the webhook", url.get_secret_value()))
    if phones := settings.alert_sms_to:
        numbers = dict.fromkeys(map(str.strip, phones.get_secret_value().split(",")))
        targets += [target("sms", f"on-call number {n}", to) for n, to in enumerate(numbers, 1)]
    return targets


def sms_adapter(settings: Settings, adapters: Mapping[str, Adapter]) -> Adapter | None:
    names = [settings.alert_sms_channel] if settings.alert_sms_channel else _SMS_CHANNELS
    return next((adapters[name] for name in names if name in adapters), None)


async def send_to(
    target: Target,
    alert: Alert,
    text: str,
    settings: Settings,
    adapters: Mapping[str, Adapter],
) -> str:
    """Returns the provider's id, if any. Raises SendError."""
    if target.kind == "webhook":
        await _post(target.address, {"text": text, "kind": alert.kind, "count": alert.count})
        return ""
    adapter = sms_adapter(settings, adapters) if target.kind == "sms" else adapters.get("telegram")
    if adapter is None:
        raise Rejected("channel_is_off")
    route = {"to": settings.alert_sms_from or ""} if target.kind == "sms" else {}

    async def send(to: str) -> str:
        address = Address(adapter.name, "sms" if route else "telegram", to, route)
        return await adapter.send(address, Outgoing(text), REFERENCE_PREFIX + target.id)

    try:
        return await send(target.address)
    except Moved as moved:  # Telegram gives the new id each time, so it is not stored
        return await send(moved.to)


async def _post(url: str, body: Mapping[str, object]) -> None:
    transport = Transport(url)
    try:
        answer = await transport.call("POST", url, data=aiohttp.JsonPayload(body))
    finally:
        await transport.close()
    if answer.status >= 400:
        raise Rejected(f"http_{answer.status}")
