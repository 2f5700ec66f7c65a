"""Telling operators that something needs them. An alert holds neither text nor number."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from adapters.base import Adapter, SendError
from adapters.message import DeliveryReport
from bot.service.alert_targets import (
    REFERENCE_PREFIX,
    Target,
    configured_targets,
    send_to,
)
from bot.service.log import log
from bot.settings import Settings
from bot.store import alerts
from bot.store.alerts import Alert
from bot.store.crypto import Crypto
from bot.store.database import Database, StoreUnavailable
from bot.store.opening_hours import stored_hours
from bot.store.setup_steps import mark_done

_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 5, 300
# Alerts that come meanwhile are merged. Telegram lets a bot send a group 20 messages a minute.
_PAUSE_SECONDS = {"sms": 60, "telegram": 3, "webhook": 1}
_WORDING = {
    "urgent": "Urgent messages waiting for a counsellor: {count}.",
    "requeued": "People back in the queue because their counsellor did not reply: {count}.",
    "loop": "A sender passed the message limit and is paused. It may be an auto-responder.",
    "cap": "Today's SMS segments are used up. Until tomorrow questions go to the inbox "
    "unanswered. BOTSA_DAILY_SEGMENTS sets the cap.",
    "safety_cap": "Today's segments for safety texts are used up, so only their first step goes "
    "out. BOTSA_DAILY_SAFETY_SEGMENTS sets the cap.",
    "channel": "Replies on {subject} are failing, so people are not getting answers. "
    "The console says why.",
    "target": "Alerts are not reaching {subject}. Run: botsa doctor",
    "overload": "More messages are arriving than Botsa can answer at once. Emergencies go first. "
    "Others are answered late, or turned away on USSD and the API. If it goes on, add workers.",
    "spool": "Messages have waited over five minutes for Botsa to read them. The console says why.",
    "index": "The FAQ cannot be indexed. The console says why.",
    "classifier": "Only the plainest emergencies are being recognised. Run: botsa doctor",
    "expiring": "Open conversations will soon be deleted, as their retention period ends.",
    "clock": "The date has jumped since Botsa last ran. Check the machine's clock.",
    "disk": "The disk is too full to clear the last traces of deleted messages. Run: botsa doctor",
    "database": "The database cannot be used, so no message is being answered.",
    "test": "This is a test. Alerts reach you.",
}


def has_alert_target(settings: Settings) -> bool:
    return bool(settings.alert_telegram_chat or settings.alert_webhook_url or settings.alert_sms_to)


class Alerter:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        crypto: Crypto,
        adapters: Mapping[str, Adapter],
    ) -> None:
        self._settings, self._database, self._adapters = settings, database, adapters
        self.targets = configured_targets(settings, crypto)
        self._failures = dict.fromkeys(self.targets, 0)

    def queue_due(self) -> None:
        ids, repeat = [target.id for target in self.targets], self._settings.alert_minutes * 60
        hours, now = stored_hours(self._database), time.time()
        closed = bool(hours and hours.next_opening(now, self._settings.timezone))
        due = alerts.queue_due_alerts(self._database, ids, now, repeat, is_desk_closed=closed)
        for alert in due:
            log.warning("alert", kind=alert.kind, count=alert.count)

    async def deliver(self, target: Target) -> float:
        """Try each alert in the target's queue once. Returns the seconds to leave it alone for.

        Unlike a reply, an alert is better sent twice than never, so every failure is tried again.
        """
        database = self._database
        waiting = await asyncio.to_thread(alerts.waiting_alerts, database, target.id, time.time())
        if not waiting:
            return 0
        errors = []
        for alert, queued_at in waiting:
            if error := await self.send(target, alert):
                errors.append(error)
            else:
                await asyncio.to_thread(alerts.remove_alert, database, target.id, alert, queued_at)
        first_error = errors[0] if errors else None
        await asyncio.to_thread(
            alerts.record_attempt, database, target.id, first_error, time.time()
        )
        self._failures[target] = min(self._failures[target] + 1, 10) if errors else 0
        if errors:
            backoff: float = _FIRST_RETRY_SECONDS * 2 ** (self._failures[target] - 1)
            return min(backoff, _LONGEST_RETRY_SECONDS)
        return min(_PAUSE_SECONDS[target.kind], self._settings.alert_minutes * 60)

    async def send(self, target: Target, alert: Alert) -> str | None:
        """One try, which needs no database. Returns the error's code, if any."""
        link = f" {self._settings.public_url}/console" if self._settings.public_url else ""
        words = _WORDING[alert.kind].format(count=alert.count, subject=alert.subject)
        text, settings = f"Botsa: {words}{link}", self._settings
        try:
            sent_id = await send_to(target, alert, text, settings, self._adapters)
        except SendError as error:
            log.error("alert_failed", target=target.label, code=str(error))
            return str(error)
        if sent_id and target.kind == "sms" and alert.kind != "database":
            with suppress(StoreUnavailable):
                await asyncio.to_thread(alerts.remember_send, self._database, target.id, sent_id)
        if alert.kind == "test":
            await asyncio.to_thread(mark_done, self._database, f"alert {target.id}")
        return None

    async def send_test(self, target: Target) -> None:
        """It starts afresh, so a failure that was reported earlier is forgotten."""
        record = partial(alerts.record_attempt, self._database, target.id, now=time.time())
        await asyncio.to_thread(record, None, is_reported=True)
        if error := await self.send(target, Alert("test")):
            await asyncio.to_thread(record, error)

    def take_report(self, report: DeliveryReport) -> bool:
        """Blocking. False if it is not about an alert."""
        target = None
        if report.reference.startswith(REFERENCE_PREFIX):
            target = report.reference.removeprefix(REFERENCE_PREFIX)
        elif not report.reference and self._settings.alert_sms_to:
            target = alerts.target_of_send(self._database, report.provider_id)
        if target and report.state != "sent":
            error = (report.error or "undelivered") if report.state == "failed" else None
            alerts.record_attempt(self._database, target, error, time.time(), is_reported=True)
        return target is not None
